#include "exec/grid.h"

#include <fmt/format.h>

namespace bangcc {

std::string Grid::nameOfCore(std::size_t task, bool isMemoryCore) const {
  if (isBlock) return fmt::format("task {}", task);
  const std::size_t cluster = task / coresPerCluster % clustersPerJob;
  if (!isMemoryCore)
    return fmt::format("task {} (cluster {}, core {})", task, cluster, task % coresPerCluster);
  return fmt::format("the memory core of cluster {}{}", cluster,
                     groups() > groupsPerJob() ? fmt::format(" (beside task {})", task) : "");
}

}  // namespace bangcc
