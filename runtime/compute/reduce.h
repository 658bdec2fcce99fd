// Reductions. Sums are kept in float, in an order that is the same on every processor, and are
// rounded to the element type once.
#pragma once

#include <cstddef>
#include <cstdint>

#include "bangcc/families/tensor.h"

namespace bangcc::compute {

constexpr std::size_t sumBlockBytes = 128;

// The index of the first extreme.
std::uint32_t search(Reduction op, ElementType type, const Generation& generation, const void* src,
                     std::size_t count);
void sumBlocks(ElementType type, const Generation& generation, void* dst, const void* src,
               std::size_t blocks);
void sum(ElementType type, void* result, const void* src, std::size_t count);

struct PoolTask {
  Reduction op;
  ElementType type;
  const Generation& generation;
  Window window;
  void* values;   // or null
  void* indices;  // or null; unsigned, of the elements' size
  const void* src;
};

void pool(const PoolTask& task);

}  // namespace bangcc::compute
