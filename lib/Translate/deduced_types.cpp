// decltype(auto) takes the declared type of a name, but makes a reference of the expression that an
// edit puts in the name's place.
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>

#include "bangcc/Translate/rewrites.h"

namespace bangcc {
namespace {

using namespace clang;

AutoTypeLoc decltypeAutoOf(const DeclaratorDecl& declaration) {
  if (declaration.getTypeSourceInfo() == nullptr) return {};
  const AutoTypeLoc written =
      declaration.getTypeSourceInfo()->getTypeLoc().getContainedAutoTypeLoc();
  return written && written.isDecltypeAuto() ? written : AutoTypeLoc();
}

bool isEditedName(const Expr* value, const Edits& edits) {
  if (value == nullptr) return false;
  value = value->IgnoreImplicit();
  if (const auto* copy = dyn_cast<CXXConstructExpr>(value);
      copy != nullptr && copy->getNumArgs() == 1)
    value = copy->getArg(0)->IgnoreImplicit();
  return isa<DeclRefExpr, MemberExpr>(value) && edits.touches(value->getSourceRange());
}

// Instantiations that disagree make an error.
void spellOut(const DeclaratorDecl& declaration, QualType deduced, Edits& edits) {
  if (const AutoTypeLoc written = decltypeAutoOf(declaration);
      written && !deduced->isDependentType()) {
    edits.replace({written.getNameLoc(), written.getRParenLoc()},
                  deduced->isReferenceType()   ? "decltype(auto)"
                  : deduced.isConstQualified() ? "const auto"
                                               : "auto");
  }
}

}  // namespace

void rewriteDeducedTypes(const Program& program, Edits& edits) {
  for (const VarDecl* variable : program.variables) {
    if (decltypeAutoOf(*variable) && isEditedName(variable->getInit(), edits))
      spellOut(*variable, variable->getType(), edits);
  }
  for (const FunctionDecl* function : program.deviceFunctions) {
    if (!isUserCode(*function) || function->isTemplated() || !decltypeAutoOf(*function)) continue;
    const bool isEdited =
        llvm::any_of(program.calls.nodeOf(*function).statements, [&](const auto& statement) {
      const auto* exit = dyn_cast<ReturnStmt>(statement.node);
      return exit != nullptr && isEditedName(exit->getRetValue(), edits);
    });
    if (!isEdited) continue;
    const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
    for (const FunctionDecl* declaration : (pattern != nullptr ? pattern : function)->redecls())
      spellOut(*declaration, function->getReturnType(), edits);
  }
}

}  // namespace bangcc
