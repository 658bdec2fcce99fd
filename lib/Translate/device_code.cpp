// The statements that mean something else on the device.
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <fmt/format.h>
#include <llvm/Support/xxhash.h>

#include "bangcc/Frontend/assembly.h"
#include "bangcc/Frontend/intrinsics.h"
#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/Translate/output.h"
#include "bangcc/Translate/rewrites.h"

namespace bangcc {
namespace {

using namespace clang;

// A __sync_ built-in, or a part of std::atomic.
bool isAtomicCall(const Stmt& statement) {
  const auto* call = dyn_cast<CallExpr>(&statement);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr || (isUserCode(*callee) && callee->getBuiltinID() == 0)) return false;
  const std::string name = callee->getQualifiedNameAsString();
  return name.starts_with("__sync_") || name.starts_with("std::atomic") ||
         name.starts_with("std::__atomic");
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
  return isa<AtomicExpr>(statement) || isAtomicCall(statement) ? cast<Expr>(&statement) : nullptr;
}

void rewriteAssembly(const Program::Statement& statement, const ASTContext& context, Edits& edits) {
  const auto& assembly = cast<GCCAsmStmt>(*statement.node);
  const std::optional<std::string> meaning = meaningOf(assembly, context);
  // No kernel can reach one that is not understood, but the host may, if it is the host's own.
  if (!meaning && (statement.function == nullptr || !hasDeviceQualifier(*statement.function)))
    return;

  std::vector<SourceRange> operands;
  for (const Expr* operand : assembly.outputs()) operands.push_back(operand->getSourceRange());
  for (const Expr* operand : assembly.inputs()) operands.push_back(operand->getSourceRange());
  std::string types;
  std::string parameters;
  for (std::size_t index = 0; index < operands.size(); ++index) {
    types += fmt::format("class T{}, ", index);
    parameters += fmt::format("__attribute__((unused)) T{0}&& bangcc{0}, ", index);
  }
  const std::string rest = fmt::format("({}__attribute__((unused)) BANGCC_SITE) {{ {} }}\n",
                                       parameters, meaning.value_or("__builtin_trap();"));
  const std::string name = fmt::format("__bangcc_asm_{:x}", llvm::xxh3_64bits(rest));
  edits.declare(fmt::format("template <{}class = void> void {}{}", types, name, rest));
  const bool hasOperands = !operands.empty();
  edits.replaceAround(assembly.getSourceRange(), operands, name + (hasOperands ? "((" : "("),
                      "), (", hasOperands ? "))" : ")");
}

// On the device these end the kernel, not the process.
void rewriteExit(const DeclRefExpr& name, Edits& edits) {
  const auto* function = dyn_cast<FunctionDecl>(name.getDecl());
  if (function == nullptr || !function->isExternC()) return;
  if (function->getName() == "exit" || function->getName() == "abort")
    edits.replace(name.getSourceRange(), "__bangcc_" + function->getName().str());
}

// An intrinsic is an object whose last argument defaults to the line of the call. As Clang
// instantiates a template it loses the place of such a call in a macro, but not of a member call.
void keepCallSite(const CXXOperatorCallExpr& call, Edits& edits) {
  const CXXDefaultArgExpr* site = defaultedSiteOf(call);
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
  for (const auto& [call, reason] : program.lackingCalls)
    edits.wrap(call->getSourceRange(), "(__bangcc_lack(" + quote(reason) + "), ", ")");

  for (const Program::Statement& statement : program.statements) {
    if (statement.function != nullptr) importFallback(statement, edits);
    if (!statement.isOnDevice) continue;
    if (isa<GCCAsmStmt>(statement.node)) {
      rewriteAssembly(statement, program.context, edits);
    } else if (const auto* name = dyn_cast<DeclRefExpr>(statement.node)) {
      rewriteExit(*name, edits);
    } else if (const Expr* access = sharedAccessIn(*statement.node)) {
      edits.wrap(access->getSourceRange(), "(__bangcc_poll(), ", ")");
    } else if (const auto* call = dyn_cast<CXXOperatorCallExpr>(statement.node)) {
      keepCallSite(*call, edits);
    }
  }
}

}  // namespace bangcc
