// What the checks of scalar code share.
#pragma once

#include "bangcc/sanitizer.h"
#include "exec/core.h"

namespace bangcc {

inline std::byte* plain(const volatile void* address) {
  return asBytes(const_cast<const void*>(address));
}

// Null on the host, and in a kernel that is not sanitized.
inline Core* sanitizedCore() {
  Core* core = Core::current();
  return core != nullptr && core->isSanitized() ? core : nullptr;
}

// Checks what an access of the memory core's depends on. If the access is to memory that this core
// lacks, it returns the address to use instead, and otherwise null.
std::byte* accessAsMemoryCore(Core& core, const Operand& operand, ScalarAccess access,
                              LoadGraph sources, Site site);

}  // namespace bangcc
