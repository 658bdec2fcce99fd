#pragma once

#include "bangcc/Frontend/program.h"

namespace bangcc {

// What a kernel can reach must exist on the target and fit in its memories.
// Lists the lacking calls.
void checkKernels(Program& program);

// Host code must keep its hands off device functions, intrinsics and on-chip variables.
void checkHostCode(const Program& program);

}  // namespace bangcc
