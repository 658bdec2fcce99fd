#pragma once

#include "bangcc/Frontend/call_graph.h"

namespace bangcc {

// A loop that the kernel can reach, which reads or writes elements but calls nothing that the
// profile counts. Null if there is none.
const clang::Stmt* findScalarLoop(const clang::FunctionDecl& kernel);

}  // namespace bangcc
