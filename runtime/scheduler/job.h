#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "device/sram.h"
#include "scheduler/barrier.h"
#include "scheduler/core.h"
#include "scheduler/grid.h"

namespace bangcc {

// The clusters that start together, with their barriers and SRAM.
class Job {
 public:
  Job(const Grid& grid, void* const* arguments, std::size_t index);

  const Grid& grid() const { return grid_; }
  void* const* arguments() const { return arguments_; }
  std::size_t firstTask() const { return firstTask_; }

  // The cores of a group, counted within this job. A memory core comes first in its group.
  std::span<Core> group(std::size_t index);
  const Core& memoryCore(std::size_t cluster) const {
    return cores_[cluster * grid_.coresInCluster()];
  }
  Sram& sram(std::size_t cluster) { return clusters_[cluster].sram; }

  Barrier& barrier(BarrierKind kind, std::size_t cluster) {
    const auto index = static_cast<std::size_t>(kind);
    return kind < BarrierKind::Job ? clusters_[cluster].barriers[index]
                                   : barriers_[index - kindsPerCluster];
  }
  std::size_t partySize(BarrierKind kind) const;

  // A report if some cores wait and none can ever run again.
  std::optional<Report> findDeadlock() const;

 private:
  static constexpr auto kindsPerCluster = static_cast<std::size_t>(BarrierKind::Job);

  struct Cluster {
    std::array<Barrier, kindsPerCluster> barriers;
    Sram sram;
  };

  std::uint64_t roundsCompleted() const;

  std::array<Barrier, 3> barriers_;
  const Grid& grid_;
  void* const* arguments_;
  std::size_t firstTask_;
  std::vector<Cluster> clusters_;
  std::vector<Core> cores_;
};

}  // namespace bangcc
