#pragma once

#include <optional>
#include <string>

#include "bangcc/Frontend/program.h"

namespace bangcc {

// What a kernel can reach must exist on the target and fit in its memories.
// Lists the lacking calls.
void checkKernels(Program& program);

// Nothing if a kernel may run the statement.
std::optional<std::string> whyOnlyForHost(const clang::Stmt& statement, const CallGraph& calls);

// Host code must keep its hands off device functions, intrinsics and on-chip variables.
void checkHostCode(const Program& program);

}  // namespace bangcc
