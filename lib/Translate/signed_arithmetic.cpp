// The sums and products of sanitized code that may overflow.
#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <fmt/core.h>
#include <llvm/ADT/MapVector.h>

#include "bangcc/Translate/loads.h"
#include "bangcc/Translate/rewrites.h"

namespace bangcc {
namespace {

using namespace clang;

// Each check nests a call, and the compiler's depth is limited.
constexpr unsigned maxChain = 32;

BinaryOperatorKind operationOf(const BinaryOperator& binary) {
  return binary.isCompoundAssignmentOp()
             ? BinaryOperator::getOpForCompoundAssignment(binary.getOpcode())
             : binary.getOpcode();
}

bool isInLongChain(const Expr* value, unsigned length = 0) {
  const auto* binary = dyn_cast<BinaryOperator>(value->IgnoreParenImpCasts());
  return binary != nullptr && (length == maxChain || isInLongChain(binary->getLHS(), length + 1) ||
                               isInLongChain(binary->getRHS(), length + 1));
}

// The type that it is checked in, or null.
const char* checkedTypeOf(const BinaryOperator& binary, const Program::Statement& statement,
                          const ASTContext& context) {
  const QualType type = binary.getType().getCanonicalType();
  const char* name = type == context.IntTy        ? "int"
                     : type == context.LongTy     ? "long"
                     : type == context.LongLongTy ? "long long"
                                                  : nullptr;
  if (name == nullptr || !statement.isOnDevice || statement.function == nullptr ||
      binary.getRHS()->getType().getCanonicalType() != type || isInLongChain(&binary))
    return nullptr;
  if (!binary.isCompoundAssignmentOp()) return binary.isEvaluatable(context) ? nullptr : name;
  const Expr* target = binary.getLHS()->IgnoreParens();
  return isa<DeclRefExpr>(target) && target->getObjectKind() == OK_Ordinary &&
                 !mayBeDeviceMemory(*target) && !statement.function->isConstexpr()
             ? name
             : nullptr;
}

}  // namespace

void rewriteSignedArithmetic(const Program& program, const CountedLoops& counted, Edits& edits) {
  if (!program.target.isSanitized || program.context.getLangOpts().isSignedOverflowDefined())
    return;
  // One text serves all instantiations, so they must agree.
  llvm::MapVector<SourceLocation, std::pair<const BinaryOperator*, const char*>> operators;
  for (const Program::Statement& statement : program.statements) {
    const auto* value = dyn_cast<Expr>(statement.node);
    if (value == nullptr || value->isInstantiationDependent()) continue;
    if (const auto* overloaded = dyn_cast<CXXOperatorCallExpr>(value))
      operators[overloaded->getOperatorLoc()] = {};
    const auto* binary = dyn_cast<BinaryOperator>(value);
    if (binary == nullptr || !llvm::is_contained({BO_Add, BO_Sub, BO_Mul}, operationOf(*binary)))
      continue;
    const char* type = checkedTypeOf(*binary, statement, program.context);
    auto& known = operators.insert({binary->getOperatorLoc(), {binary, type}}).first->second;
    if (known.second != type) known.second = nullptr;
  }
  for (const auto& [place, checked] : operators) {
    const auto [binary, type] = checked;
    if (type == nullptr) continue;
    edits.wrap(binary->getSourceRange(),
               fmt::format("::__bangcc_signed{}<'{}', {}>(",
                           binary->isCompoundAssignmentOp() ? "_update" : "",
                           BinaryOperator::getOpcodeStr(operationOf(*binary)).str(), type),
               counted.argumentFor(*binary) + ")");
    edits.replace(place, ",");
  }
}

}  // namespace bangcc
