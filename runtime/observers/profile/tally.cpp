#include "observers/profile/tally.h"

#include <algorithm>

namespace bangcc {

void LineTally::add(const LineTally& other) {
  calls += other.calls;
  bytes += other.bytes;
  multiplyAdds += other.multiplyAdds;
  time += other.time;
  offChipTime += other.offChipTime;
  memoryCoreTime += other.memoryCoreTime;
  for (std::size_t index = 0; index < traffic.size(); ++index)
    traffic[index].add(other.traffic[index]);
  longestRun = std::max(longestRun, other.longestRun);
  sameLoads = std::max(sameLoads, other.sameLoads);
}

void CoreTally::add(const CoreTally& other) {
  tasks += other.tasks;
  calls += other.calls;
  offChipBytes += other.offChipBytes;
  barriers += other.barriers;
  busy += other.busy;
  waiting += other.waiting;
  computing += other.computing;
  overlap += other.overlap;
}

void KernelTally::add(const KernelTally& other) {
  for (const auto& [origin, line] : other.lines) lines[origin].add(line);
  cores.resize(std::max(cores.size(), other.cores.size()));
  for (std::size_t index = 0; index < other.cores.size(); ++index)
    cores[index].add(other.cores[index]);
  for (const auto& [kernel, used] : other.buffers) buffers[kernel].insert(used.begin(), used.end());
  hasPolled = hasPolled || other.hasPolled;
}

}  // namespace bangcc
