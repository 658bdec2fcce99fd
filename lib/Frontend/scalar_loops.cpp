#include "bangcc/Frontend/scalar_loops.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/DenseMap.h>

#include "bangcc/Frontend/intrinsics.h"
#include "bangcc/Frontend/program.h"

namespace bangcc {
namespace {

using namespace clang;

struct Content {
  bool accessesElement = false;
  bool isCounted = false;
};

// Calls that reach the runtime's checks pass their line last.
bool isCounted(const Stmt& statement) {
  if (isa<GCCAsmStmt>(statement)) return true;
  const auto* call = dyn_cast<CXXOperatorCallExpr>(&statement);
  if (call == nullptr || !isa<CXXDefaultArgExpr>(call->getArg(call->getNumArgs() - 1)))
    return false;
  const ValueDecl* object = namedBy(*call->getArg(0)->IgnoreParenImpCasts());
  return object != nullptr && isIntrinsic(*object);
}

class Search {
 public:
  const Stmt* firstLoop = nullptr;

  Content walk(const FunctionDecl& declared) {
    const FunctionDecl* function = declared.getDefinition();
    if (function == nullptr ||
        function->getASTContext().getSourceManager().isInSystemHeader(function->getLocation()))
      return {};
    if (const auto [known, isNew] = walked_.try_emplace(function); !isNew) return known->second;
    const Content content = walk(function->getBody());
    return walked_[function] = content;
  }

 private:
  Content walk(const Stmt* statement) {
    if (statement == nullptr || isa<UnaryExprOrTypeTraitExpr>(statement)) return {};
    const auto* unary = dyn_cast<UnaryOperator>(statement);
    Content content = {
        isa<ArraySubscriptExpr>(statement) || (unary != nullptr && unary->getOpcode() == UO_Deref),
        isCounted(*statement)};
    const auto include = [&](Content part) {
      content = {content.accessesElement || part.accessesElement,
                 content.isCounted || part.isCounted};
    };
    if (const auto* function = dyn_cast_or_null<FunctionDecl>(namedBy(*statement)))
      include(walk(*function));
    for (const Stmt* child : statement->children()) include(walk(child));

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
