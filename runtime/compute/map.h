// Elementwise steps on vectors of any length. The destination is apart from each operand, or is a
// whole-vector operand.
#pragma once

#include <cstddef>
#include <span>

#include "compute/dispatch.h"
#include "compute/loops.h"

namespace bangcc::compute {

struct MapTask {
  Loop loop;  // or null, for steps that have none together
  ElementType type;
  bool saturates = false;
  bool widens = false;
};

// Each row of a matrix times a factor of its own.
struct RowScaling {
  ElementType type;
  void* dst;
  const void* src;
  const void* factors;
  const void* addend;  // or null
  std::size_t rows;
  std::size_t width;
};

extern Dispatched<void(const RowScaling& task)> scaleRows;

// For what a loop cannot take as it is.
extern Dispatched<void(MapTask task, void* dst, const void* src, std::size_t count,
                       std::span<const Step> steps)>
    mapInParts;

BANGCC_INLINE void run(MapTask task, void* dst, const void* src, std::size_t count,
                       std::span<const Step> steps) {
  const std::size_t lengths = count | steps.front().period | steps.back().period;
  if (lengths * sizeOf(task.type) % loopBytes == 0) {
    task.loop(dst, src, count, steps.data());
  } else {
    mapInParts(task, dst, src, count, steps);
  }
}

BANGCC_INLINE void map(ElementType type, bool saturates, void* dst, const void* src,
                       std::size_t count, const Step& step) {
  run({loopsOf(type).single[saturates ? 1 : 0][static_cast<int>(step.op)], type}, dst, src, count,
      {&step, 1});
}

// The result has twice the bits of the integer type.
BANGCC_INLINE void multiplyWide(ElementType type, void* dst, const void* src, std::size_t count,
                                const Step& factor) {
  run({loopsOf(type).wideProduct, type, false, true}, dst, src, count, {&factor, 1});
}

// Applies the steps in order. Halves and bfloat16s are rounded once, at the end. The cycles of one
// chain have one period.
BANGCC_INLINE void chain(ElementType type, bool saturates, void* dst, const void* src,
                         std::size_t count, std::span<const Step> steps) {
  if (steps.size() == 1) {
    map(type, saturates, dst, src, count, steps[0]);
    return;
  }
  const auto first = static_cast<std::size_t>(steps[0].op);
  const auto second = static_cast<std::size_t>(steps[1].op);
  const bool isPair =
      steps.size() == 2 && !saturates && first < arithmeticOps && second < arithmeticOps;
  const MapTask task = {isPair ? loopsOf(type).pair[(first * arithmeticOps) + second] : nullptr,
                        type, saturates};
  task.loop != nullptr ? run(task, dst, src, count, steps)
                       : mapInParts(task, dst, src, count, steps);
}

}  // namespace bangcc::compute
