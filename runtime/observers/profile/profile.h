// What has been gathered for BANGCC_PROFILE, or for one `with` block of Python's.
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "observers/profile/tally.h"
#include "support/fork_safe.h"

namespace bangcc {

// Launches that differ in this are listed apart. The traffic stands for the size of the problem.
struct LaunchShape {
  std::array<unsigned, 3> dim;
  std::size_t clustersPerJob;  // 0 for BLOCK
  std::uint64_t offChipBytes;

  bool operator==(const LaunchShape&) const = default;
};

// One kernel's launches of one shape. It has its own text, because it can outlive the library.
struct KernelProfile {
  std::string name;
  std::string file;
  int line;
  std::string directory;
  std::string uncountedLoop;  // where a scalar loop is that is not instrumented, or empty
  const Chip* chip;
  std::optional<LaunchShape> shape;  // nothing for those beyond the first few

  std::uint64_t firstLaunch = UINT64_MAX;  // by the order in which they were queued
  KernelTally tally = {};
  std::uint64_t launches = 0;
  std::uint64_t failedLaunches = 0;
  std::uint64_t tasks = 0;
  std::uint64_t laterRounds = 0;  // of jobs, after the first of each launch
  TimeBounds onCores = {};        // of the slowest
  Picoseconds gdramTime = 0;
  Picoseconds time = 0;
};

// Consecutive calls from one line on one pipeline, or a wait at a barrier.
struct Slice {
  Picoseconds start;
  Picoseconds length;
  std::uint64_t calls;
  std::uint64_t bytes;
  OriginId origin;
  Pipeline pipeline;
};

// One task's, in contended time from the start of its job.
struct TaskSlices {
  std::uint16_t core;
  std::uint32_t job;
  std::vector<Slice> slices;
  Picoseconds jobStart = 0;
};

// Launches lie end to end, in the order in which they finish.
struct Timeline {
  struct Launch {
    // Contended time shrinks to fit the estimate.
    Picoseconds timeOf(const TaskSlices& task, Picoseconds inJob) const {
      return firstJobStart + static_cast<Picoseconds>((task.jobStart + inJob) * scale);
    }

    const KernelProfile* kernel;
    Picoseconds start;
    Picoseconds length;
    Picoseconds firstJobStart;
    double scale;
    std::shared_ptr<const std::vector<TaskSlices>> tasks;
  };

  std::vector<Launch> launches;
  std::size_t room = 100000;  // for slices and launches
  Picoseconds end = 0;
  bool isShortened = false;
};

struct Profile {
  std::list<KernelProfile> kernels;
  Timeline timeline;
};

// Those that a launch counts in, if it is queued now.
struct OpenProfiles {
  void open(std::shared_ptr<Profile> profile) {
    const std::lock_guard lock(mutex);
    all.push_back(std::move(profile));
    isEmpty = false;
  }
  void close(const std::shared_ptr<Profile>& profile) {
    const std::lock_guard lock(mutex);
    std::erase(all, profile);
    isEmpty = all.empty();
  }

  ForkSafe<> mutex;  // also for the contents of any profile
  std::vector<std::shared_ptr<Profile>> all;
  std::atomic<bool> isEmpty = true;
  std::uint64_t launches = 0;
};

}  // namespace bangcc
