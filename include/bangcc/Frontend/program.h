#pragma once

#include <string>
#include <vector>

#include "bangcc/Frontend/target.h"

namespace clang {
class ASTContext;
class FunctionDecl;
class NamedDecl;
class Stmt;
class ValueDecl;
class VarDecl;
}  // namespace clang

namespace bangcc {

// A parsed file: the user's part of the syntax tree as flat lists, in source order.
// Templates appear as written and once more for each instantiation.
struct Program {
  struct Statement {
    const clang::Stmt* node;
    const clang::FunctionDecl* function;  // the named function around it, or null
    bool isInLambda;
  };

  clang::ASTContext& context;
  Target target;
  std::vector<std::string> unimplemented;  // intrinsics that are called but do not exist here
  std::vector<const clang::FunctionDecl*> functions = {};
  std::vector<const clang::VarDecl*> variables = {};
  std::vector<Statement> statements = {};
  // Calls that the chip lacks but that cncc compiles for it, with the reason to give if they run.
  std::vector<std::pair<const clang::Stmt*, std::string>> lackingCalls = {};
};

// What a name, a member access or a construction refers to. Null for any other node.
const clang::ValueDecl* namedBy(const clang::Stmt& statement);

// Fills the lists.
void collect(Program& program);

}  // namespace bangcc
