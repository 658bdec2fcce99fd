#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <vector>

#include "bangcc/Frontend/program.h"

namespace bangcc {

// The roots, and the functions, variables, constants, aliases and fields of the user's that they
// depend on, however indirectly. Those that are not wanted are neither listed nor looked into.
std::vector<const clang::NamedDecl*> usedBy(
    llvm::ArrayRef<const clang::NamedDecl*> roots,
    llvm::function_ref<bool(const clang::NamedDecl&)> isWanted);

}  // namespace bangcc
