#pragma once

#include <cstddef>
#include <cstdint>

#include "bangcc/element_type.h"
#include "bangcc/narrow_float.h"
#include "compute/dispatch.h"

namespace bangcc::compute {

struct ConvertTask {
  ElementType to;
  ElementType from;
  Rounding mode = Rounding::NearestEven;
  int shift = 0;  // values are multiplied by 2^shift, if one side is an integer
  bool saturates = false;
  bool nanGivesZero = false;  // rather than the largest integer
};

// Between any types of at most 32 bits, with one rounding. The buffers are apart, or the same with
// elements of one size.
extern Dispatched<void(const ConvertTask& task, void* dst, const void* src, std::size_t count)>
    convert;

// The same for one value, without a shift or Int4.
extern Dispatched<std::uint32_t(const ConvertTask& task, std::uint32_t bits)> convertScalar;

// The task's source type and shift are not used.
extern Dispatched<void(const ConvertTask& task, void* dst, const double* values, std::size_t count)>
    convertDoubles;

}  // namespace bangcc::compute
