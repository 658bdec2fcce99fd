#pragma once

#include <chrono>
#include <cstddef>
#include <span>
#include <string>

#include "bangcc/chips.h"
#include "bangcc/kernel.h"
#include "support/attachments.h"

namespace bangcc {

struct Tool;

using CardTime = std::chrono::duration<std::int64_t, std::pico>;

// A valid launch, and how it divides.
//
// A job is the clusters that start together and share barriers; in a BLOCK launch, one task.
// A group is the cores of a cluster that one worker runs: all of them, unless workers would idle.
struct Grid {
  Grid(const Kernel& kernel, cnrtDim3_t dim, cnrtFunctionType_t type, std::size_t workers,
       std::span<const Tool* const> tools)
      : kernel(kernel),
        tools(tools),
        chip(*findChip(kernel.source.module->arch)),
        dim(dim),
        isBlock(type == CNRT_FUNC_TYPE_BLOCK || type == CNRT_FUNC_TYPE_BLOCK1),
        tasks(std::size_t{dim.x} * dim.y * dim.z),
        tasksPerCluster(isBlock ? 1 : coresPerCluster),
        clustersPerJob(isBlock ? 1 : static_cast<std::size_t>(type) / coresPerCluster) {
    while (groupsPerCluster < tasksPerCluster && groups() < workers) groupsPerCluster *= 2;
  }

  std::size_t coresInCluster() const { return isBlock ? 1 : coresPerCluster + 1; }
  std::size_t groups() const { return tasks / tasksPerCluster * groupsPerCluster; }
  std::size_t groupsPerJob() const { return clustersPerJob * groupsPerCluster; }
  // How many the chip runs at once.
  std::size_t groupsOnChip() const {
    return static_cast<std::size_t>(chip.clusters) * coresPerCluster / tasksPerCluster *
           groupsPerCluster;
  }
  std::string nameOfCore(std::size_t task, bool isMemoryCore) const;

  const Kernel& kernel;
  std::span<const Tool* const> tools;  // the same for every launch
  const Chip& chip;
  cnrtDim3_t dim;
  bool isBlock;
  std::size_t tasks;
  std::size_t tasksPerCluster;
  std::size_t clustersPerJob;
  std::size_t groupsPerCluster = 1;
  mutable Attachments attachments;
  mutable CardTime cardTime{};  // as a tool has estimated it, once the launch is over
};

}  // namespace bangcc
