#include "bangcc/Frontend/intrinsics.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <fmt/core.h>
#include <llvm/Support/Regex.h>

#include "bangcc/Frontend/call_graph.h"
#include "bangcc/Frontend/float16.h"

namespace bangcc {
namespace {

using namespace clang;

const NamespaceDecl* namespaceIn(const DeclContext* outer, StringRef name) {
  if (outer == nullptr) return nullptr;
  return outer->lookup(&outer->getParentASTContext().Idents.get(name)).find_first<NamespaceDecl>();
}

const NamespaceDecl* tableOf(const ASTContext& context) {
  return namespaceIn(namespaceIn(context.getTranslationUnitDecl(), "bangcc"), "table");
}

std::vector<const VarDecl*> allIntrinsics(const ASTContext& context) {
  std::vector<const VarDecl*> all;
  for (const Decl* declaration : tableOf(context)->decls())
    all.push_back(cast<VarDecl>(declaration));
  return all;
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
std::string describeCall(const char* name, const FunctionDecl& overload) {
  std::string text = fmt::format("'{}'", name);
  const TemplateArgumentList* arguments = overload.getTemplateSpecializationArgs();
  if (arguments == nullptr) return text;
  const char* separator = " on ";
  for (const TemplateArgument& argument : arguments->asArray()) {
    if (argument.getKind() != TemplateArgument::Type || argument.getAsType()->isVoidType())
      continue;
    text +=
        std::exchange(separator, ", ") + spellingOf(argument.getAsType(), overload.getASTContext());
  }
  return text;
}

// Names that differ in a part, and how the second then differs in what it does.
struct Substitute {
  const char* pattern;
  const char* replacement;
  const char* difference;
};
constexpr Substitute substitutes[] = {
    {"^__bang_(sqrt|rsqrt|recip)$", "__bang_active_\\1hp", ", within its valid range"},
    {"^__bang_(sin|cos|sigmoid)$", "__bang_active_\\1", ", within its valid range"},
    {"^__bang_(max|min)imum_scalar$", "__bang_\\1eq_scalar", ", which differs for NaN"},
    {"^__bang_(cycle_)?(nan_)?(max|min)imum$", "__bang_\\1\\3equal", ", which differs for NaN"},
    {"^(.*)_r[nm]$", "\\1_rd", ", which takes ties away from zero"},
    {"^(.*)_async$", "\\1", ", which waits for its result"}};

// "use 'name' instead", or nothing. A candidate must have the types of the call.
std::string suggestionFor(const VarDecl& intrinsic,
                          llvm::function_ref<bool(const VarDecl&)> hasTypes) {
  const Descriptor<int> lacking = descriptorOf(intrinsic);
  const ASTContext& context = intrinsic.getASTContext();
  const auto suggest = [](const VarDecl& other, const char* difference) {
    return fmt::format("use '{}' instead{}", descriptorOf(other).name, difference);
  };
  for (const VarDecl* other : allIntrinsics(context)) {
    if (context.hasSameType(other->getType(), intrinsic.getType()) &&
        descriptorOf(*other).semantics == lacking.semantics &&
        descriptorOf(*other).isAsync == lacking.isAsync && hasTypes(*other))
      return suggest(*other, "");
  }
  for (const auto& [pattern, replacement, difference] : substitutes) {
    const VarDecl* other =
        findIntrinsic(context, llvm::Regex(pattern).sub(replacement, lacking.name));
    if (other != nullptr && hasTypes(*other)) return suggest(*other, difference);
  }
  return "";
}

}  // namespace

const VarDecl* findIntrinsic(const ASTContext& context, const std::string& name) {
  const NamespaceDecl* table = tableOf(context);
  if (table == nullptr || !name.starts_with("__")) return nullptr;
  const auto find = [&](const std::string& spelling) {
    return table->lookup(&context.Idents.get(spelling)).find_first<VarDecl>();
  };
  const VarDecl* found = find(name);
  return found != nullptr ? found : find(overloadedPrefix + name);
}

const VarDecl* intrinsicNamedBy(const ValueDecl& declaration) {
  const auto* scope = dyn_cast<NamespaceDecl>(declaration.getDeclContext());
  if (scope == nullptr || declaration.getIdentifier() == nullptr ||
      !(scope->getName().starts_with(overloadedPrefix) ||
        scope->getQualifiedNameAsString() == "bangcc::table"))
    return nullptr;
  return findIntrinsic(declaration.getASTContext(), declaration.getName().str());
}

const VarDecl* intrinsicCalledBy(const CallExpr& call) {
  if (call.getDirectCallee() == nullptr) return nullptr;
  const ValueDecl* named = isa<CXXOperatorCallExpr>(call)
                               ? namedBy(*call.getArg(0)->IgnoreParenImpCasts())
                               : call.getDirectCallee();
  return named != nullptr ? intrinsicNamedBy(*named) : nullptr;
}

Descriptor<int> descriptorOf(const VarDecl& intrinsic) {
  const APValue& descriptor = intrinsic.evaluateValue()->getStructField(0);
  const APValue& types = descriptor.getStructField(3);
  const auto member = [](const APValue& object, unsigned index) {
    return static_cast<unsigned>(object.getStructField(index).getInt().getExtValue());
  };
  StringRef name = intrinsic.getName();
  name.consume_front(overloadedPrefix);
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the end of a terminated string
  return {name.data(),
          member(descriptor, 1) != 0,
          static_cast<int>(member(descriptor, 2)),
          {member(types, 0), member(types, 1), member(types, 2)}};
}

const CXXDefaultArgExpr* defaultedSiteOf(const CallExpr& call) {
  if (call.getNumArgs() == 0) return nullptr;
  return dyn_cast<CXXDefaultArgExpr>(call.getArg(call.getNumArgs() - 1)->IgnoreImplicit());
}

std::optional<Unavailability> whyUnavailable(const CallExpr& call, const Chip& chip) {
  const FunctionDecl& overload = *call.getDirectCallee();
  const Descriptor<int> descriptor = descriptorOf(*intrinsicCalledBy(call));
  std::vector<Need> needs;
  findNeeds(overload.getBody(), needs);

  const auto hasTypesOn = [&](const Descriptor<int>& each, const Chip& candidate) {
    return llvm::all_of(
        needs, [&](Need need) { return (each.types.on(candidate.arch) & only(need.type)) != 0; });
  };
  const auto hasTypes = [&](const Chip& candidate) { return hasTypesOn(descriptor, candidate); };
  const auto hasCall = [&](const Chip& candidate) {
    return hasTypes(candidate) &&
           llvm::all_of(needs, [&](Need need) { return candidate.arch >= need.firstArch; });
  };
  if (hasCall(chip)) return std::nullopt;
  const std::string what =
      describeCall(descriptor.name, overload) + (hasTypes(chip) ? " with these arguments" : "");
  // Another name cannot help with an overload that the chip lacks.
  const bool hasOverload =
      llvm::all_of(needs, [&](Need need) { return chip.arch >= need.firstArch; });
  const std::string suggestion =
      !hasOverload ? "" : suggestionFor(*intrinsicCalledBy(call), [&](const VarDecl& other) {
    return hasTypesOn(descriptorOf(other), chip);
  });
  for (const Chip& later : chips) {
    if (later.arch > chip.arch && hasCall(later)) {
      return Unavailability{
          fmt::format("{} is not available on {}; it needs --bang-mlu-arch={} or later", what,
                      chip.name(), later.name()),
          true, suggestion};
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

std::string declareUsedIntrinsics(const ASTContext& context) {
  std::string text;
  for (const VarDecl* intrinsic : allIntrinsics(context)) {
    if (!intrinsic->isReferenced()) continue;
    const Descriptor<int> descriptor = descriptorOf(*intrinsic);
    text += fmt::format("BANGCC_DECLARE({}, \"{}\", {}, {}, {})\n", intrinsic->getName().str(),
                        descriptor.name, descriptor.isAsync, descriptor.semantics,
                        spellingOf(intrinsic->getType().getUnqualifiedType(), context));
  }
  return text;
}

}  // namespace bangcc
