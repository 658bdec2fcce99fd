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
// statements. Conditions are not followed. Values share most of their origins, so
// these are a graph, in the form that bangcc/sanitizer.h gives for a LoadGraph.
class ValueOrigins {
 public:
  explicit ValueOrigins(const Program& program);

  // Where the LoadGraph of an access is in the table. Nothing if it depends on no load. The value
  // is null for a load.
  std::optional<std::size_t> addToTable(const clang::Expr& place, const clang::Expr* value);
  // Of the accesses to that place, in every instantiation.
  unsigned slotOf(const clang::Expr& place);
  const std::vector<int>& table() const { return table_; }

 private:
  // An assigned value, an address, a local variable or a function's result.
  struct Node {
    std::vector<int> loads;
    std::vector<unsigned> sources;
    std::vector<unsigned> users;
    bool comesFromLoad = false;
    std::optional<std::size_t> place;
  };

  unsigned nodeOf(const void* valueOrDeclaration);
  void link(unsigned user, unsigned source);
  void addParts(unsigned node, const clang::Stmt* part);
  void addAddress(unsigned node, const clang::Expr* place);
  void markLoaded();
  std::size_t placeInTable(unsigned node);

  const Program& program_;
  llvm::DenseMap<const void*, unsigned> indices_;
  llvm::DenseMap<std::pair<clang::SourceLocation, clang::SourceLocation>, unsigned> slots_;
  llvm::DenseMap<const clang::Expr*, unsigned> addresses_;  // nodes, by place
  std::vector<Node> nodes_;
  std::vector<int> table_;
};

}  // namespace bangcc
