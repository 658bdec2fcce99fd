// bang-capacity: what one kernel needs of the on-chip memories, against what the chip has.
#pragma once

#include <llvm/ADT/SetVector.h>

#include <string>

#include "bangcc/Frontend/target.h"

namespace clang {
class CallExpr;
class FunctionDecl;
class VarDecl;
}  // namespace clang

namespace bangcc {

// The compiler's own use of NRAM is not published in full. So this counts only what is certain: the
// largest activation table and the largest local variable, and not their sums.
class MemoryNeeds {
 public:
  explicit MemoryNeeds(const Target& target) : target_(target) {}

  void addBuffer(const clang::VarDecl& definition) { buffers_.insert(&definition); }
  void addLocal(const clang::VarDecl& variable);
  void addIntrinsic(const clang::CallExpr& call);

  // Reports each memory that the kernel does not fit.
  void check(const clang::FunctionDecl& kernel, const std::string& name) const;

 private:
  void check(const clang::FunctionDecl& kernel, const std::string& name, Space space) const;

  const Target& target_;
  llvm::SetVector<const clang::VarDecl*> buffers_;
  const clang::VarDecl* largestLocal_ = nullptr;
  const clang::CallExpr* tableUser_ = nullptr;
  std::size_t tableBytes_ = 0;
};

}  // namespace bangcc
