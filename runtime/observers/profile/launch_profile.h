#pragma once

#include <atomic>
#include <mutex>
#include <span>
#include <vector>

#include "observers/profile/profile.h"
#include "support/spin_lock.h"

namespace bangcc {

// All that one task has loaded from GDRAM at one line.
struct Loads {
  OriginId origin;
  std::uint64_t hash;  // of the addresses and sizes
  std::uint64_t bytes;

  auto operator<=>(const Loads&) const = default;
};

// How much has been read of a buffer that fits the cache.
struct CachedReads {
  const std::byte* buffer;
  std::size_t size;
  std::uint64_t bytes;
};

// The latest of the times that any thread gives it.
class LatestTime {
 public:
  void raiseTo(TimeBounds time) {
    raise(contended_, time.contended);
    raise(alone_, time.alone);
  }
  TimeBounds get() const { return {contended_, alone_}; }

 private:
  static void raise(std::atomic<Picoseconds>& latest, Picoseconds time) {
    for (Picoseconds seen = latest; seen < time && !latest.compare_exchange_weak(seen, time);) {
    }
  }

  std::atomic<Picoseconds> contended_ = 0;
  std::atomic<Picoseconds> alone_ = 0;
};

// Puts the jobs of one launch together, as they end in any order.
class LaunchProfile {
 public:
  // Each worker adds to its own.
  struct Part {
    void noteCached(const CachedReads& reads);

    KernelTally tally;
    std::vector<CachedReads> cached;
    std::vector<TaskSlices> tasks;
    std::vector<Loads> loads;
    bool isShortened = false;
  };

  explicit LaunchProfile(const Grid& grid);

  const CardModel& model() const { return model_; }
  Part& partOf(std::size_t worker) { return parts_[worker]; }
  // How many slices each task of the job may keep. It does not depend on what other tasks keep.
  std::size_t sliceAllowance(std::size_t job);

  void endJob(std::size_t job, TimeBounds length);
  void finish(bool hasFailed);

 private:
  void gatherParts();
  void findSameLoads();
  KernelProfile& entryIn(Profile& profile) const;
  Timeline::Launch layOut(Picoseconds length, TimeBounds onCores);
  void extend(Timeline& timeline, Timeline::Launch launch) const;

  const Grid& grid_;
  const CardModel model_;
  std::vector<std::shared_ptr<Profile>> profiles_;
  std::uint64_t serial_;
  const std::size_t keptJobs_;  // on the timeline
  std::once_flag started_;
  std::size_t allowance_ = 0;

  std::vector<Part> parts_;
  SpinLock endsLock_;
  std::vector<TimeBounds> ends_;      // of each run of jobs that share their cores
  std::vector<Picoseconds> lengths_;  // of the kept jobs
};

}  // namespace bangcc
