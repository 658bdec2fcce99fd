#include "observers/profile/card_model.h"

#include <bit>

namespace bangcc {
namespace {

constexpr Picoseconds microsecond = 1000 * nanosecond;

unsigned multiplyAddsPerCycle(const Timing& timing, ElementType type) {
  if (isFloat(type)) return bitsOf(type) == 16 ? timing.halfMultiplyAdds : timing.floatMultiplyAdds;
  return timing.int8MultiplyAdds * 8 / bitsOf(type);
}

Picoseconds perLineAt(std::uint64_t mbPerSecond) {
  return gdramLineBytes * microsecond / mbPerSecond;
}

}  // namespace

CardModel::CardModel(const Grid& grid)
    : timing_(figuresOf(grid.chip).timing),
      jobs_(grid.groups() / grid.groupsPerJob()),
      jobsAtOnce_(std::min(jobs_, grid.groupsOnChip() / grid.groupsPerJob())) {
  const Speeds& speeds = figuresOf(grid.chip).speeds;
  cycle_ = microsecond / speeds.clockMhz;
  vectorShift_ = std::countr_zero(speeds.vectorBytesPerCycle);
  chipPerLine_ = perLineAt(std::uint64_t{speeds.gdramMbPerSecond} * timing_.achievedPercent / 100);
  // BLOCK tasks are spread over the clusters.
  const std::size_t cores = jobsAtOnce_ * grid.clustersPerJob * grid.tasksPerCluster;
  const auto clusters = std::min<std::size_t>(grid.chip.clusters, cores / grid.tasksPerCluster);
  shares_ = {shareOf(cores, clusters, timing_.coreMbPerSecond),
             shareOf(clusters, clusters, timing_.clusterMbPerSecond)};
}

CardModel::Share CardModel::shareOf(std::size_t cores, std::size_t clusters,
                                    unsigned mostMbPerSecond) const {
  const std::size_t inCluster = roundUp(cores, clusters) / clusters;
  const std::uint64_t ofCluster = std::uint64_t{timing_.clusterMbPerSecond} *
                                  (inCluster == 1 ? 100 : timing_.contendedPercent) / 100;
  const Picoseconds perLine =
      perLineAt(std::min<std::uint64_t>(mostMbPerSecond, ofCluster / inCluster));
  return {cores, perLine, std::max(perLine, perLineAt(timing_.wramMbPerSecond / inCluster))};
}

Picoseconds CardModel::estimate(const Timing& timing, TimeBounds cores, Picoseconds gdram) {
  const Picoseconds least = std::max(cores.alone, gdram);
  return least + ((std::max(least, cores.contended) - least) / 100 * timing.inStepPercent);
}

Picoseconds CardModel::turnIn(Space space) const {
  return nanosecond * (isOffChip(space)       ? timing_.gdramTurnNs
                       : space == Space::Sram ? timing_.sramTurnNs
                                              : timing_.nramTurnNs);
}

Duration CardModel::offChip(const Effort& effort, bool isMemoryCore) const {
  const Share& share = shares_[isMemoryCore];
  // A line that is written in part is read first.
  const Picoseconds gdram =
      ((effort.linesRead - effort.linesCached + effort.linesWritten + effort.linesWrittenInPart) *
       chipPerLine_) +
      (effort.scatteredWrites * timing_.scatteredWriteNs * nanosecond);
  const Picoseconds flow = (effort.linesRead + effort.linesWritten) *
                           (effort.to == Space::Wram ? share.perLineToWram : share.perLine);
  const TimeBounds forBytes = {std::max(flow, gdram * share.cores), flow};
  const Picoseconds pieces =
      nanosecond * (((effort.pieces - effort.shortStores) * timing_.gdramPieceNs) +
                    (effort.shortStores * timing_.shortStoreNs));
  const TimeBounds busy = later(forBytes, TimeBounds::of(pieces));
  return {.busy = busy,
          .forPieces = busy - forBytes,
          .latency = timing_.latencyNs * nanosecond,
          .gdram = gdram};
}

Duration CardModel::onChip(const Effort& effort) const {
  const auto timeFor = [&](std::uint64_t bytes) { return (bytes * cycle_) >> vectorShift_; };
  Picoseconds forBytes = timeFor(effort.bytes);
  Picoseconds atPeak = effort.operations == 0 ? 0 : forBytes;
  Picoseconds pieces = effort.pieces * timing_.onChipPiecePs;
  if (effort.kind == CostClass::Product) {
    forBytes = atPeak =
        effort.multiplyAdds * cycle_ / multiplyAddsPerCycle(timing_, effort.factorType);
  } else if (effort.kind == CostClass::Activation) {
    forBytes *= timing_.activationPasses;
  } else if (effort.kind == CostClass::Pool) {
    const std::uint64_t padded = roundUp(effort.pieceSize, 1U << vectorShift_);
    atPeak = timeFor(effort.pieces * effort.pieceSize);
    pieces = effort.pieces * std::max<Picoseconds>(timing_.poolPlacePs, timeFor(padded));
    forBytes = pieces * effort.pieceSize / padded;
  }
  const Picoseconds startUp =
      nanosecond *
      (effort.pipeline == Pipeline::Move ? timing_.moveStartNs : timing_.vectorStartNs);
  const Picoseconds work = std::max(forBytes, pieces);
  return {.busy = TimeBounds::of(startUp + work),
          .forPieces = TimeBounds::of(work - forBytes),
          .startUp = startUp,
          .atPeak = atPeak};
}

}  // namespace bangcc
