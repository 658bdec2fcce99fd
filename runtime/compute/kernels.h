// The loops of element_ops.def, for this processor.
#pragma once

#include <cstddef>

#include "bangcc/families/elementwise.h"

namespace bangcc::compute {

// The destination is apart from each source, or is that source.
using Kernel = void (*)(void* dst, const void* a, const void* b, std::size_t count);

// For float or an integer type; null if the operation has no meaning there.
Kernel kernelFor(Op op, ElementType type);

// The Wide operations, on floats.
Kernel mathKernelFor(Op op);

bool worksOnBits(Op op);

}  // namespace bangcc::compute
