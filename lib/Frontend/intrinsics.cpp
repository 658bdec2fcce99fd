#include "bangcc/Frontend/intrinsics.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <fmt/core.h>

#include "bangcc/families/family.h"

namespace bangcc {
namespace {

using namespace clang;

const NamespaceDecl* namespaceIn(const DeclContext* outer, StringRef name) {
  if (outer == nullptr) return nullptr;
  return outer->lookup(&outer->getParentASTContext().Idents.get(name)).find_first<NamespaceDecl>();
}

std::vector<const VarDecl*> allIntrinsics(const ASTContext& context) {
  const NamespaceDecl* table =
      namespaceIn(namespaceIn(context.getTranslationUnitDecl(), "bangcc"), "table");
  std::vector<const VarDecl*> rows;
  for (const Decl* declaration : table->decls()) rows.push_back(cast<VarDecl>(declaration));
  return rows;
}

Row rowOf(const VarDecl& intrinsic) {
  const APValue& row = intrinsic.evaluateValue()->getStructField(0);
  const auto member = [&](unsigned index) {
    return row.getStructField(index).getInt().getExtValue();
  };
  return {intrinsic.getIdentifier()->getNameStart(), static_cast<int>(member(1)),
          static_cast<TypeSet>(member(2)), static_cast<TypeSet>(member(3)),
          static_cast<TypeSet>(member(4))};
}

struct Need {
  ElementType type;
  int firstArch;
};

// The arguments of every need<>() that an overload calls, however indirectly.
void findNeeds(const Stmt* statement, std::vector<Need>& needs) {
  if (statement == nullptr) return;
  for (const Stmt* child : statement->children()) findNeeds(child, needs);
  const auto* call = dyn_cast<CallExpr>(statement);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr || callee->isConstexpr()) return;
  if (callee->getIdentifier() == nullptr || callee->getName() != "need") {
    findNeeds(callee->getBody(), needs);
    return;
  }
  const TemplateArgumentList& arguments = *callee->getTemplateSpecializationArgs();
  needs.push_back({static_cast<ElementType>(arguments[0].getAsIntegral().getExtValue()),
                   static_cast<int>(arguments[1].getAsIntegral().getExtValue())});
}

// "'__bang_add' on half"
std::string describeCall(const VarDecl& intrinsic, const FunctionDecl& overload) {
  std::string text = fmt::format("'{}'", intrinsic.getName().str());
  const TemplateArgumentList* arguments = overload.getTemplateSpecializationArgs();
  if (arguments == nullptr) return text;
  const char* separator = " on ";
  for (const TemplateArgument& argument : arguments->asArray()) {
    if (argument.getKind() != TemplateArgument::Type) continue;
    text += std::exchange(separator, ", ") +
            argument.getAsType().getAsString(overload.getASTContext().getPrintingPolicy());
  }
  return text;
}

}  // namespace

bool isIntrinsic(const Decl& declaration) {
  const auto* scope = dyn_cast<NamespaceDecl>(declaration.getDeclContext());
  return scope != nullptr && scope->getQualifiedNameAsString() == "bangcc::table";
}

std::optional<Unavailability> whyUnavailable(const CXXOperatorCallExpr& call, const Chip& chip) {
  const auto* object = dyn_cast<DeclRefExpr>(call.getArg(0)->IgnoreParenImpCasts());
  if (object == nullptr || !isIntrinsic(*object->getDecl())) return std::nullopt;
  const auto& intrinsic = *cast<VarDecl>(object->getDecl());
  const FunctionDecl& overload = *call.getDirectCallee();
  const Row row = rowOf(intrinsic);
  std::vector<Need> needs;
  findNeeds(overload.getBody(), needs);

  const auto hasTypes = [&](const Chip& candidate) {
    return llvm::all_of(
        needs, [&](Need need) { return (row.typesOn(candidate.arch) & only(need.type)) != 0; });
  };
  const auto hasCall = [&](const Chip& candidate) {
    return hasTypes(candidate) &&
           llvm::all_of(needs, [&](Need need) { return candidate.arch >= need.firstArch; });
  };
  if (hasCall(chip)) return std::nullopt;
  const std::string what =
      describeCall(intrinsic, overload) + (hasTypes(chip) ? " with these arguments" : "");
  for (const Chip& later : chips) {
    if (later.arch > chip.arch && hasCall(later)) {
      return Unavailability{
          fmt::format("{} is not available on {}; it needs --bang-mlu-arch={} or later", what,
                      chip.name(), later.name()),
          true};
    }
  }
  return Unavailability{fmt::format("bangcc does not implement {}", what), false};
}

std::string similarIntrinsic(const ASTContext& context, const std::string& name) {
  for (const VarDecl* intrinsic : allIntrinsics(context)) {
    if (intrinsic->getName().edit_distance(name, true, 1) == 1) return intrinsic->getName().str();
  }
  return "";
}

bool usesAsyncIntrinsics(const ASTContext& context) {
  return llvm::any_of(allIntrinsics(context), [](const VarDecl* intrinsic) {
    return intrinsic->isReferenced() && intrinsic->getName().ends_with("_async");
  });
}

std::string declareUsedIntrinsics(const ASTContext& context) {
  std::string text;
  for (const VarDecl* intrinsic : allIntrinsics(context)) {
    if (!intrinsic->isReferenced()) continue;
    const QualType family = intrinsic->getType().getCanonicalType().getUnqualifiedType();
    text += fmt::format("BANGCC_INTRINSIC({}, {}, {})\n", intrinsic->getName().str(),
                        rowOf(*intrinsic).op, family.getAsString(context.getPrintingPolicy()));
  }
  return text;
}

}  // namespace bangcc
