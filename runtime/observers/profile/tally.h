// What a kernel has done, summed over its tasks and launches. Sums and maxima only, so that it
// neither grows with the run nor depends on its order.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>
#include <vector>

#include "observers/profile/card_model.h"
#include "observers/profile/footprint.h"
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

// The calls of one intrinsic from one source line, or the accesses of that line's scalar code.
struct LineTally {
  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;
  std::uint64_t multiplyAdds = 0;
  std::uint64_t pieces = 0;
  std::uint64_t pieceBytes = 0;
  std::uint64_t bytesRead = 0;  // off chip, as the next
  std::uint64_t bytesWritten = 0;
  std::uint64_t sourceSize = 0;  // of the largest buffer that it reads there, unless that is cached
  std::uint64_t tasks = 0;       // that have come to it

  TimeBounds time = {};
  TimeBounds forPieces = {};   // the part for short pieces, or of scalar code the part in loops
  Picoseconds overhead = 0;    // the part for start-up and latency
  Picoseconds gdram = 0;       // of the chip's memory
  Picoseconds memoryCore = 0;  // the part on the memory cores; contended, as the next
  Picoseconds longestTask = 0;

  Pipeline pipeline = Pipeline::Io;
  CostClass kind = CostClass::Vector;
  std::uint64_t evenCopies = 0;  // plain copies that go on with a run of even steps
  Repetition longestRun = {};    // of those, or the most turns of a scalar loop
  Repetition sameLoads = {};     // cores that run at once and load the same GDRAM here

  bool isOffChip() const { return bytesRead + bytesWritten != 0; }
  // For tasks of one launch.
  void add(const LineTally& other) {
    for (const auto sum : {&LineTally::calls, &LineTally::bytes, &LineTally::multiplyAdds,
                           &LineTally::pieces, &LineTally::pieceBytes, &LineTally::bytesRead,
                           &LineTally::bytesWritten, &LineTally::tasks, &LineTally::overhead,
                           &LineTally::gdram, &LineTally::memoryCore, &LineTally::evenCopies})
      this->*sum += other.*sum;
    time += other.time;
    forPieces += other.forPieces;
    sourceSize = std::max(sourceSize, other.sourceSize);
    longestTask = std::max(longestTask, other.longestTask);
    pipeline = std::max(pipeline, other.pipeline);
    kind = std::max(kind, other.kind);
    longestRun = std::max(longestRun, other.longestRun);
    sameLoads = std::max(sameLoads, other.sameLoads);
  }
};

struct CoreTally {
  std::uint64_t tasks = 0;
  std::uint64_t calls = 0;
  std::uint64_t barriers = 0;
  TimeBounds busy = {};  // on any pipeline, from a task's start to its end, but for barriers
  TimeBounds waiting = {};
  PerPipeline<TimeBounds> inPipeline{};
  Picoseconds overlap = 0;   // between IO and Compute
  Picoseconds crossing = 0;  // the part of its waiting after the last core has arrived

  void add(const CoreTally& other) {
    tasks += other.tasks;
    calls += other.calls;
    barriers += other.barriers;
    busy += other.busy;
    waiting += other.waiting;
    for (const Pipeline each : pipelines) inPipeline.of(each) += other.inPipeline.of(each);
    overlap += other.overlap;
    crossing += other.crossing;
  }
};

// While a launch runs, each worker has its own, so that counting takes no lock.
struct alignas(64) KernelTally {
  std::unordered_map<OriginId, LineTally> lines;
  std::vector<CoreTally> cores;  // of the chip; in each cluster the memory core comes last
  std::array<Traffic, spaceCount * spaceCount> traffic{};  // by source space, then destination
  // The instances of a kernel template each have their own.
  std::map<const Kernel*, Footprints> buffers;
  std::uint64_t operations = 0;
  Picoseconds arithmeticAtPeak = 0;
  std::uint64_t gdramBytes = 0;  // that the cache does not save
  bool hasPolled = false;

  void add(const KernelTally& other) {
    for (const auto& [origin, line] : other.lines) lines[origin].add(line);
    cores.resize(std::max(cores.size(), other.cores.size()));
    for (std::size_t index = 0; index < other.cores.size(); ++index) {
      if (other.cores[index].tasks != 0) cores[index].add(other.cores[index]);
    }
    for (std::size_t index = 0; index < traffic.size(); ++index)
      traffic[index].add(other.traffic[index]);
    for (const auto& [kernel, footprints] : other.buffers) {
      for (const auto& [variable, footprint] : footprints) {
        const auto [known, isNew] = buffers[kernel].try_emplace(variable, footprint);
        if (!isNew) known->second.add(footprint);
      }
    }
    operations += other.operations;
    arithmeticAtPeak += other.arithmeticAtPeak;
    gdramBytes += other.gdramBytes;
    hasPolled = hasPolled || other.hasPolled;
  }
};

}  // namespace bangcc
