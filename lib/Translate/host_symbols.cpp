// Hosts built by g++ spell half as unsigned short, so a function that takes one is also exported
// under that C++ name. The old cncc exports a kernel under that name and under its plain one.
#include <clang/AST/ASTContext.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/AST/Mangle.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <gnu/lib-names.h>

#include "bangcc/Frontend/float16.h"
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
  if (plain->isLValueReferenceType())
    plain = context.getLValueReferenceType(withoutHalf(context, plain->getPointeeType()));
  if (plain->isRValueReferenceType())
    plain = context.getRValueReferenceType(withoutHalf(context, plain->getPointeeType()));
  if (const ConstantArrayType* array = context.getAsConstantArrayType(plain)) {
    plain = context.getConstantArrayType(withoutHalf(context, array->getElementType()),
                                         array->getSize(), nullptr, ArraySizeModifier::Normal, 0);
  }
  return context.getCanonicalType(context.getQualifiedType(plain, parts.Quals));
}

std::string hostMangledName(const FunctionDecl& function) {
  ASTContext& context = function.getASTContext();
  std::vector<QualType> types;
  for (const QualType type : function.getType()->castAs<FunctionProtoType>()->param_types()) {
    types.push_back(withoutHalf(context, type));
  }
  auto* scope = const_cast<DeclContext*>(function.getDeclContext()->getRedeclContext());
  auto* declaration =
      FunctionDecl::Create(context, scope, {}, {}, function.getDeclName(),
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

bool mentionsHalf(const FunctionDecl& function) {
  return llvm::any_of(function.parameters(), [&](const ParmVarDecl* parameter) {
    return withoutHalf(function.getASTContext(), parameter->getType()) !=
           parameter->getType().getCanonicalType();
  });
}

// Whether an overload has the same name for the host, as one for unsigned short would.
bool hasTwin(const FunctionDecl& function, const std::string& symbol) {
  return llvm::any_of(function.getDeclContext()->getRedeclContext()->lookup(function.getDeclName()),
                      [&](const NamedDecl* found) {
    const auto* other = dyn_cast<FunctionDecl>(found);
    return other != nullptr && !declaresSameEntity(other, &function) &&
           hostMangledName(*other) == symbol;
  });
}

std::vector<std::string> symbolsOf(const FunctionDecl& function, const Target& target) {
  const DeclContext& scope = *function.getDeclContext()->getRedeclContext();
  if (!function.doesThisDeclarationHaveABody() || !function.isExternallyVisible() ||
      function.getTemplatedKind() != FunctionDecl::TK_NonTemplate || !scope.isFileContext())
    return {};
  if (!isKernel(function)) {
    if (!isSurelyHost(function) || function.isExternC() || function.isVariadic() ||
        function.getIdentifier() == nullptr || !mentionsHalf(function))
      return {};
    const std::string symbol = hostMangledName(function);
    return hasTwin(function, symbol) ? std::vector<std::string>() : std::vector{symbol};
  }

  if ((!target.isDeviceOnly && target.chip->arch >= 300) ||
      !scope.lookup(function.getDeclName()).isSingleResult())
    return {};
  std::vector<std::string> symbols;
  const std::string plain = function.getName().str();
  if (!function.isExternC() && scope.isTranslationUnit() && !isInCLibrary(plain))
    symbols.push_back(plain);
  if (function.isExternC() || mentionsHalf(function)) symbols.push_back(hostMangledName(function));
  return symbols;
}

std::string defineAlias(const FunctionDecl& function, const std::string& symbol,
                        const std::string& alias) {
  const ASTContext& context = function.getASTContext();
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (const ParmVarDecl* parameter : function.parameters()) {
    const std::string name = fmt::format("bangcc{}", parameters.size());
    parameters.push_back(
        fmt::format("BangccType<{}> {}", spellingOf(parameter->getType(), context), name));
    arguments.push_back(fmt::format("static_cast<decltype({0})&&>({0})", name));
  }
  std::string text =
      fmt::format("using {1}Result = {2};\nBANGCC_SYMBOL({0}, {1}, ({3}), {4}({5}))\n",
                  quote(symbol), alias, spellingOf(function.getReturnType(), context),
                  fmt::join(parameters, ", "), fullName(function), fmt::join(arguments, ", "));
  if (isKernel(function))
    text += fmt::format("BANGCC_KERNEL_ALIAS({}, {});\n", alias, fullName(function));
  return text;
}

}  // namespace

// The maths library brings the C library along.
bool isInCLibrary(const std::string& name) {
  static void* const maths = dlopen(LIBM_SO, RTLD_LAZY);
  // A call also binds to an obsolete function, such as advance, which dlsym does not show.
  return dlsym(maths, name.c_str()) != nullptr ||
         dlvsym(maths, name.c_str(), "GLIBC_2.2.5") != nullptr;
}

std::string hostSymbols(const Program& program) {
  std::string text;
  std::size_t count = 0;
  for (const FunctionDecl* function : program.functions) {
    for (const std::string& symbol : symbolsOf(*function, program.target))
      text += defineAlias(*function, symbol, fmt::format("bangccSymbol{}", count++));
  }
  return text;
}

}  // namespace bangcc
