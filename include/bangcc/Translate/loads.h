// Which expressions read device memory, and where their values go.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <optional>
#include <vector>

#include "bangcc/Frontend/program.h"

namespace clang {
class Expr;
}  // namespace clang

namespace bangcc {

// The variable's name that a place is part of, or else the outermost expression that hides it.
const clang::Expr* rootOf(const clang::Expr* place);

// False for a plain variable and its parts, and for what a reference cannot be bound to.
bool mayBeDeviceMemory(const clang::Expr& place);

// The place in device memory whose value the node takes, or null.
const clang::Expr* placeLoadedBy(const clang::Stmt& node);

// Follows values through local variables and the results of calls, whatever the order of the
// statements. Conditions and addresses are not followed. Values share most of their origins, so
// these are a graph, in the form that bangcc/sanitizer.h gives for a LoadGraph.
class ValueOrigins {
 public:
  explicit ValueOrigins(const Program& program);

  // Where the assigned value's node is in the table. Nothing if it comes from no load.
  std::optional<std::size_t> addToTable(const clang::Expr* value);
  const std::vector<int>& table() const { return table_; }

 private:
  // An assigned value, a local variable or a function's result.
  struct Node {
    std::vector<int> lines;
    std::vector<unsigned> sources;
    std::vector<unsigned> users;
    bool comesFromLoad = false;
    std::optional<std::size_t> place;
  };

  unsigned nodeOf(const void* valueOrDeclaration);
  void link(unsigned user, unsigned source);
  void addParts(unsigned node, const clang::Stmt* part);
  void markLoaded();

  const Program& program_;
  llvm::DenseMap<const void*, unsigned> indices_;
  std::vector<Node> nodes_;
  std::vector<int> table_;
};

}  // namespace bangcc
