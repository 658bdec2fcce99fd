// The loops of element_ops.def, for this processor.
#pragma once

#include <array>
#include <cstddef>

#include "compute/operations.h"

namespace bangcc::compute {

// A loop may touch its operands up to the next multiple of this many source bytes, and the period
// of a cycle must be such a multiple.
constexpr std::size_t loopBytes = 64;

// The destination is apart from each source, or is that source.
using Loop = void (*)(void* dst, const void* src, std::size_t count, const Step* steps);

// Each pair of these has a loop of its own.
constexpr std::size_t arithmeticOps = 3;
static_assert(Op{0} == Op::Add && Op{1} == Op::Sub && Op{2} == Op::Mul);

// Null where an operation has no semantics, or no loop of its own.
struct LoopsOfType {
  std::array<std::array<Loop, opCount>, 2> single;  // for a chip with Inf, and for 2xx
  std::array<Loop, arithmeticOps * arithmeticOps> pair;
  Loop wideProduct;
};

// In the order of ElementType.
extern const LoopsOfType* const loops;

inline const LoopsOfType& loopsOf(ElementType type) { return loops[static_cast<int>(type)]; }

}  // namespace bangcc::compute
