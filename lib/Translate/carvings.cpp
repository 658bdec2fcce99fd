// Tells the runtime which pointer variables carve a buffer into parts.
#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include "bangcc/Frontend/intrinsics.h"
#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/Translate/output.h"
#include "bangcc/Translate/rewrites.h"

namespace bangcc {
namespace {

using namespace clang;

// The variable or member that a pointer is an offset from, or null.
const ValueDecl* baseOf(const Expr* pointer) {
  pointer = pointer->IgnoreParenCasts();
  if (const auto* sum = dyn_cast<BinaryOperator>(pointer); sum != nullptr && sum->isAdditiveOp())
    return baseOf(sum->getLHS()->getType()->isPointerType() ? sum->getLHS() : sum->getRHS());
  if (const auto* address = dyn_cast<UnaryOperator>(pointer);
      address != nullptr && address->getOpcode() == UO_AddrOf) {
    const auto* element = dyn_cast<ArraySubscriptExpr>(address->getSubExpr()->IgnoreParens());
    return element != nullptr ? baseOf(element->getBase()) : nullptr;
  }
  return pointer->getType()->isPointerType() || pointer->getType()->isArrayType()
             ? namedBy(*pointer)
             : nullptr;
}

// Whether it is such a pointer in every instantiation.
bool isSurelyObjectPointer(const ValueDecl& target) {
  const QualType type = target.getType().getNonReferenceType().IgnoreParens();
  return isa<PointerType, AutoType>(type) && type->isPointerType() &&
         !type->isFunctionPointerType();
}

class CarvingSearch {
 public:
  CarvingSearch(const Program& program, const FunctionDecl& function, Edits& edits)
      : edits_(edits) {
    // A kernel's parameters are in GDRAM, and a small scalar function is not worth a call.
    takesBuffers_ = !isKernel(function) &&
                    llvm::any_of(program.calls.nodeOf(function).statements, [](const auto& each) {
      return isa<CallExpr>(each.node) && intrinsicCalledBy(*cast<CallExpr>(each.node)) != nullptr;
    });
  }

  // A pointer that is set in a loop walks through a part.
  void visit(const Stmt* statement) {
    if (statement == nullptr || isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(statement)) return;
    if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
      for (const Decl* declaration : declarations->decls()) {
        const auto* variable = dyn_cast<VarDecl>(declaration);
        if (variable != nullptr && variable->hasLocalStorage() && variable->hasInit() &&
            !variable->isConstexpr() && variable->getInitStyle() == VarDecl::CInit &&
            !variable->getType()->isReferenceType())
          add(*variable, *variable->getInit());
      }
    } else if (const auto* store = dyn_cast<BinaryOperator>(statement);
               store != nullptr && store->getOpcode() == BO_Assign) {
      if (const ValueDecl* target = namedBy(*store->getLHS()->IgnoreParens()))
        add(*target, *store->getRHS());
    } else if (!isa<Expr>(statement)) {
      for (const Stmt* child : statement->children()) visit(child);
    }
  }

 private:
  void add(const ValueDecl& target, const Expr& value) {
    const ValueDecl* base = isSurelyObjectPointer(target) ? baseOf(&value) : nullptr;
    if (base == nullptr || base == &target ||
        !(onChipSpace(*base) || carved_.contains(base) ||
          (takesBuffers_ && isa<ParmVarDecl>(base))))
      return;
    carved_.insert(&target);
    edits_.wrap(value.getSourceRange(), "::__bangcc_carve(", ", " + quote(target.getName()) + ")");
  }

  Edits& edits_;
  bool takesBuffers_;
  llvm::DenseSet<const ValueDecl*> carved_;
};

}  // namespace

void rewriteCarvings(const Program& program, Edits& edits) {
  if (!program.target.isSanitized) return;
  for (const FunctionDecl* function : program.deviceFunctions) {
    if (!function->isTemplated() && isUserCode(*function) && !function->isConstexpr() &&
        !function->isImplicit() && !function->isDefaulted())
      CarvingSearch(program, *function, edits).visit(function->getBody());
  }
}

}  // namespace bangcc
