// Device functions' linkage, and the statements that mean something else on the device.
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

#include "bangcc/Frontend/assembly.h"
#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/Translate/output.h"
#include "bangcc/Translate/rewrites.h"

namespace bangcc {
namespace {

using namespace clang;

bool canBeMadeStatic(const FunctionDecl& first) {
  const auto* linkage = dyn_cast<LinkageSpecDecl>(first.getLexicalDeclContext());
  return first.getStorageClass() == SC_None && !isa<CXXMethodDecl>(first) &&
         first.getLexicalDeclContext()->getRedeclContext()->isFileContext() &&
         (linkage == nullptr || linkage->hasBraces()) && first.getPrimaryTemplate() == nullptr &&
         (first.isDefined() || first.isTemplated());
}

// Each file's device code is its own. The linker must not swap in another file's copy of a
// function, which would use that file's on-chip variables.
void keepLocal(const FunctionDecl& function, Edits& edits) {
  if (!isDeviceOnlyFunction(function) || function.isTemplateInstantiation() ||
      function.isImplicit())
    return;
  const FunctionDecl& first = *function.getFirstDecl();
  if (canBeMadeStatic(first)) {
    if (&function == &first) edits.insertBefore(function.getInnerLocStart(), "static ");
  } else if (isForcedInline(function) && function.doesThisDeclarationHaveABody()) {
    if (!function.isInlined()) edits.insertBefore(function.getInnerLocStart(), "inline ");
    if (isa<CXXMethodDecl>(function))
      edits.insertBefore(function.getInnerLocStart(), "__attribute__((always_inline)) ");
  }
}

// What the statement reads or writes that another core may be changing.
const Expr* sharedAccessIn(const Stmt& statement) {
  const Expr* accessed = nullptr;
  if (const auto* load = dyn_cast<ImplicitCastExpr>(&statement)) {
    if (load->getCastKind() == CK_LValueToRValue) accessed = load->getSubExpr();
  } else if (const auto* store = dyn_cast<BinaryOperator>(&statement)) {
    if (store->isAssignmentOp()) accessed = store->getLHS();
  } else if (const auto* step = dyn_cast<UnaryOperator>(&statement)) {
    if (step->isIncrementDecrementOp()) accessed = step->getSubExpr();
  }
  if (accessed != nullptr && accessed->getType().isVolatileQualified()) return accessed;
  return dyn_cast<AtomicExpr>(&statement);
}

void rewriteAssembly(const GCCAsmStmt& assembly, const ASTContext& context, Edits& edits) {
  std::vector<SourceRange> operands;
  for (const Expr* operand : assembly.outputs()) operands.push_back(operand->getSourceRange());
  for (const Expr* operand : assembly.inputs()) operands.push_back(operand->getSourceRange());
  // No kernel can reach one that is not understood.
  const std::string lambda =
      meaningOf(assembly, context).value_or("[](auto&&...) { __builtin_trap(); }");
  const bool hasOperands = !operands.empty();
  edits.replaceAround(assembly.getSourceRange(), operands, lambda + (hasOperands ? "((" : "("),
                      "), (", hasOperands ? "))" : ")");
}

// On the device these end the kernel, not the process.
void rewriteExit(const DeclRefExpr& name, Edits& edits) {
  const auto* function = dyn_cast<FunctionDecl>(name.getDecl());
  if (function == nullptr || !function->isExternC()) return;
  if (function->getName() == "exit" || function->getName() == "abort")
    edits.replace(name.getSourceRange(), "::bangcc::" + function->getName().str() + "Kernel");
}

// An intrinsic is an object whose last argument defaults to the line of the call. As Clang
// instantiates a template it loses the place of such a call in a macro, but not of a member call.
void keepCallSite(const CXXOperatorCallExpr& call, Edits& edits) {
  const auto* site =
      dyn_cast<CXXDefaultArgExpr>(call.getArg(call.getNumArgs() - 1)->IgnoreImplicit());
  if (call.getOperator() == OO_Call && site != nullptr && site->getUsedLocation().isInvalid())
    edits.insertAfter(call.getArg(0)->getEndLoc(), ".operator()");
}

// The parse was handed min and max when it found nothing else.
void importFallback(const Program::Statement& statement, Edits& edits) {
  const NamedDecl* found = nullptr;
  if (const auto* name = dyn_cast<DeclRefExpr>(statement.node)) found = name->getFoundDecl();
  if (const auto* name = dyn_cast<UnresolvedLookupExpr>(statement.node);
      name != nullptr && name->getNumDecls() != 0)
    found = *name->decls_begin();
  if (found == nullptr || found->getIdentifier() == nullptr ||
      (found->getName() != "min" && found->getName() != "max"))
    return;
  const std::string name = found->getQualifiedNameAsString();
  if (name.starts_with("bangcc::"))
    edits.insertAfter(statement.function->getBody()->getBeginLoc(), " using ::" + name + ";");
}

}  // namespace

void rewriteDeviceCode(const Program& program, Edits& edits) {
  for (const FunctionDecl* function : program.functions) keepLocal(*function, edits);
  for (const auto& [call, reason] : program.lackingCalls)
    edits.wrap(call->getSourceRange(), "(::bangcc::lack(" + quote(reason) + "), ", ")");

  for (const Program::Statement& statement : program.statements) {
    if (statement.function == nullptr || !isDeviceCode(*statement.function)) continue;
    importFallback(statement, edits);
    if (const auto* assembly = dyn_cast<GCCAsmStmt>(statement.node)) {
      rewriteAssembly(*assembly, program.context, edits);
    } else if (const auto* name = dyn_cast<DeclRefExpr>(statement.node)) {
      rewriteExit(*name, edits);
    } else if (const auto* call = dyn_cast<CXXOperatorCallExpr>(statement.node)) {
      keepCallSite(*call, edits);
    } else if (const Expr* access = sharedAccessIn(*statement.node)) {
      edits.wrap(access->getSourceRange(), "(::bangcc::poll(), ", ")");
    }
  }
}

}  // namespace bangcc
