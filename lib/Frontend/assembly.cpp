#include "bangcc/Frontend/assembly.h"

#include <clang/AST/Expr.h>
#include <clang/AST/Stmt.h>
#include <llvm/ADT/StringExtras.h>

namespace bangcc {

std::optional<std::string> meaningOf(const clang::GCCAsmStmt& assembly) {
  bool syncs = false;
  for (const llvm::StringRef instruction : llvm::split(assembly.getAsmString()->getString(), ';')) {
    if (instruction.trim().empty()) continue;
    if (instruction.trim() != "sync") return std::nullopt;
    syncs = true;
  }
  // An empty statement is a compiler barrier, which the host has too.
  return syncs ? "__sync()" : R"(__asm__ volatile("" ::: "memory"))";
}

}  // namespace bangcc
