#include "observers/profile/card_model.h"

#include <algorithm>

#include "memory/region.h"

namespace bangcc {
namespace {

constexpr Picoseconds nanosecond = 1000;

unsigned multiplyAddsPerCycle(const Timing& timing, ElementType type) {
  if (isFloat(type)) return bitsOf(type) == 16 ? timing.halfMultiplyAdds : timing.floatMultiplyAdds;
  return timing.int8MultiplyAdds * 8 / bitsOf(type);
}

}  // namespace

CardModel::CardModel(const Grid& grid)
    : chip_(grid.chip),
      jobs_(grid.groups() / grid.groupsPerJob()),
      jobsAtOnce_(std::min(jobs_, grid.groupsOnChip() / grid.groupsPerJob())),
      latency_(chip_.timing.latencyNs * nanosecond) {
  if (!covers(chip_)) return;
  // BLOCK tasks are spread over the clusters.
  const std::size_t cores = jobsAtOnce_ * grid.clustersPerJob * grid.tasksPerCluster;
  const std::size_t clusters = std::min<std::size_t>(chip_.clusters, cores / grid.tasksPerCluster);
  core_ = shareOf(roundUp(cores, clusters) / clusters, cores);
  memoryCore_ = shareOf(1, clusters);
}

CardModel::Share CardModel::shareOf(std::size_t inCluster, std::size_t onChip) const {
  const Timing& timing = chip_.timing;
  const double ofCluster = timing.clusterMbPerSecond *
                           (inCluster == 1 ? 1 : timing.contendedPercent / 100.0) / inCluster;
  const double ofChip = static_cast<double>(chip_.speeds.gdramMbPerSecond) / onChip;
  return {1e6 / std::min(ofCluster, ofChip),
          std::max<Picoseconds>(latency_, onChip * timing.scatteredWriteNs * nanosecond)};
}

Duration CardModel::durationOf(const Effort& effort, bool isMemoryCore) const {
  if (!covers(chip_)) return {};
  if (effort.offChipBytes != 0) {
    const Share& share = isMemoryCore ? memoryCore_ : core_;
    return {static_cast<Picoseconds>(effort.offChipBytes * share.picosecondsPerByte) +
                (effort.scatteredWrites * share.perScatteredWrite),
            effort.scatteredWrites == 0 ? latency_ : 0,
            (effort.offChipBytes * 1000000 / chip_.speeds.gdramMbPerSecond) +
                (effort.scatteredWrites * chip_.timing.scatteredWriteNs * nanosecond)};
  }
  const std::uint64_t work = effort.multiplyAdds != 0 ? effort.multiplyAdds : effort.bytes;
  const std::uint64_t perCycle = effort.multiplyAdds != 0
                                     ? multiplyAddsPerCycle(chip_.timing, effort.factorType)
                                     : chip_.speeds.vectorBytesPerCycle;
  return {(chip_.timing.startCycles + ((work + perCycle - 1) / perCycle)) * 1000000 /
          chip_.speeds.clockMhz};
}

CoreClock::Span CoreClock::run(Pipeline pipeline, const Duration& duration, bool blocks) {
  if (blocks) order_.sync(only(Pipeline::Compute), only(pipeline));
  const Picoseconds start = order_.start.of(pipeline);
  const Picoseconds end = start + duration.busy + (blocks ? duration.latency : 0);
  const Picoseconds otherEnd = pipeline == Pipeline::Io        ? order_.end.of(Pipeline::Compute)
                               : pipeline == Pipeline::Compute ? order_.end.of(Pipeline::Io)
                                                               : 0;
  order_.start.of(pipeline) = end;
  order_.end.of(pipeline) =
      std::max(order_.end.of(pipeline), start + duration.busy + duration.latency);
  if (blocks) order_.sync(only(pipeline), allPipelines);
  return {start, end - start, std::clamp(otherEnd, start, end) - start};
}

Picoseconds CoreClock::drain() {
  order_.sync(allPipelines, allPipelines);
  return order_.start.of(Pipeline::Scalar);
}

void CoreClock::waitUntil(Picoseconds time) { order_.start.fill(std::max(drain(), time)); }

}  // namespace bangcc
