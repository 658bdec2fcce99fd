// Finds an on-chip array's address once for a loop. The compiler cannot move that call up past the
// check of an access, which might not return, so the loop's condition makes it first.
#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>

#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/Translate/rewrites.h"

namespace bangcc {
namespace {

using namespace clang;

void hoistArrays(const Stmt* part, const ForStmt& loop, const Program& program, Edits& edits) {
  if (part == nullptr || isa<ForStmt, LambdaExpr, UnaryExprOrTypeTraitExpr>(part)) return;
  for (const Stmt* child : part->children()) hoistArrays(child, loop, program, edits);
  const auto* element = dyn_cast<ArraySubscriptExpr>(part);
  if (element == nullptr) return;
  const std::string array =
      onChipArrayBefore(loop, *element->getBase()->IgnoreParenImpCasts(), program);
  if (!array.empty())
    edits.wrap(loop.getCond()->getSourceRange(), fmt::format("(::__bangcc_keep({}), ", array), ")");
}

}  // namespace

std::string onChipArrayBefore(const Stmt& loop, const Expr& use, const Program& program) {
  const auto* name = dyn_cast<DeclRefExpr>(&use);
  if (name == nullptr || name->hasQualifier() || name->getFoundDecl() != name->getDecl() ||
      name->isNonOdrUse() != NOUR_None || !onChipSpace(*name->getDecl()) ||
      !use.getType()->isArrayType() ||
      !program.context.getSourceManager().isBeforeInTranslationUnit(name->getDecl()->getLocation(),
                                                                    loop.getBeginLoc()))
    return "";
  return fmt::format("BANGCC_AT({})", emittedName(cast<VarDecl>(*name->getDecl()), program));
}

void rewriteLoopInvariants(const Program& program, const CountedLoops& counted, Edits& edits) {
  if (!program.target.isSanitized) return;
  for (const Program::Statement& statement : program.statements) {
    const auto* loop = dyn_cast<ForStmt>(statement.node);
    if (loop != nullptr && loop->getCond() != nullptr && loop->getConditionVariable() == nullptr &&
        counted.argumentFor(*loop).empty() && statement.isOnDevice &&
        statement.function != nullptr && !statement.isInLambda &&
        !statement.function->isConstexpr())
      hoistArrays(loop->getBody(), *loop, program, edits);
  }
}

}  // namespace bangcc
