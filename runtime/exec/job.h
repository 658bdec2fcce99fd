#pragma once

#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "exec/barrier.h"
#include "exec/core.h"
#include "exec/grid.h"
#include "memory/sram.h"

namespace bangcc {

// The clusters that start together, with their barriers and SRAM.
class Job {
 public:
  Job(const Grid& grid, void* const* arguments, const Submission& submission, std::size_t index);

  const Grid& grid() const { return grid_; }
  void* const* arguments() const { return arguments_; }
  const Submission& submission() const { return submission_; }
  bool isShuffled() const { return isShuffled_; }
  std::size_t index() const { return index_; }
  std::size_t firstTask() const { return index_ * grid_.clustersPerJob * grid_.tasksPerCluster; }

  // The cores of a group, counted within this job. A memory core comes first in its group.
  std::span<Core> group(std::size_t index);
  const Core& memoryCore(std::size_t cluster) const {
    return cores_[cluster * grid_.coresInCluster()];
  }
  Sram& sram(std::size_t cluster) { return clusters_[cluster].sram; }

  std::atomic<std::uint32_t>& locks(std::size_t cluster) { return clusters_[cluster].locks; }

  // Barriers are numbered: the kinds, and then the counted ones in the order of their first use.
  Barrier& barrier(std::uint32_t number, std::size_t cluster) {
    if (number < kindsPerCluster) return clusters_[cluster].barriers[number];
    return number < kinds ? barriers_[number - kindsPerCluster] : (*counted_)[number - kinds];
  }

  static constexpr std::size_t maxCounted = 1024;
  // The barrier is a cluster's, or else the job's. Nothing if there would be more than maxCounted.
  std::optional<std::uint32_t> numberOfCounted(std::optional<std::size_t> cluster, unsigned id);
  // Returns the round that the core has joined.
  std::uint32_t arrive(std::uint32_t number, std::size_t partySize, Core& core);
  std::size_t partySize(BarrierKind kind) const;

  // A report if some cores wait and none can ever run again.
  std::optional<Report> findDeadlock() const;
  // Says where each core is. None may be running.
  Report describeCores(Check check, Site site, std::string message) const;

  Attachments attachments;

 private:
  static constexpr auto kindsPerCluster = static_cast<std::size_t>(BarrierKind::Job);

  static constexpr auto kinds = static_cast<std::size_t>(BarrierKind::JobMemory) + 1;

  struct Cluster {
    std::array<Barrier, kindsPerCluster> barriers;
    Sram sram;
    std::atomic<std::uint32_t> locks = 0;
  };

  std::uint64_t roundsCompleted() const;

  std::array<Barrier, kinds - kindsPerCluster> barriers_;
  const Grid& grid_;
  void* const* arguments_;
  const Submission& submission_;
  bool isShuffled_;
  std::size_t index_;
  std::vector<Cluster> clusters_;
  std::vector<Core> cores_;

  mutable std::mutex mutex_;
  std::map<std::pair<std::optional<std::size_t>, unsigned>, std::uint32_t> countedIndices_;
  std::unique_ptr<std::array<Barrier, maxCounted>> counted_;
};

}  // namespace bangcc
