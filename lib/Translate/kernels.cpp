// Kernels and launches: see runtime/include/bangcc/rewrites.h for what they become.
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>

#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/Frontend/scalar_loops.h"
#include "bangcc/Translate/output.h"
#include "bangcc/Translate/rewrites.h"

namespace bangcc {
namespace {

using namespace clang;

// "a, b, rest...". A parameter without a name is given one.
template <class Parameters>
std::string listNames(const Parameters& parameters, const char* prefix, Edits& edits) {
  std::vector<std::string> names;
  for (const NamedDecl* parameter : parameters) {
    std::string name = parameter->getName().str();
    if (name.empty()) {
      name = fmt::format("{}{}", prefix, names.size());
      edits.insertBefore(parameter->getLocation(), " " + name + " ");
    }
    names.push_back(name + (parameter->isParameterPack() ? "..." : ""));
  }
  return fmt::to_string(fmt::join(names, ", "));
}

// A file and a line, as two arguments.
std::string placeOfScalarLoop(const FunctionDecl& kernel) {
  const Stmt* loop = findScalarLoop(kernel);
  if (loop == nullptr) return "nullptr, 0";
  const PresumedLoc place =
      kernel.getASTContext().getSourceManager().getPresumedLoc(loop->getBeginLoc());
  return fmt::format("{}, {}", quote(place.getFilename()), place.getLine());
}

void rewriteDefinition(const FunctionDecl& kernel, Edits& edits) {
  if (kernel.isExternC() && isInCLibrary(kernel.getName().str()))
    edits.insertBefore(kernel.getInnerLocStart(), "BANGCC_OWN_SYMBOL ");
  std::string self = fullName(kernel);
  if (const FunctionTemplateDecl* generic = kernel.getDescribedFunctionTemplate()) {
    self +=
        fmt::format("<{}>", listNames(*generic->getTemplateParameters(), "BangccParameter", edits));
  }
  edits.insertAfter(kernel.getBody()->getBeginLoc(),
                    fmt::format(" BANGCC_KERNEL({}, {}, ({}), {});", quote(kernel.getName()),
                                placeOfScalarLoop(kernel),
                                listNames(kernel.parameters(), "bangccParameter", edits), self));
}

// kernel<<<dim, type, queue>>>(arguments)  ->  (Launch(dim, type, queue), kernel(arguments))
void rewriteLaunch(const CUDAKernelCallExpr& launch, Edits& edits) {
  const SourceLocation opening = launch.getConfig()->getBeginLoc();
  const std::string kernel = edits.cutUpTo({launch.getBeginLoc(), opening});
  edits.replace(opening, "(BangccLaunch(");
  edits.replace(launch.getConfig()->getRParenLoc(), "), " + kernel);
  edits.replace(launch.getRParenLoc(), "))");
}

}  // namespace

std::string fullName(const NamedDecl& declaration) {
  PrintingPolicy policy = declaration.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  std::string name = "::";
  llvm::raw_string_ostream stream(name);
  declaration.getNameForDiagnostic(stream, policy, true);
  return name;
}

void rewriteKernels(const Program& program, Edits& edits) {
  for (const FunctionDecl* function : program.functions) {
    if (isKernel(*function) && function->doesThisDeclarationHaveABody() &&
        !function->isTemplateInstantiation()) {
      rewriteDefinition(*function, edits);
    }
  }
  for (const Program::Statement& statement : program.statements) {
    if (const auto* launch = dyn_cast<CUDAKernelCallExpr>(statement.node))
      rewriteLaunch(*launch, edits);

    const auto* exit = dyn_cast<ReturnStmt>(statement.node);
    if (exit != nullptr && !statement.isInLambda && statement.function != nullptr &&
        isKernel(*statement.function)) {
      edits.insertAfter(exit->getReturnLoc(), exit->getRetValue() == nullptr
                                                  ? " __bangcc_returning()"
                                                  : " __bangcc_returning(),");
    }
  }
}

}  // namespace bangcc
