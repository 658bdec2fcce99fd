// What code that is not instrumented may do to the memory that it is given.
#pragma once

#include <clang/AST/Expr.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

namespace bangcc {

struct Writes {
  bool toOwnObject = false;
  bool throughPointers = false;  // or references
  bool stepsBack = false;        // so a pointer may be the end of what is written
};

// How many pointers lead, at most, from a value of this type to memory that can be written.
unsigned pointerDepth(clang::QualType type);

// The standard library, the compiler's built-in and implicit functions, and other files.
class UnseenCode {
 public:
  void noteInstrumented(const clang::FunctionDecl& definition) { seen_.insert(&definition); }
  bool contains(const clang::FunctionDecl* function) const;

  // Follows the body if there is one, and assumes the worst if not. Null is an indirect call.
  Writes writesOf(const clang::FunctionDecl* function);

  // The instrumented functions that those bodies call.
  llvm::ArrayRef<const clang::FunctionDecl*> callbacks() const { return callbacks_.getArrayRef(); }

 private:
  void walk(const clang::Stmt* statement, Writes& writes);
  void walkCall(const clang::CallExpr& call, Writes& writes);

  llvm::DenseSet<const clang::FunctionDecl*> seen_;
  llvm::DenseMap<const clang::FunctionDecl*, Writes> known_;
  llvm::SetVector<const clang::FunctionDecl*> callbacks_;
};

}  // namespace bangcc
