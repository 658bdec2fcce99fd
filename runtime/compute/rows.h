// The work of the matrix unit that takes its source 64 bytes at a time, as exact floats.
#pragma once

#include <cstddef>
#include "compute/dispatch.h"

namespace bangcc::compute {

constexpr std::size_t rowCount = 64;

struct RowTask {
  const float* values;
  std::size_t count;
  const float* rows;  // rowCount of them
  std::size_t width;  // of each: 16, 32 or 64
};

// How many values equal the element at their place in each row.
extern Dispatched<void(const RowTask& task, double* counts)> countMatches;
// Each stretch of values times the first rows, scaled, plus the last result of the stretch before.
// Small integers are summed in float, which is exact for them.
extern Dispatched<void(const RowTask& task, bool isOfBytes, double scale, double* sums)> integrate;

}  // namespace bangcc::compute
