#include "profile/card_model.h"

#include <algorithm>

#include "device/region.h"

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

Cost CardModel::costOf(const Effort& effort, bool isMemoryCore) const {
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

CoreClock::Span CoreClock::run(Pipeline pipeline, const Cost& cost, bool blocks) {
  constexpr auto io = static_cast<std::size_t>(Pipeline::Io);
  constexpr auto compute = static_cast<std::size_t>(Pipeline::Compute);
  const auto own = static_cast<std::size_t>(pipeline);
  const Picoseconds start = std::max({now_, free_[own], blocks ? done_[compute] : 0});
  const Picoseconds end = start + cost.busy + (blocks ? cost.latency : 0);
  const Picoseconds otherEnd = own == io ? done_[compute] : own == compute ? done_[io] : 0;
  free_[own] = end;
  done_[own] = std::max(done_[own], start + cost.busy + cost.latency);
  if (blocks) now_ = done_[own];
  return {start, end - start, std::clamp(otherEnd, start, end) - start};
}

void CoreClock::order(PipelineSet producers, PipelineSet consumers) {
  Picoseconds ready = 0;
  for (std::size_t pipeline = 0; pipeline < pipelineCount; ++pipeline) {
    if (((producers >> pipeline) & 1) != 0) ready = std::max(ready, done_[pipeline]);
  }
  for (std::size_t pipeline = 0; pipeline < pipelineCount; ++pipeline) {
    if (((consumers >> pipeline) & 1) != 0) free_[pipeline] = std::max(free_[pipeline], ready);
  }
}

Picoseconds CoreClock::drain() { return now_ = std::max(now_, std::ranges::max(done_)); }

}  // namespace bangcc
