#include "bangcc/Frontend/scalar_loops.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/DenseMap.h>

#include "bangcc/Frontend/intrinsics.h"

namespace bangcc {
namespace {

using namespace clang;

struct Content {
  bool accessesElement = false;
  bool isCounted = false;

  void include(Content part) {
    accessesElement = accessesElement || part.accessesElement;
    isCounted = isCounted || part.isCounted;
  }
};

// Calls that reach the runtime's checks pass their line.
bool isCounted(const Stmt& statement) {
  const auto* call = dyn_cast<CallExpr>(&statement);
  return isa<GCCAsmStmt>(statement) || (call != nullptr && intrinsicCalledBy(*call) != nullptr &&
                                        defaultedSiteOf(*call) != nullptr);
}

class Search {
 public:
  const Stmt* firstLoop = nullptr;

  Content walk(const FunctionDecl& declared) {
    const FunctionDecl* function = declared.getDefinition();
    if (function == nullptr || !isUserCode(*function)) return {};
    if (const auto [known, isNew] = walked_.try_emplace(function); !isNew) return known->second;
    Content content;
    for (const Stmt* code : codeOf(*function)) content.include(walk(code));
    return walked_[function] = content;
  }

 private:
  Content walk(const Stmt* statement) {
    if (isa<UnaryExprOrTypeTraitExpr>(statement)) return {};
    const auto* unary = dyn_cast<UnaryOperator>(statement);
    Content content = {
        isa<ArraySubscriptExpr>(statement) || (unary != nullptr && unary->getOpcode() == UO_Deref),
        isCounted(*statement)};
    for (const FunctionDecl* callee : calleesOf(*statement)) content.include(walk(*callee));
    for (const Stmt* part : partsOf(*statement)) content.include(walk(part));

    // A macro's "do ... while (0)" is no loop.
    const auto* tested = dyn_cast<DoStmt>(statement);
    const bool isLoop = isa<ForStmt, WhileStmt, CXXForRangeStmt>(statement) ||
                        (tested != nullptr && !isa<IntegerLiteral, CXXBoolLiteralExpr>(
                                                  tested->getCond()->IgnoreParenImpCasts()));
    if (firstLoop == nullptr && isLoop && content.accessesElement && !content.isCounted)
      firstLoop = statement;
    return content;
  }

  llvm::DenseMap<const FunctionDecl*, Content> walked_;
};

}  // namespace

const Stmt* findScalarLoop(const FunctionDecl& kernel) {
  Search search;
  if (const FunctionTemplateDecl* generic = kernel.getDescribedFunctionTemplate()) {
    for (const FunctionDecl* instance : generic->specializations()) search.walk(*instance);
  } else {
    search.walk(kernel);
  }
  return search.firstLoop;
}

}  // namespace bangcc
