// The places where the class half cannot act as the built-in type that was parsed.
#include <clang/AST/Expr.h>
#include <fmt/core.h>

#include "bangcc/Translate/rewrites.h"

namespace bangcc {
namespace {

using namespace clang;

bool isHalf(const Expr* expression) {
  return expression->IgnoreParenImpCasts()->getType()->isHalfType();
}

// The half arm of a ?: whose other arm is some other number.
const Expr* loneHalfArm(const Stmt* statement) {
  const auto* choice = dyn_cast<ConditionalOperator>(statement);
  if (choice == nullptr || choice->isTypeDependent() ||
      isHalf(choice->getTrueExpr()) == isHalf(choice->getFalseExpr())) {
    return nullptr;
  }
  return isHalf(choice->getTrueExpr()) ? choice->getTrueExpr() : choice->getFalseExpr();
}

void rewriteVarargs(const CallExpr& call, Edits& edits) {
  QualType callee = call.getCallee()->getType();
  if (call.getDirectCallee() != nullptr) callee = call.getDirectCallee()->getType();
  if (callee->isPointerType()) callee = callee->getPointeeType();
  const auto* prototype = callee->getAs<FunctionProtoType>();
  if (prototype == nullptr || !prototype->isVariadic()) return;
  for (unsigned index = prototype->getNumParams(); index < call.getNumArgs(); ++index) {
    if (isHalf(call.getArg(index)))
      edits.wrap(call.getArg(index)->getSourceRange(), "::bangcc::vararg(", ")");
  }
}

}  // namespace

void rewriteHalf(const Program& program, Edits& edits) {
  // First, because a whole ?: can be another one's arm, or an argument.
  for (const Program::Statement& statement : program.statements) {
    if (loneHalfArm(statement.node) != nullptr)
      edits.wrap(statement.node->getSourceRange(), "::bangcc::chosen(", ")");
  }
  for (const Program::Statement& statement : program.statements) {
    if (const Expr* arm = loneHalfArm(statement.node)) {
      edits.wrap(arm->getSourceRange(), "::bangcc::arm(", ")");
    } else if (const auto* call = dyn_cast<CallExpr>(statement.node)) {
      rewriteVarargs(*call, edits);
    } else if (const auto* literal = dyn_cast<FloatingLiteral>(statement.node);
               literal != nullptr && isHalf(literal)) {
      const std::string digits =
          StringRef(edits.spelling(literal->getLocation())).drop_back().str();
      edits.replace(literal->getLocation(), fmt::format("::bangcc::halfLiteral({})", digits));
    }
  }
}

}  // namespace bangcc
