#include "bangcc/Frontend/qualifiers.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>

#include <array>

#include "bangcc/Frontend/diagnostics.h"

namespace bangcc {
namespace {

using namespace clang;

constexpr const char* kernelMark = "bangcc_kernel";
constexpr const char* deviceMark = "bangcc_device";
constexpr const char* inlineMark = "bangcc_inline";
constexpr const char* hostMark = "bangcc_host";
constexpr const char* staticMark = "bangcc_implicitly_static";
// In the order of Space.
constexpr std::array spaceMarks = {"bangcc_nram", "bangcc_wram", "bangcc_sram", "bangcc_ldram"};

bool hasMark(const Decl& declaration, StringRef mark) {
  return llvm::any_of(
      declaration.specific_attrs<AnnotateAttr>(),
      [&](const AnnotateAttr* attribute) { return attribute->getAnnotation() == mark; });
}

// A later declaration inherits the marks of all earlier ones.
bool functionHasMark(const FunctionDecl& function, StringRef mark) {
  return hasMark(*function.getMostRecentDecl(), mark);
}

void addMark(Decl& declaration, StringRef mark, SourceRange where) {
  declaration.addAttr(AnnotateAttr::Create(declaration.getASTContext(), mark, nullptr, 0, where));
}

// It outlives its function, can be jumped past and is never captured, like a static.
void makeStatic(VarDecl& variable, SourceRange where) {
  if (!variable.hasLocalStorage()) return;
  variable.setStorageClass(SC_Static);
  addMark(variable, staticMark, where);
}

// Returns whether the declaration is a variable that lives in the space.
bool placeOnChip(Sema& sema, Decl& declaration, SourceRange where) {
  // On what only refers to memory, the qualifier is a remark about the target.
  const auto* value = dyn_cast<ValueDecl>(&declaration);
  const bool isRemark =
      isa<ParmVarDecl, FunctionDecl>(declaration) ||
      (value != nullptr && (value->getType()->isReferenceType() ||
                            (isa<FieldDecl>(value) && value->getType()->isPointerType())));
  if (isRemark) return false;

  auto* variable = dyn_cast<VarDecl>(&declaration);
  if (variable == nullptr || variable->isStaticDataMember() || variable->isLocalExternDecl() ||
      variable->getDescribedVarTemplate() != nullptr) {
    reportUnsupported(sema.getDiagnostics(), where.getBegin(),
                      "a memory qualifier belongs on a plain variable at file or function scope");
    return false;
  }
  makeStatic(*variable, where);
  return true;
}

// Lets <<<>>> call it. CUDA's own attribute is spelled with names that programs define as macros.
bool makeKernel(Sema& sema, Decl& declaration, SourceRange where) {
  const auto* function = dyn_cast<FunctionDecl>(&declaration);
  const auto* method = dyn_cast<CXXMethodDecl>(&declaration);
  if (function == nullptr || (method != nullptr && method->isInstance()) ||
      !(function->getReturnType()->isVoidType() || function->getReturnType()->isDependentType() ||
        function->getReturnType()->isUndeducedType())) {
    reportError(sema.getDiagnostics(), declaration.getLocation(),
                "a kernel must be a function that returns void, and has no 'this'");
    return false;
  }
  declaration.addAttr(CUDAGlobalAttr::Create(sema.getASTContext(), where));
  return true;
}

// On a local pointer or reference, __mlu_device__ is a remark about the target.
bool isLocalInGdram(const VarDecl& variable) {
  return variable.isLocalVarDecl() && !variable.isLocalExternDecl() &&
         !variable.getType()->isPointerType() && !variable.getType()->isReferenceType();
}

class Qualifier final : public ParsedAttrInfo {
 public:
  Qualifier() {
    static constexpr auto gnu = AttributeCommonInfo::AS_GNU;
    static constexpr std::array<Spelling, 8> spellings = {{{gnu, kernelMark},
                                                           {gnu, deviceMark},
                                                           {gnu, inlineMark},
                                                           {gnu, hostMark},
                                                           {gnu, spaceMarks[0]},
                                                           {gnu, spaceMarks[1]},
                                                           {gnu, spaceMarks[2]},
                                                           {gnu, spaceMarks[3]}}};
    Spellings = spellings;
  }

  AttrHandling handleDeclAttribute(Sema& sema, Decl* declaration,
                                   const ParsedAttr& attribute) const override {
    const StringRef mark = attribute.getAttrName()->getName();
    const bool isSpace = llvm::is_contained(spaceMarks, mark);
    if (isSpace && !placeOnChip(sema, *declaration, attribute.getRange()))
      return AttributeNotApplied;
    if ((isSpace || mark == kernelMark) &&
        sema.getSourceManager().isInSystemHeader(declaration->getLocation())) {
      reportUnsupported(sema.getDiagnostics(), declaration->getLocation(),
                        "kernels and on-chip variables in a system header are not translated; "
                        "name its folder with -I instead of -isystem");
    }
    if (auto* variable = dyn_cast<VarDecl>(declaration);
        variable != nullptr && mark == deviceMark && isLocalInGdram(*variable))
      makeStatic(*variable, attribute.getRange());
    if (mark == kernelMark && !makeKernel(sema, *declaration, attribute.getRange()))
      return AttributeNotApplied;
    addMark(*declaration, mark, attribute.getRange());
    return AttributeApplied;
  }
};

// An explicit instantiation finds its kernel by the kind of its attributes, and never applies them.
class KernelTarget final : public ParsedAttrInfo {
 public:
  KernelTarget() {
    static constexpr Spelling spelling = {AttributeCommonInfo::AS_GNU, "bangcc_kernel_target"};
    Spellings = spelling;
    AttrKind = AttributeCommonInfo::AT_CUDAGlobal;
  }

  bool diagAppertainsToDecl(Sema& /*sema*/, const ParsedAttr& /*attribute*/,
                            const Decl* /*declaration*/) const override {
    return false;
  }
};

}  // namespace

void registerQualifiers() {
  static const ParsedAttrInfoRegistry::Add<Qualifier> registration("bangcc", "BANG C qualifiers");
  static const ParsedAttrInfoRegistry::Add<KernelTarget> target("bangcc-target", "kernels");
}

bool isKernel(const FunctionDecl& function) { return functionHasMark(function, kernelMark); }

bool hasDeviceQualifier(const FunctionDecl& function) {
  return isKernel(function) || functionHasMark(function, deviceMark);
}

bool isDeviceOnlyFunction(const FunctionDecl& function) {
  return functionHasMark(function, deviceMark) && !functionHasMark(function, hostMark) &&
         !isKernel(function);
}

bool isSurelyHost(const FunctionDecl& function) {
  return !hasDeviceQualifier(function) && !function.isInlined() && !function.isTemplated() &&
         !function.isTemplateInstantiation();
}

bool isForcedInline(const FunctionDecl& function) { return functionHasMark(function, inlineMark); }

std::optional<Space> onChipSpace(const Decl& variable) {
  for (std::size_t index = 0; index < spaceMarks.size(); ++index) {
    if (hasMark(variable, spaceMarks[index])) return static_cast<Space>(index);
  }
  return std::nullopt;
}

bool isBuiltinVariable(const Decl& variable) {
  const auto* label = variable.getAttr<AsmLabelAttr>();
  return label != nullptr && label->getLabel().starts_with("bangcc");
}

bool isGdramVariable(const VarDecl& variable) {
  return (variable.isFileVarDecl() || isLocalInGdram(variable)) && !variable.isStaticDataMember() &&
         hasMark(variable, deviceMark) && !onChipSpace(variable);
}

bool isImplicitlyStatic(const VarDecl& variable) { return hasMark(variable, staticMark); }

}  // namespace bangcc
