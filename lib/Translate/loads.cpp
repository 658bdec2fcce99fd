#include "bangcc/Translate/loads.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>

#include "bangcc/Frontend/qualifiers.h"

namespace bangcc {
namespace {

using namespace clang;

// The variable's name that a place is part of, or else the outermost expression that hides it.
const Expr* rootOf(const Expr* place) {
  while (true) {
    place = place->IgnoreParenImpCasts();
    const auto* member = dyn_cast<MemberExpr>(place);
    const auto* element = dyn_cast<ArraySubscriptExpr>(place);
    if (member != nullptr && !member->isArrow() && isa<FieldDecl>(member->getMemberDecl()) &&
        !member->getMemberDecl()->getType()->isReferenceType()) {
      place = member->getBase();
    } else if (element != nullptr &&
               element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType()) {
      place = element->getBase();
    } else {
      return place;
    }
  }
}

}  // namespace

bool mayBeDeviceMemory(const Expr& place) {
  if (!place.isLValue() || place.getObjectKind() != OK_Ordinary ||
      place.isInstantiationDependent() || isa<OpaqueValueExpr, CXXDefaultArgExpr>(place))
    return false;
  const Expr* root = rootOf(&place);
  if (const auto* choice = dyn_cast<ConditionalOperator>(root))
    return mayBeDeviceMemory(*choice->getTrueExpr()) || mayBeDeviceMemory(*choice->getFalseExpr());
  // An assignment has been checked already.
  if (const auto* binary = dyn_cast<BinaryOperator>(root))
    return binary->isCommaOp() ? mayBeDeviceMemory(*binary->getRHS()) : !binary->isAssignmentOp();
  if (const auto* unary = dyn_cast<UnaryOperator>(root)) return unary->getOpcode() == UO_Deref;
  const auto* variable = dyn_cast_or_null<VarDecl>(namedBy(*root));
  if (variable == nullptr) return root->isLValue() && !isa<StringLiteral, PredefinedExpr>(root);
  const auto* name = dyn_cast<DeclRefExpr>(root);
  return (name == nullptr || name->isNonOdrUse() == NOUR_None) &&
         (variable->getType()->isReferenceType() || onChipSpace(*variable) ||
          isGdramVariable(*variable));
}

const Expr* placeLoadedBy(const Stmt& node) {
  const Expr* place = nullptr;
  if (const auto* load = dyn_cast<ImplicitCastExpr>(&node);
      load != nullptr && load->getCastKind() == CK_LValueToRValue) {
    place = load->getSubExpr();
  } else if (const auto* copy = dyn_cast<CXXConstructExpr>(&node);
             copy != nullptr && copy->getNumArgs() == 1 && copy->getConstructor()->isTrivial()) {
    place = copy->getArg(0);
  }
  return place != nullptr && mayBeDeviceMemory(*place) ? place : nullptr;
}

ValueOrigins::ValueOrigins(const Program& program) : program_(program) {
  for (const VarDecl* variable : program.variables) {
    if (variable->hasLocalStorage() && variable->hasInit())
      values_[variable].push_back(variable->getInit());
  }
  for (const Program::Statement& statement : program.statements) {
    if (const auto* store = dyn_cast<BinaryOperator>(statement.node);
        store != nullptr && store->isAssignmentOp() && !mayBeDeviceMemory(*store->getLHS())) {
      if (const ValueDecl* variable = namedBy(*rootOf(store->getLHS())))
        values_[variable].push_back(store->getRHS());
    } else if (const auto* exit = dyn_cast<ReturnStmt>(statement.node);
               exit != nullptr && statement.function != nullptr && !statement.isInLambda) {
      values_[statement.function->getCanonicalDecl()].push_back(exit->getRetValue());
    }
  }
}

std::set<unsigned> ValueOrigins::linesLoadedFor(const Expr* value) const {
  const SourceManager& sources = program_.context.getSourceManager();
  std::set<unsigned> lines;
  llvm::SetVector<const Stmt*> parts;
  parts.insert(value);
  // The list grows on the way.
  for (std::size_t next = 0; next < parts.size();) {
    const Stmt* part = parts[next++];
    if (part == nullptr || isa<UnaryExprOrTypeTraitExpr, LambdaExpr>(part)) continue;
    if (const auto* place = dyn_cast<Expr>(part);
        place != nullptr && !place->getType()->isArrayType() &&
        !place->getType()->isFunctionType() &&
        !isa<CallExpr, ConditionalOperator>(place->IgnoreParenImpCasts()) &&
        mayBeDeviceMemory(*place)) {
      lines.insert(sources.getPresumedLineNumber(sources.getExpansionLoc(place->getBeginLoc())));
    } else if (const auto* choice = dyn_cast<ConditionalOperator>(part)) {
      parts.insert(choice->getTrueExpr());
      parts.insert(choice->getFalseExpr());
    } else {
      if (const ValueDecl* named = namedBy(*part)) {
        for (const Expr* assigned : values_.lookup(cast<ValueDecl>(named->getCanonicalDecl())))
          parts.insert(assigned);
      }
      parts.insert(part->child_begin(), part->child_end());
    }
  }
  return lines;
}

}  // namespace bangcc
