// What a kernel has done, summed over its tasks and launches. Sums and maxima only, so that it
// neither grows with the run nor depends on its order.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "observers/profile/card_model.h"
#include "report/origin.h"

namespace bangcc {

constexpr std::size_t spaceCount = std::size(spaceNames);
constexpr std::size_t coresWithMemoryCore = coresPerCluster + 1;

struct Traffic {
  std::uint64_t bytes = 0;
  std::uint64_t transfers = 0;

  void add(const Traffic& other) {
    bytes += other.bytes;
    transfers += other.transfers;
  }
};

// So many of something, of so many bytes each.
struct Repetition {
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;

  auto operator<=>(const Repetition&) const = default;
};

// The calls of one intrinsic from one source line.
struct LineTally {
  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;
  std::uint64_t multiplyAdds = 0;
  Picoseconds time = 0;
  Picoseconds offChipTime = 0;     // the part of that on the compute cores' IO pipelines
  Picoseconds memoryCoreTime = 0;  // and on the memory cores
  std::array<Traffic, spaceCount * spaceCount> traffic{};  // by source space, then destination
  Repetition longestRun;                                   // of plain copies that step evenly
  Repetition sameLoads;  // cores that run at once and load the same GDRAM here

  void add(const LineTally& other) {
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
};

struct CoreTally {
  std::uint64_t tasks = 0;
  std::uint64_t calls = 0;
  std::uint64_t offChipBytes = 0;
  std::uint64_t barriers = 0;
  Picoseconds busy = 0;  // on any pipeline, from a task's start to its end, but for barriers
  Picoseconds waiting = 0;
  Picoseconds computing = 0;
  Picoseconds overlap = 0;

  void add(const CoreTally& other) {
    tasks += other.tasks;
    calls += other.calls;
    offChipBytes += other.offChipBytes;
    barriers += other.barriers;
    busy += other.busy;
    waiting += other.waiting;
    computing += other.computing;
    overlap += other.overlap;
  }
};

struct Buffer {
  Space space;
  std::size_t size;
  std::string name;
  std::string place;
};

// One worker's, so that counting takes no lock.
struct alignas(64) KernelTally {
  std::unordered_map<OriginId, LineTally> lines;
  std::vector<CoreTally> cores;  // of the chip; in each cluster the memory core comes last
  // The instances of a kernel template each have their own.
  std::map<const Kernel*, std::map<const void*, Buffer>> buffers;
  bool hasPolled = false;

  void add(const KernelTally& other) {
    for (const auto& [origin, line] : other.lines) lines[origin].add(line);
    cores.resize(std::max(cores.size(), other.cores.size()));
    for (std::size_t index = 0; index < other.cores.size(); ++index)
      cores[index].add(other.cores[index]);
    for (const auto& [kernel, used] : other.buffers)
      buffers[kernel].insert(used.begin(), used.end());
    hasPolled = hasPolled || other.hasPolled;
  }
};

}  // namespace bangcc
