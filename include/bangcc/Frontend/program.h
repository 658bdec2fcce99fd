#pragma once

#include <string>
#include <vector>

#include "bangcc/Frontend/call_graph.h"
#include "bangcc/Frontend/target.h"

namespace clang {
class ASTContext;
class CXXRecordDecl;
class NamedDecl;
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
    bool isInMemberInitialiser;
    bool isOnDevice = false;
  };

  clang::ASTContext& context;
  Target target;
  std::vector<std::string> unimplemented;  // intrinsics that are called but do not exist here
  std::string overloadedIntrinsics = {};   // see overloads.h
  std::vector<const clang::FunctionDecl*> functions = {};
  std::vector<const clang::CXXRecordDecl*> records = {};
  std::vector<const clang::VarDecl*> variables = {};
  std::vector<Statement> statements = {};
  CallGraph calls = {};
  // What the qualified functions can reach. Some have no qualifier, and run on the host too.
  std::vector<const clang::FunctionDecl*> deviceFunctions = {};
  // Calls that the chip lacks but that cncc compiles for it, with the reason to give if they run.
  std::vector<std::pair<const clang::Stmt*, std::string>> lackingCalls = {};
};

// Fills the lists.
void collect(Program& program);

}  // namespace bangcc
