#include "bangcc/Translate/unseen_code.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>

#include "bangcc/Translate/loads.h"

namespace bangcc {
namespace {

using namespace clang;

constexpr Writes anyWrites = {true, true, true};
// Ends the search in types that point to themselves.
constexpr unsigned maxPointers = 3;

unsigned depthWithin(QualType type, unsigned pointersLeft) {
  if (type.isNull() || pointersLeft == 0) return 0;
  if (const ArrayType* array = type->getAsArrayTypeUnsafe())
    return depthWithin(array->getElementType(), pointersLeft);
  if (type->isPointerType() || type->isReferenceType()) {
    const QualType target = type->getPointeeType();
    const unsigned further = depthWithin(target, pointersLeft - 1);
    return further == 0 && (target.isConstQualified() || target->isFunctionType()) ? 0
                                                                                   : further + 1;
  }
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  // Only a lambda's own body can use what it has captured.
  if (record == nullptr || !record->hasDefinition() || record->isLambda()) return 0;
  unsigned depth = 0;
  for (const FieldDecl* field : record->fields())
    depth = std::max(depth, depthWithin(field->getType(), pointersLeft));
  for (const CXXBaseSpecifier& base : record->bases())
    depth = std::max(depth, depthWithin(base.getType(), pointersLeft));
  return depth;
}

bool givesAccess(const Expr* argument) {
  return (argument->isGLValue() && !argument->getType().isConstQualified()) ||
         pointerDepth(argument->getType()) != 0;
}

// The place may also be given as `this`.
void noteStore(const Expr& place, Writes& writes) {
  const Expr* root = rootOf(&place);
  if (const auto* member = dyn_cast<MemberExpr>(root);
      member != nullptr && !member->getMemberDecl()->getType()->isReferenceType() &&
      isa<CXXThisExpr>(member->getBase()->IgnoreParenImpCasts()))
    root = member->getBase()->IgnoreParenImpCasts();
  const auto* name = dyn_cast<DeclRefExpr>(root);
  if (isa<CXXThisExpr>(root)) {
    writes.toOwnObject = true;
  } else if (name == nullptr || name->getDecl()->getType()->isReferenceType() ||
             place.isPRValue()) {
    writes.throughPointers = true;
  }
}

void addIndirect(const Writes& callee, Writes& writes) {
  writes.throughPointers |= callee.throughPointers;
  writes.stepsBack |= callee.stepsBack;
}

}  // namespace

unsigned pointerDepth(QualType type) { return depthWithin(type, maxPointers); }

bool UnseenCode::contains(const FunctionDecl* function) const {
  return function == nullptr || !seen_.contains(function->getDefinition());
}

Writes UnseenCode::writesOf(const FunctionDecl* function) {
  if (function == nullptr) return anyWrites;
  if (const unsigned builtin = function->getBuiltinID()) {
    const Builtin::Context& builtins = function->getASTContext().BuiltinInfo;
    return {.throughPointers = !builtins.isConst(builtin) && !builtins.isPure(builtin) &&
                               !builtins.hasReferenceArgsOrResult(builtin)};
  }
  if (function->isTrivial()) return {.toOwnObject = function->isOverloadedOperator()};
  const FunctionDecl* definition = function->getDefinition();
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  if (definition == nullptr || (method != nullptr && method->isVirtual())) return anyWrites;
  if (!contains(definition)) {
    callbacks_.insert(definition);
    return {};
  }
  // A recursive call finds the worst.
  if (const auto [entry, isNew] = known_.try_emplace(definition, anyWrites); !isNew)
    return entry->second;
  Writes writes;
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(definition)) {
    for (const CXXCtorInitializer* initialiser : constructor->inits())
      walk(initialiser->getInit(), writes);
  }
  walk(definition->getBody(), writes);
  return known_[definition] = writes;
}

void UnseenCode::walk(const Stmt* statement, Writes& writes) {
  if (statement == nullptr) return;
  if (const auto* binary = dyn_cast<BinaryOperator>(statement)) {
    if (binary->isAssignmentOp()) noteStore(*binary->getLHS(), writes);
    writes.stepsBack |= binary->getType()->isPointerType() &&
                        (binary->getOpcode() == BO_Sub || binary->getOpcode() == BO_SubAssign);
  } else if (const auto* step = dyn_cast<UnaryOperator>(statement)) {
    if (step->isIncrementDecrementOp()) noteStore(*step->getSubExpr(), writes);
    writes.stepsBack |= step->isDecrementOp() && step->getType()->isPointerType();
  } else if (const auto* call = dyn_cast<CallExpr>(statement)) {
    walkCall(*call, writes);
  } else if (const auto* construction = dyn_cast<CXXConstructExpr>(statement)) {
    addIndirect(writesOf(construction->getConstructor()), writes);
  } else if (isa<CXXNewExpr, AtomicExpr, AsmStmt>(statement)) {
    writes.throughPointers = true;
  }
  for (const Stmt* child : statement->children()) walk(child, writes);
}

void UnseenCode::walkCall(const CallExpr& call, Writes& writes) {
  const FunctionDecl* callee = call.getDirectCallee();
  const Writes inCallee = writesOf(callee);
  const Expr* object = nullptr;
  if (const auto* method = dyn_cast<CXXMemberCallExpr>(&call)) {
    object = method->getImplicitObjectArgument();
  } else if (isa<CXXOperatorCallExpr>(call) && isa_and_nonnull<CXXMethodDecl>(callee)) {
    object = call.getArg(0);
  }
  if (object != nullptr && inCallee.toOwnObject) noteStore(*object, writes);
  if (object != nullptr || llvm::any_of(call.arguments(), givesAccess))
    addIndirect(inCallee, writes);
}

}  // namespace bangcc
