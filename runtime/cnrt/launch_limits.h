#pragma once

#include <bit>
#include <limits>

#include "bangcc/chips.h"

namespace bangcc {

// taskDim is an int.
constexpr int maxTasks = std::numeric_limits<int>::max();

// In clusters.
inline int widestUnion(const Chip& chip) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(chip.clusters)));
}

}  // namespace bangcc
