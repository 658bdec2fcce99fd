#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

#include "bangcc/Frontend/diagnostics.h"
#include "bangcc/Frontend/intrinsics.h"
#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/Frontend/rules.h"
#include "bangcc/Frontend/unimplemented.h"

namespace bangcc {
namespace {

using namespace clang;

bool runsOnlyOnDevice(const ValueDecl& callee) {
  // The vendor ends the names that are for both sides with two underscores.
  if (const VarDecl* intrinsic = intrinsicNamedBy(callee))
    return !intrinsic->getName().ends_with("__");
  const auto* function = dyn_cast<FunctionDecl>(&callee);
  return function != nullptr && isDeviceOnlyFunction(*function);
}

bool usesHeap(const Stmt& statement) {
  return llvm::any_of(calleesOf(statement), [](const FunctionDecl* callee) {
    return callee->isReplaceableGlobalAllocationFunction() ||
           (callee->isExternC() &&
            llvm::is_contained({"malloc", "calloc", "realloc", "__builtin_operator_new"},
                               callee->getName()));
  });
}

// Public kernels call inline functions, methods and templates that have no qualifier.
bool isHostFunction(const FunctionDecl& function) {
  const FunctionDecl* definition = function.getDefinition();
  return isUserCode(*function.getFirstDecl()) && !function.isImplicit() &&
         function.getBuiltinID() == 0 && !isUnimplemented(function) && !function.isPureVirtual() &&
         isSurelyHost(definition != nullptr ? *definition : function);
}

// A constant goes with the code.
bool isHostVariable(const VarDecl& variable) {
  return variable.isFileVarDecl() && isUserCode(variable) && !onChipSpace(variable) &&
         !isGdramVariable(variable) &&
         !variable.getType().getNonReferenceType().isConstant(variable.getASTContext()) &&
         !variable.isConstexpr() &&
         !variable.getASTContext().getBaseElementType(variable.getType()).isConstQualified();
}

}  // namespace

std::optional<std::string> whyOnlyForHost(const Stmt& statement, const CallGraph& calls) {
  if (usesHeap(statement)) return "the device has no heap; use an array, or a buffer from the host";
  const ValueDecl* named = namedBy(statement);
  if (named == nullptr || intrinsicNamedBy(*named) != nullptr) return std::nullopt;
  const auto* name = dyn_cast<DeclRefExpr>(&statement);
  if (const auto* variable = dyn_cast<VarDecl>(named);
      variable != nullptr && isHostVariable(*variable) &&
      (name == nullptr || name->isNonOdrUse() == NOUR_None)) {
    return fmt::format(
        "'{}' is a host variable; pass it to the kernel, or declare it const or __mlu_device__",
        named->getNameAsString());
  }
  const auto* function = dyn_cast<FunctionDecl>(named);
  if (function == nullptr) return std::nullopt;
  if (isHostFunction(*function))
    return fmt::format("'{}' is a host function; declare it __mlu_func__ or __mlu_device__",
                       named->getNameAsString());
  if (function->isInStdNamespace() ||
      (isa<CXXMethodDecl>(function) &&
       cast<CXXMethodDecl>(function)->getParent()->isInStdNamespace())) {
    if (calls.reaches(*function, usesHeap))
      return fmt::format("'{}' allocates memory, and the device has no heap",
                         named->getQualifiedNameAsString());
  }
  return std::nullopt;
}

void checkHostCode(const Program& program) {
  DiagnosticsEngine& diagnostics = program.context.getDiagnostics();
  for (const Program::Statement& statement : program.statements) {
    const bool isOutsideFunctions = statement.function == nullptr;
    if (isOutsideFunctions ? statement.isOnDevice || statement.isInMemberInitialiser
                           : !isSurelyHost(*statement.function))
      continue;

    const auto* use = dyn_cast<DeclRefExpr>(statement.node);
    if (use == nullptr || use->isNonOdrUse() != NOUR_None) continue;
    const std::string name = use->getDecl()->getNameAsString();
    if (const std::optional<Space> space = onChipSpace(*use->getDecl())) {
      reportError(diagnostics, use->getLocation(),
                  fmt::format("'{}' is in {}, which only device code can use [bang-wrong-space]",
                              name, nameOf(*space)));
    } else if (!isOutsideFunctions && runsOnlyOnDevice(*use->getDecl())) {
      reportUnsupported(diagnostics, use->getLocation(),
                        fmt::format("'{}' runs on the device, but '{}' is a host function", name,
                                    statement.function->getNameAsString()));
    }
  }
}

}  // namespace bangcc
