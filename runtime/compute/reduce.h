// Reductions. Sums are kept in float, in an order that is the same on every processor, and are
// rounded to the element type once.
#pragma once

#include <cstddef>
#include <cstdint>

#include "bangcc/chips.h"
#include "bangcc/families/tensor.h"
#include "compute/dispatch.h"

namespace bangcc::compute {

constexpr std::size_t sumBlockBytes = 128;

// What a NaN does to an extreme.
enum class NanRule : std::uint8_t { KeptIfFirst, Dropped, Taken };

inline NanRule nanRuleOf(Reduction op, const Generation& generation) {
  return op == Reduction::MaxOrNan || op == Reduction::MinOrNan ? NanRule::Taken
         : generation.searchKeepsLeadingNan                     ? NanRule::KeptIfFirst
                                                                : NanRule::Dropped;
}

inline bool seeksLeast(Reduction op) {
  return op == Reduction::Min || op == Reduction::MinOrNan || op == Reduction::MinMagnitude;
}

// The index of the first extreme.
extern Dispatched<std::uint32_t(Reduction op, ElementType type, const Generation& generation,
                                const void* src, std::size_t count)>
    search;
extern Dispatched<void(ElementType type, const Generation& generation, void* dst, const void* src,
                       std::size_t blocks)>
    sumBlocks;
extern Dispatched<void(ElementType type, void* result, const void* src, std::size_t count)> sum;

}  // namespace bangcc::compute
