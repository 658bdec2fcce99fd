// The old cncc exports a kernel under its plain name, and under a C++ name in which half is
// unsigned short. Hosts built by g++ link to either.
#include <clang/AST/ASTContext.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/AST/Mangle.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <gnu/lib-names.h>

#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/Translate/output.h"
#include "bangcc/Translate/rewrites.h"

namespace bangcc {
namespace {

using namespace clang;

QualType withoutHalf(const ASTContext& context, QualType type) {
  const SplitQualType parts = type.getCanonicalType().split();
  QualType plain(parts.Ty, 0);
  if (plain->isHalfType()) plain = context.UnsignedShortTy;
  if (plain->isPointerType())
    plain = context.getPointerType(withoutHalf(context, plain->getPointeeType()));
  return context.getQualifiedType(plain, parts.Quals);
}

std::string hostMangledName(const FunctionDecl& kernel) {
  ASTContext& context = kernel.getASTContext();
  std::vector<QualType> types;
  for (const QualType type : kernel.getType()->castAs<FunctionProtoType>()->param_types()) {
    types.push_back(withoutHalf(context, type));
  }
  auto* scope = const_cast<DeclContext*>(kernel.getDeclContext()->getRedeclContext());
  auto* declaration =
      FunctionDecl::Create(context, scope, {}, {}, kernel.getDeclName(),
                           context.getFunctionType(context.VoidTy, types, {}), nullptr, SC_None);
  std::vector<ParmVarDecl*> parameters;
  parameters.reserve(types.size());
  for (const QualType type : types) {
    parameters.push_back(ParmVarDecl::Create(context, declaration, {}, {}, nullptr, type, nullptr,
                                             SC_None, nullptr));
  }
  declaration->setParams(parameters);

  std::string name;
  llvm::raw_string_ostream stream(name);
  std::unique_ptr<MangleContext>(context.createMangleContext())
      ->mangleCXXName(GlobalDecl(declaration), stream);
  return name;
}

bool mentionsHalf(const FunctionDecl& kernel) {
  return llvm::any_of(kernel.parameters(), [&](const ParmVarDecl* parameter) {
    return withoutHalf(kernel.getASTContext(), parameter->getType()) !=
           parameter->getType().getCanonicalType();
  });
}

std::vector<std::string> symbolsOf(const FunctionDecl& kernel) {
  const DeclContext& scope = *kernel.getDeclContext()->getRedeclContext();
  if (!kernel.isExternallyVisible() || kernel.getTemplatedKind() != FunctionDecl::TK_NonTemplate ||
      !scope.isFileContext() || !scope.lookup(kernel.getDeclName()).isSingleResult()) {
    return {};
  }
  std::vector<std::string> symbols;
  const std::string plain = kernel.getName().str();
  if (!kernel.isExternC() && scope.isTranslationUnit() && !isInCLibrary(plain))
    symbols.push_back(plain);
  if (kernel.isExternC() || mentionsHalf(kernel)) symbols.push_back(hostMangledName(kernel));
  return symbols;
}

}  // namespace

// The maths library brings the C library along.
bool isInCLibrary(const std::string& name) {
  static void* const maths = dlopen(LIBM_SO, RTLD_LAZY);
  return dlsym(maths, name.c_str()) != nullptr;
}

std::string legacySymbols(const Program& program) {
  if (!program.target.isDeviceOnly && program.target.chip->arch >= 300) return "";
  std::string text;
  std::size_t count = 0;
  for (const FunctionDecl* kernel : program.functions) {
    if (!isKernel(*kernel) || !kernel->doesThisDeclarationHaveABody()) continue;
    const std::string name = fullName(*kernel);
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    for (unsigned index = 0; index < kernel->getNumParams(); ++index) {
      arguments.push_back(fmt::format("bangcc{}", index));
      parameters.push_back(
          fmt::format("BANGCC_PARAMETER({}, {}) {}", name, index, arguments.back()));
    }
    for (const std::string& symbol : symbolsOf(*kernel)) {
      text +=
          fmt::format("BANGCC_KERNEL_SYMBOL({}, bangccSymbol{}, {}, ({}), ({}));\n", quote(symbol),
                      count++, name, fmt::join(parameters, ", "), fmt::join(arguments, ", "));
    }
  }
  return text;
}

}  // namespace bangcc
