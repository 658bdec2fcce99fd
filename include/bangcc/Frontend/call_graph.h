// What runs when a function does. This is the one definition of device code: the functions that are
// qualified for the device, and all that they can reach.
#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace clang {
class Decl;
class FunctionDecl;
class Stmt;
class ValueDecl;
}  // namespace clang

namespace bangcc {

bool isUserCode(const clang::Decl& declaration);

// What a name, a member access or a construction refers to. Null for any other node.
const clang::ValueDecl* namedBy(const clang::Stmt& statement);

// A function's member initialisers and its body.
llvm::SmallVector<const clang::Stmt*> codeOf(const clang::FunctionDecl& function);
// The children, and the default arguments and member initialisers that the statement evaluates.
// The body of a lambda is not among them: it is a callee.
llvm::SmallVector<const clang::Stmt*> partsOf(const clang::Stmt& statement);
// What the statement itself calls, or arranges to be called, such as a destructor.
llvm::SmallVector<const clang::FunctionDecl*> calleesOf(const clang::Stmt& statement);

// Templates choose by constant conditions, and cncc drops the branch that is not taken.
enum class Branches : std::uint8_t { All, Taken };

class CallGraph {
 public:
  struct Statement {
    const clang::Stmt* node;
    bool isTaken;
  };
  struct Call {
    const clang::FunctionDecl* callee;
    bool isTaken;
  };
  struct Node {
    std::vector<Statement> statements;  // parents first; none of sizeof's operand
    std::vector<Call> calls;
  };

  const Node& nodeOf(const clang::FunctionDecl& definition) const;

  // The definitions of the roots and of what they can reach, in the order that they are found.
  // Templates of system headers are among them, since they can call the user's code.
  std::vector<const clang::FunctionDecl*> reachedFrom(
      llvm::ArrayRef<const clang::FunctionDecl*> roots, Branches branches) const;
  // Whether the test holds for a statement of the function, or of one that it can reach.
  bool reaches(const clang::FunctionDecl& function,
               llvm::function_ref<bool(const clang::Stmt&)> test) const;

 private:
  mutable std::unordered_map<const clang::FunctionDecl*, Node> nodes_;
};

}  // namespace bangcc
