// Which expressions read device memory, and where their values go.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <set>
#include <vector>

#include "bangcc/Frontend/program.h"

namespace clang {
class Expr;
}  // namespace clang

namespace bangcc {

// False for a plain variable and its parts, and for what a reference cannot be bound to.
bool mayBeDeviceMemory(const clang::Expr& place);

// The place in device memory whose value the node takes, or null.
const clang::Expr* placeLoadedBy(const clang::Stmt& node);

// Follows values through local variables and the results of calls, whatever the order of the
// statements. Conditions and addresses are not followed.
class ValueOrigins {
 public:
  explicit ValueOrigins(const Program& program);

  std::set<unsigned> linesLoadedFor(const clang::Expr* value) const;

 private:
  const Program& program_;
  // What is assigned to each variable, and returned by each function.
  llvm::DenseMap<const clang::ValueDecl*, std::vector<const clang::Expr*>> values_;
};

}  // namespace bangcc
