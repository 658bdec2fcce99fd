// Loads, stores and calls under -fsanitize=bang: see runtime/include/bangcc/sanitizer.h.
#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>

#include "bangcc/Frontend/intrinsics.h"
#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/Frontend/uses.h"
#include "bangcc/Translate/loads.h"
#include "bangcc/Translate/output.h"
#include "bangcc/Translate/rewrites.h"

namespace bangcc {
namespace {

using namespace clang;

class Instrumenter {
 public:
  Instrumenter(const Program& program, Edits& edits)
      : sources_(program.context.getSourceManager()), edits_(edits), origins_(program) {}

  void enter(const FunctionDecl& function) {
    if (isKernel(function) || !isa<CompoundStmt>(function.getBody()) || function.isImplicit() ||
        function.isDefaulted() || isLambdaCallOperator(&function))
      return;
    // Or the linker could take the copy of a file that is not instrumented.
    if (function.isExternallyVisible() && !isDeviceOnlyFunction(function) &&
        (function.isInlined() || function.isTemplateInstantiation())) {
      const FunctionDecl* pattern = function.getTemplateInstantiationPattern();
      edits_.insertBefore((pattern != nullptr ? pattern : &function)->getInnerLocStart(),
                          "__attribute__((always_inline)) ");
    }
    if (function.isConstexpr()) return;
    edits_.insertAfter(
        function.getBody()->getBeginLoc(),
        fmt::format(" const ::bangcc::Frame bangccFrame({});", quote(function.getNameAsString())));
  }

  void visit(const Stmt& node, const FunctionDecl& function) {
    if (const Expr* place = placeLoadedBy(node)) {
      edits_.wrap(place->getSourceRange(), "::bangcc::loaded(", ")");
    } else if (const auto* binary = dyn_cast<BinaryOperator>(&node);
               binary != nullptr && binary->isAssignmentOp()) {
      store(*binary->getLHS(), binary->getRHS(), binary->isCompoundAssignmentOp(), function);
    } else if (const auto* step = dyn_cast<UnaryOperator>(&node);
               step != nullptr && step->isIncrementDecrementOp()) {
      store(*step->getSubExpr(), nullptr, true, function);
    } else if (const auto* atomic = dyn_cast<AtomicExpr>(&node)) {
      edits_.wrap(atomic->getPtr()->getSourceRange(), "::bangcc::atomically(", ")");
    } else if (const auto* call = dyn_cast<CallExpr>(&node)) {
      visitCall(*call, function);
    }
  }

 private:
  void store(const Expr& place, const Expr* value, bool readsToo, const FunctionDecl& function) {
    if (!mayBeDeviceMemory(place)) return;
    // One text serves all instantiations, so the first decides.
    if (!stores_.insert({place.getBeginLoc(), place.getEndLoc()}).second) return;
    const std::set<unsigned> lines = origins_.linesLoadedFor(value);
    const char* opening = readsToo                 ? "::bangcc::updated("
                          : function.isConstexpr() ? "::bangcc::updated<::bangcc::scalarWrites>("
                                                   : "::bangcc::stored(";
    edits_.wrap(place.getSourceRange(), opening,
                lines.empty() ? ")" : fmt::format(", {{{}}})", fmt::join(lines, ", ")));
  }

  void visitCall(const CallExpr& call, const FunctionDecl& caller) {
    const FunctionDecl* callee = call.getDirectCallee();
    if (callee == nullptr) return;
    const auto* operation = dyn_cast<CXXOperatorCallExpr>(&call);
    if (operation != nullptr && operation->getOperator() == OO_Equal && callee->isTrivial()) {
      store(*call.getArg(0), call.getArg(1), false, caller);
      load(*call.getArg(1));
      return;
    }
    const FunctionDecl* definition = callee->getDefinition();
    if (definition == nullptr || sources_.isInSystemHeader(definition->getLocation())) {
      visitUnseen(call, *callee, caller);
    } else if (!caller.isConstexpr() && !callee->isConstexpr() && !isa<CXXConversionDecl>(callee)) {
      edits_.wrap(call.getSourceRange(), "(::bangcc::calling(), ", ")");
    }
  }

  void load(const Expr& object) {
    if (mayBeDeviceMemory(object)) edits_.wrap(object.getSourceRange(), "::bangcc::loaded(", ")");
  }

  // A call of code that is not instrumented: the standard library's, or another file's.
  void visitUnseen(const CallExpr& call, const FunctionDecl& callee, const FunctionDecl& caller) {
    if (const auto* method = dyn_cast<CXXMemberCallExpr>(&call);
        method != nullptr && isa<CXXConversionDecl>(callee) &&
        !method->getImplicitObjectArgument()->getType()->isPointerType())
      load(*method->getImplicitObjectArgument());
    const bool isMemberOperator = isa<CXXOperatorCallExpr>(call) && isa<CXXMethodDecl>(callee);
    if (const ValueDecl* object =
            isMemberOperator ? namedBy(*call.getArg(0)->IgnoreParenImpCasts()) : nullptr;
        (object != nullptr && isIntrinsic(*object)) || onlyPassesOn(callee))
      return;

    for (const auto& [parameter, argument] : llvm::zip(
             callee.parameters(), llvm::drop_begin(call.arguments(), isMemberOperator ? 1 : 0))) {
      const QualType target = parameter->getType()->getPointeeType();
      if (target.isNull() || target->isFunctionType() || isa<CXXDefaultArgExpr>(argument)) continue;
      const bool isReference = parameter->getType()->isReferenceType();
      if (target.isConstQualified() || caller.isConstexpr()) {
        if (isReference && target->isArithmeticType()) load(*argument);
      } else if (isReference && mayBeDeviceMemory(*argument)) {
        edits_.wrap(argument->getSourceRange(), "::bangcc::exposed(", ")");
      } else if (const QualType given = argument->IgnoreParenImpCasts()->getType();
                 !isReference && (given->isPointerType() || given->isArrayType())) {
        edits_.wrap(argument->getSourceRange(), "::bangcc::escaping(", ")");
      }
    }
  }

  static bool onlyPassesOn(const FunctionDecl& callee) {
    const unsigned builtin = callee.getBuiltinID();
    const Builtin::Context& builtins = callee.getASTContext().BuiltinInfo;
    return (builtin != 0 &&
            (builtins.isConst(builtin) || builtins.hasReferenceArgsOrResult(builtin))) ||
           StringRef(callee.getQualifiedNameAsString()).starts_with("bang::");
  }

  const SourceManager& sources_;
  Edits& edits_;
  ValueOrigins origins_;
  llvm::DenseSet<std::pair<SourceLocation, SourceLocation>> stores_;
};

}  // namespace

void rewriteScalarAccesses(const Program& program, Edits& edits) {
  if (!program.target.isSanitized) return;
  Instrumenter instrumenter(program, edits);
  llvm::DenseSet<const FunctionDecl*> onDevice;
  for (const FunctionDecl* function : functionsOnDevice(program)) {
    if (function->isTemplated()) continue;
    onDevice.insert(function);
    instrumenter.enter(*function);
  }
  // Children first, since a load and the call that it is of can have the same tokens.
  for (const Program::Statement& statement : llvm::reverse(program.statements)) {
    if (onDevice.contains(statement.function))
      instrumenter.visit(*statement.node, *statement.function);
  }
}

}  // namespace bangcc
