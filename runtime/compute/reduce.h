// Reductions. Sums are kept in float, in an order that is the same on every processor, and are
// rounded to the element type once.
#pragma once

#include <cstddef>
#include <cstdint>

#include "bangcc/operations.h"

namespace bangcc::compute {

constexpr std::size_t sumBlockBytes = 128;

// The index of the first largest or smallest element.
std::uint32_t search(ReduceOp op, ElementType type, const Generation& generation, const void* src,
                     std::size_t count);
void sumBlocks(ElementType type, const Generation& generation, void* dst, const void* src,
               std::size_t blocks);
void pool(ReduceOp op, ElementType type, const Generation& generation, void* dst, const void* src,
          const Window& window);

}  // namespace bangcc::compute
