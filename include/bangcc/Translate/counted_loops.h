// The loops of sanitized code whose accesses can all be checked before the first turn.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "bangcc/Frontend/program.h"
#include "bangcc/Translate/edits.h"

namespace bangcc {

// Gives each such loop a second variable, which says whether that check has passed. The compiler
// then makes a copy of the loop with no checks in it.
class CountedLoops {
 public:
  CountedLoops(const Program& program, Edits& edits);

  // A further argument for the check of a place or an operation: that variable, or nothing. A loop
  // has it if all of its accesses do.
  std::string argumentFor(const clang::Stmt& checked) const;

 private:
  llvm::DenseSet<clang::SourceRange> covered_;
};

}  // namespace bangcc
