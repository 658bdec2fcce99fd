// The loops of element_ops.def, for this processor.
#pragma once

#include <array>
#include <cstddef>

#include "compute/operations.h"

namespace bangcc::compute {

// A kernel may touch its operands up to the next multiple of this many source bytes, and the period
// of a cycle must be such a multiple.
constexpr std::size_t kernelBytes = 64;

// The destination is apart from each source, or is that source.
using Kernel = void (*)(void* dst, const void* src, std::size_t count, const Step* steps);

// Each pair of these has a loop of its own.
constexpr std::size_t arithmeticOps = 3;
static_assert(Op{0} == Op::Add && Op{1} == Op::Sub && Op{2} == Op::Mul);

// Null where an operation has no meaning, or no loop of its own.
struct KernelsOfType {
  std::array<std::array<Kernel, opCount>, 2> single;  // for a chip with Inf, and one that saturates
  std::array<Kernel, arithmeticOps * arithmeticOps> pair;
  Kernel wideProduct;
};

// In the order of ElementType.
extern const KernelsOfType* const kernels;

inline const KernelsOfType& kernelsOf(ElementType type) { return kernels[static_cast<int>(type)]; }

}  // namespace bangcc::compute
