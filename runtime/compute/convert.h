#pragma once

#include <cstddef>

#include "bangcc/element_type.h"
#include "bangcc/narrow_float.h"

namespace bangcc::compute {

struct ConvertTask {
  ElementType to;
  ElementType from;
  Rounding mode = Rounding::NearestEven;
  int shift = 0;  // values are multiplied by 2^shift
  bool saturates = false;
  bool nanGivesZero = false;  // rather than the largest integer
};

// Between any types of at most 32 bits, with one rounding. The buffers are apart, or the same with
// elements of one size.
void convert(const ConvertTask& task, void* dst, const void* src, std::size_t count);

// Rounds doubles, as the last stage of convert does.
void convertDoubles(const ConvertTask& task, void* dst, double* values, std::size_t count);

}  // namespace bangcc::compute
