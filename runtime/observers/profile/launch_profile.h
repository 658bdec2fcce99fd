#pragma once

#include <atomic>
#include <mutex>
#include <span>
#include <vector>

#include "observers/profile/profile.h"

namespace bangcc {

// All that one task has loaded from GDRAM at one line.
struct Loads {
  OriginId origin;
  std::uint64_t hash;  // of the addresses and sizes
  std::uint64_t bytes;

  auto operator<=>(const Loads&) const = default;
};

// Puts the jobs of one launch together, as they end in any order.
class LaunchProfile {
 public:
  explicit LaunchProfile(const Grid& grid);

  const CardModel& model() const { return model_; }
  KernelTally& tallyOf(std::size_t worker) { return kernel_.tallies[worker]; }
  // How many slices each task of the job may keep. It does not depend on what other tasks keep.
  std::size_t sliceAllowance(std::size_t job);

  void endTask(std::span<const Slice> slices, bool isShortened, std::span<const Loads> loads,
               Picoseconds gdramTime);
  void endJob(std::size_t job, Picoseconds length);
  void finish(bool hasFailed);

 private:
  void findSameLoads();
  void extend(Timeline& timeline, Picoseconds length);

  KernelProfile& kernel_;
  const CardModel model_;
  const std::size_t tasks_;
  const std::size_t coresPerJob_;
  const std::size_t keptJobs_;  // on the timeline
  std::once_flag started_;
  std::size_t allowance_ = 0;

  std::atomic<Picoseconds> gdramTime_ = 0;
  std::atomic<bool> isShortened_ = false;
  std::vector<std::atomic<Picoseconds>> ends_;  // of each run of jobs that share their cores
  std::vector<Picoseconds> lengths_;            // of the kept jobs

  std::mutex mutex_;
  std::vector<Slice> slices_;
  std::vector<Loads> loads_;
};

}  // namespace bangcc
