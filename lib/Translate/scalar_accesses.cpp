// The loads, stores and calls of sanitized code: see runtime/include/bangcc/sanitizer.h.
#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>
#include <fmt/format.h>

#include "bangcc/Frontend/intrinsics.h"
#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/Translate/escapes.h"
#include "bangcc/Translate/loads.h"
#include "bangcc/Translate/output.h"
#include "bangcc/Translate/rewrites.h"

namespace bangcc {
namespace {

using namespace clang;

class Instrumenter {
 public:
  Instrumenter(const Program& program, const CountedLoops& counted, Edits& edits,
               UnseenCode& unseen)
      : counted_(counted),
        edits_(edits),
        unseen_(unseen),
        escapes_(program.context, edits, unseen),
        origins_(program) {}

  void enter(const FunctionDecl& function) {
    if (isKernel(function) || !isa<CompoundStmt>(function.getBody()) || function.isImplicit() ||
        function.isDefaulted() || isLambdaCallOperator(&function))
      return;
    if (function.isConstexpr()) return;
    // The name of a conversion differs between instantiations.
    const FunctionDecl* pattern = function.getTemplateInstantiationPattern();
    const std::string name = (pattern != nullptr ? *pattern : function).getNameAsString();
    edits_.insertAfter(function.getBody()->getBeginLoc(),
                       fmt::format(" const ::__bangcc_frame bangccFrame({});", quote(name)));
  }

  void visit(const Stmt& node, const FunctionDecl& function) {
    // A generic lambda is also listed as it is written.
    if (const auto* value = dyn_cast<Expr>(&node); value != nullptr && value->isTypeDependent())
      return;
    if (const Expr* place = placeLoadedBy(node)) {
      wrapAccess("load", *place, nullptr);
    } else if (const auto* binary = dyn_cast<BinaryOperator>(&node);
               binary != nullptr && binary->isAssignmentOp()) {
      store(*binary->getLHS(), binary->getRHS(), binary->isCompoundAssignmentOp(), function);
    } else if (const auto* step = dyn_cast<UnaryOperator>(&node);
               step != nullptr && step->isIncrementDecrementOp()) {
      store(*step->getSubExpr(), nullptr, true, function);
    } else if (const auto* call = dyn_cast<CallExpr>(&node)) {
      visitCall(*call, function);
    } else {
      if (const auto* atomic = dyn_cast<AtomicExpr>(&node)) visitAtomic(*atomic);
      escapes_.visit(node);
    }
  }

  void finish() {
    escapes_.visitCallbacks();
    if (origins_.table().empty()) return;
    edits_.declare(
        fmt::format("__attribute__((__unused__)) static const int __bangcc_origins[] = {{{}}};\n",
                    fmt::join(origins_.table(), ",")));
  }

 private:
  void store(const Expr& place, const Expr* value, bool readsToo, const FunctionDecl& function) {
    if (!mayBeDeviceMemory(place)) {
      escapes_.visitStore(place);
      return;
    }
    wrapAccess(readsToo ? "update" : function.isConstexpr() ? "write" : "store", place, value);
  }

  void wrapAccess(std::string_view kind, const Expr& place, const Expr* value) {
    // One text serves all instantiations, so the first decides.
    if (!wrapped_.emplace(place.getBeginLoc(), place.getEndLoc(), kind == "load").second) return;
    const std::optional<std::size_t> origins = origins_.addToTable(place, value);
    const std::string isChecked = counted_.argumentFor(place);
    const std::string sources = origins ? fmt::format(", __bangcc_origins + {}", *origins)
                                : isChecked.empty() ? ""
                                                    : ", nullptr";
    edits_.wrap(place.getSourceRange(),
                fmt::format("::__bangcc_{}<{}>(", kind, origins_.slotOf(place)),
                sources + isChecked + ")");
  }

  void visitAtomic(const AtomicExpr& atomic) {
    const StringRef name = atomic.getOpAsString();
    const bool onlyWrites = name.contains("atomic_store") || name.ends_with("atomic_init");
    edits_.wrap(atomic.getPtr()->getSourceRange(),
                onlyWrites ? "::__bangcc_atomic_store(" : "::__bangcc_atomic(", ")");
  }

  void visitCall(const CallExpr& call, const FunctionDecl& caller) {
    const FunctionDecl* callee = call.getDirectCallee();
    const auto* operation = dyn_cast<CXXOperatorCallExpr>(&call);
    if (callee == nullptr) {
      if (!isa<CXXPseudoDestructorExpr>(call.getCallee())) escapes_.visitUnseenCall(call);
    } else if (operation != nullptr && operation->getOperator() == OO_Equal &&
               callee->isTrivial()) {
      store(*call.getArg(0), call.getArg(1), false, caller);
      load(*call.getArg(1));
    } else if (unseen_.contains(callee)) {
      visitUnseen(call, *callee);
    } else if (!caller.isConstexpr() && !callee->isConstexpr() && !isa<CXXConversionDecl>(callee) &&
               (operation == nullptr || operation->getOperator() != OO_Arrow)) {
      edits_.wrap(call.getSourceRange(), "(::__bangcc_call(), ", ")");
    }
  }

  void load(const Expr& object) {
    if (mayBeDeviceMemory(object)) wrapAccess("load", object, nullptr);
  }

  void visitUnseen(const CallExpr& call, const FunctionDecl& callee) {
    if (const auto* method = dyn_cast<CXXMemberCallExpr>(&call);
        method != nullptr && isa<CXXConversionDecl>(callee) &&
        !method->getImplicitObjectArgument()->getType()->isPointerType())
      load(*method->getImplicitObjectArgument());
    const bool isMemberOperator = isa<CXXOperatorCallExpr>(call) && isa<CXXMethodDecl>(callee);
    if (intrinsicCalledBy(call) != nullptr || onlyPassesOn(callee)) return;

    for (const auto& [parameter, argument] : llvm::zip(
             callee.parameters(), llvm::drop_begin(call.arguments(), isMemberOperator ? 1 : 0))) {
      const QualType target = parameter->getType()->getPointeeType();
      if (parameter->getType()->isReferenceType() && target.isConstQualified() &&
          target->isArithmeticType())
        load(*argument);
    }
    escapes_.visitUnseenCall(call);
  }

  static bool onlyPassesOn(const FunctionDecl& callee) {
    const unsigned builtin = callee.getBuiltinID();
    return (builtin != 0 && callee.getASTContext().BuiltinInfo.hasReferenceArgsOrResult(builtin)) ||
           StringRef(callee.getQualifiedNameAsString()).starts_with("bangcc::Fusor");
  }

  const CountedLoops& counted_;
  Edits& edits_;
  const UnseenCode& unseen_;
  Escapes escapes_;
  ValueOrigins origins_;
  std::set<std::tuple<SourceLocation, SourceLocation, bool>> wrapped_;  // by range, and if loaded
};

}  // namespace

void rewriteScalarAccesses(const Program& program, const CountedLoops& counted, Edits& edits) {
  if (!program.target.isSanitized) return;
  UnseenCode unseen;
  Instrumenter instrumenter(program, counted, edits, unseen);
  llvm::DenseSet<const FunctionDecl*> onDevice;
  for (const FunctionDecl* function : program.deviceFunctions) {
    if (function->isTemplated() || !isUserCode(*function) || function->getBody() == nullptr)
      continue;
    onDevice.insert(function);
    instrumenter.enter(*function);
    if (!function->isImplicit() && !function->isDefaulted() && !isLambdaCallOperator(function))
      unseen.noteInstrumented(*function);
  }
  // A lambda's statements count as those of the function around it.
  for (const Program::Statement& statement : program.statements) {
    const auto* lambda = dyn_cast<LambdaExpr>(statement.node);
    if (lambda == nullptr || !onDevice.contains(statement.function)) continue;
    unseen.noteInstrumented(*lambda->getCallOperator());
    if (const FunctionTemplateDecl* generic = lambda->getDependentCallOperator()) {
      for (const FunctionDecl* instance : generic->specializations())
        unseen.noteInstrumented(*instance);
    }
  }
  // Children first, since a load and the call that it is of can have the same tokens.
  for (const Program::Statement& statement : llvm::reverse(program.statements)) {
    if (onDevice.contains(statement.function))
      instrumenter.visit(*statement.node, *statement.function);
  }
  instrumenter.finish();
}

}  // namespace bangcc
