// Pooling, and its reverse. Sums are kept in float and rounded to the element type once,
// unless the generation sumsPoolsInHalf.
#pragma once

#include "bangcc/chips.h"
#include "bangcc/families/tensor.h"
#include "compute/dispatch.h"

namespace bangcc::compute {

struct PoolTask {
  Reduction op;
  ElementType type;
  const Generation& generation;
  const Window& window;
  void* values;   // or null
  void* indices;  // or null; unsigned, of the elements' size
  const void* src;
};

extern Dispatched<void(const PoolTask& task)> pool;

// The window describes the destination.
struct UnpoolTask {
  ElementType type;
  bool saturates;
  bool divides;  // by the window's area
  const Window& window;
  Spread spread;
  void* dst;
  const void* src;
};

extern Dispatched<void(const UnpoolTask& task)> unpool;

}  // namespace bangcc::compute
