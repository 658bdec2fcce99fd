#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

#include "bangcc/Frontend/diagnostics.h"
#include "bangcc/Frontend/intrinsics.h"
#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/Frontend/rules.h"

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

}  // namespace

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
