#pragma once

#include "bangcc/chips.h"
#include "bangcc/kernel.h"

namespace bangcc {

// Null unless a loaded kernel has this address.
const Kernel* findKernel(const void* address);

// The chip that the first loaded kernel was built for, or the default one.
BANGCC_API const Chip& deviceChip();
// It holds until a kernel is loaded.
void setDefaultChip(const Chip& chip);

inline std::size_t gdramCapacity() { return deviceChip().gdramGib << 30; }

}  // namespace bangcc
