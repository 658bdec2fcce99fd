#include "bangcc/Frontend/uses.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/SetVector.h>

namespace bangcc {
namespace {

using namespace clang;

class UseSearch {
 public:
  explicit UseSearch(llvm::function_ref<bool(const NamedDecl&)> isWanted) : isWanted_(isWanted) {}

  std::vector<const NamedDecl*> from(ArrayRef<const NamedDecl*> roots) {
    for (const NamedDecl* root : roots) reach(root);
    // The list grows on the way.
    std::size_t walked = 0;
    while (walked < reached_.size()) walk(*reached_[walked++]);
    return {reached_.begin(), reached_.end()};
  }

 private:
  void reach(const NamedDecl* declaration) {
    if (const auto* function = dyn_cast_or_null<FunctionDecl>(declaration))
      declaration = function->getDefinition();
    if (const auto* variable = dyn_cast_or_null<VarDecl>(declaration);
        declaration == nullptr || (variable != nullptr && !variable->isFileVarDecl()))
      return;
    if (isUserCode(*declaration) && isWanted_(*declaration)) reached_.insert(declaration);
  }

  void reach(QualType type) {
    while (!type.isNull() && types_.insert(type.getTypePtr()).second) {
      if (const auto* alias = type->getAs<TypedefType>()) reach(alias->getDecl());
      if (const RecordDecl* record = type->getAsRecordDecl()) {
        for (const FieldDecl* field : record->fields()) reach(field);
      }
      if (const CXXRecordDecl* record = type->getAsCXXRecordDecl();
          record != nullptr && record->hasDefinition()) {
        for (const CXXBaseSpecifier& base : record->bases()) reach(base.getType());
      }
      type = type->isArrayType() ? type->getAsArrayTypeUnsafe()->getElementType()
                                 : type->getPointeeType();
    }
  }

  void walk(const Stmt* statement) {
    if (statement == nullptr) return;
    reach(namedBy(*statement));
    if (const auto* value = dyn_cast<Expr>(statement)) reach(value->getType());
    if (const auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(statement))
      reach(size->getTypeOfArgument());
    for (const FunctionDecl* callee : calleesOf(*statement)) reach(callee);
    for (const Stmt* part : partsOf(*statement)) walk(part);
  }

  void walk(const NamedDecl& declaration) {
    if (const auto* function = dyn_cast<FunctionDecl>(&declaration)) {
      for (const Stmt* code : codeOf(*function)) walk(code);
    }
    if (const auto* field = dyn_cast<FieldDecl>(&declaration)) reach(field->getType());
    if (const auto* variable = dyn_cast<VarDecl>(&declaration)) walk(variable->getInit());
    if (const auto* constant = dyn_cast<EnumConstantDecl>(&declaration))
      walk(constant->getInitExpr());
  }

  llvm::function_ref<bool(const NamedDecl&)> isWanted_;
  llvm::SetVector<const NamedDecl*> reached_;
  llvm::DenseSet<const Type*> types_;
};

}  // namespace

std::vector<const NamedDecl*> usedBy(ArrayRef<const NamedDecl*> roots,
                                     llvm::function_ref<bool(const NamedDecl&)> isWanted) {
  return UseSearch(isWanted).from(roots);
}

}  // namespace bangcc
