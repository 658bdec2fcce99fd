#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/MapVector.h>

#include "bangcc/Frontend/assembly.h"
#include "bangcc/Frontend/capacity.h"
#include "bangcc/Frontend/diagnostics.h"
#include "bangcc/Frontend/intrinsics.h"
#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/Frontend/rules.h"
#include "bangcc/Frontend/unimplemented.h"
#include "bangcc/families/family.h"

namespace bangcc {
namespace {

using namespace clang;

// What the kernels of a file have in common.
struct Findings {
  llvm::DenseSet<SourceLocation> reported;
  llvm::DenseSet<SourceLocation> availableCalls;
  llvm::MapVector<SourceLocation, std::pair<const Stmt*, Unavailability>> lackingCalls;
};

struct Rejection {
  const char* check = "bang-unsupported";
  bool isRuleOfChip = false;
  std::string suggestion = {};
};

// Everything that one kernel can reach.
class Reach {
 public:
  Reach(const Program& program, const FunctionDecl& kernel, Findings& findings)
      : context_(program.context),
        calls_(program.calls),
        chip_(*program.target.chip),
        kernel_(kernel),
        findings_(findings),
        isBuilt_(program.target.isBuilt),
        needs_(program.target) {
    for (const FunctionDecl* function : program.calls.reachedFrom(&kernel, Branches::Taken)) {
      if (!isUserCode(*function)) continue;
      for (const auto& [statement, isTaken] : program.calls.nodeOf(*function).statements) {
        if (isTaken) visit(*statement);
      }
    }
  }

  void checkCapacity() const { needs_.check(kernel_, kernelName()); }

 private:
  std::string kernelName() const {
    std::string name;
    llvm::raw_string_ostream stream(name);
    kernel_.getNameForDiagnostic(stream, context_.getPrintingPolicy(), false);
    return name;
  }

  void visit(const Stmt& statement) {
    if (const std::optional<std::string> why = whyOnlyForHost(statement, calls_))
      reject(statement.getBeginLoc(), *why, {.check = "bang-host-code"});
    if (const ValueDecl* named = namedBy(statement)) {
      reach(named);
      if (const auto* variable = dyn_cast<VarDecl>(named)) needs_.addLocal(*variable);
      if (const auto* callee = dyn_cast<FunctionDecl>(named))
        checkCallee(*callee, statement.getBeginLoc());
    } else if (const auto* declarations = dyn_cast<DeclStmt>(&statement)) {
      for (const Decl* declaration : declarations->decls()) {
        reach(declaration);
        if (const auto* variable = dyn_cast<VarDecl>(declaration)) checkStatic(*variable);
      }
    } else if (const auto* call = dyn_cast<CallExpr>(&statement)) {
      if (intrinsicCalledBy(*call) != nullptr) checkAvailable(*call);
      checkPrintf(*call);
      checkIndirect(*call);
    } else if (const auto* assembly = dyn_cast<GCCAsmStmt>(&statement);
               assembly != nullptr && !meaningOf(*assembly, context_)) {
      reject(assembly->getAsmLoc(), "bangcc does not implement this assembly");
    }
  }

  // The vendor's library builds its 5xx kernels for 3xx too, and never launches them there.
  void checkAvailable(const CallExpr& call) {
    const std::optional<Unavailability> why = whyUnavailable(call, chip_);
    if (!why) {
      findings_.availableCalls.insert(call.getRParenLoc());
      needs_.addIntrinsic(call);
    } else if (why->isOnLaterChip && chip_.arch >= from3xx) {
      findings_.lackingCalls.try_emplace(call.getRParenLoc(), &call, *why);
    } else {
      reject(call.Stmt::getBeginLoc(), why->reason,
             {.isRuleOfChip = why->isOnLaterChip, .suggestion = why->suggestion});
    }
  }

  void checkPrintf(const CallExpr& call) {
    constexpr unsigned maxValues = 16;
    const FunctionDecl* callee = call.getDirectCallee();
    if (callee == nullptr || callee->getIdentifier() == nullptr ||
        callee->getName() != "__bang_printf")
      return;
    if (!isa<StringLiteral>(call.getArg(0)->IgnoreParenImpCasts())) {
      reject(call.getArg(0)->getBeginLoc(), "the format of __bang_printf must be a string literal");
    } else if (call.getNumArgs() > maxValues + 1) {
      reject(call.getArg(maxValues + 1)->getBeginLoc(),
             fmt::format("__bang_printf takes at most {} values", maxValues));
    }
  }

  // Inlining resolves a pointer in a local variable, but not one that is read from memory.
  void checkIndirect(const CallExpr& call) {
    const Expr* callee = call.getCallee()->IgnoreParenImpCasts();
    if (const auto* star = dyn_cast<UnaryOperator>(callee);
        star != nullptr && star->getOpcode() == UO_Deref)
      callee = star->getSubExpr()->IgnoreParenImpCasts();
    if (!callee->getType()->isFunctionPointerType()) return;
    const auto* parameter = dyn_cast_or_null<ParmVarDecl>(namedBy(*callee));
    const auto* element = dyn_cast<ArraySubscriptExpr>(callee);
    if (callee->getType().isVolatileQualified() ||
        (parameter != nullptr && parameter->getDeclContext() == &kernel_) ||
        (element != nullptr && !element->getIdx()->isEvaluatable(context_))) {
      reject(callee->getBeginLoc(),
             "the device cannot call a function that is chosen at run time; use a switch or a "
             "template");
    }
  }

  void reach(const Decl* declaration) {
    const auto* variable = dyn_cast<VarDecl>(declaration);
    if (variable == nullptr || !onChipSpace(*variable)) return;
    if (const VarDecl* definition = variable->getDefinition()) {
      needs_.addBuffer(*definition);
    } else {
      reject(
          variable->getLocation(),
          fmt::format("on-chip variables belong to one file, and '{}' is not defined in this one",
                      variable->getName().str()));
    }
  }

  // One core would give the variable its value, and all would use that.
  void checkStatic(const VarDecl& variable) {
    if (!variable.isStaticLocal() || onChipSpace(variable) || isGdramVariable(variable)) return;
    if (variable.getTLSKind() != VarDecl::TLS_None) {
      reject(
          variable.getLocation(),
          "a core is not a thread; for a variable that each core has, use __nram__ or __ldram__");
    } else if (variable.hasInit() && differsByCore(*variable.getInit())) {
      reject(variable.getLocation(),
             fmt::format("all cores share the static variable '{}', but its initial value is one "
                         "core's; remove 'static'",
                         variable.getName().str()));
    }
  }

  bool differsByCore(const Stmt& value) const {
    const auto isOwnToCore = [](const Stmt& part) {
      const auto* name = dyn_cast<DeclRefExpr>(&part);
      return name != nullptr && name->isNonOdrUse() == NOUR_None &&
             (onChipSpace(*name->getDecl()) || isBuiltinVariable(*name->getDecl()));
    };
    const auto* name = dyn_cast<DeclRefExpr>(&value);
    const auto* local = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    return isOwnToCore(value) ||
           (local != nullptr && local->hasLocalStorage() && name->isNonOdrUse() == NOUR_None) ||
           llvm::any_of(calleesOf(value), [&](const FunctionDecl* callee) {
      return calls_.reaches(*callee, isOwnToCore);
    }) || llvm::any_of(partsOf(value), [&](const Stmt* part) { return differsByCore(*part); });
  }

  void checkCallee(const FunctionDecl& function, SourceLocation where) {
    if (isUnimplemented(function)) {
      const std::string similar = similarIntrinsic(context_, function.getName().str());
      reject(where,
             fmt::format("bangcc does not implement '{}'{}", function.getName().str(),
                         similar.empty() ? "" : fmt::format("; did you mean '{}'?", similar)));
    } else if (isKernel(function)) {
      reject(where, "a kernel cannot launch a kernel");
    }
  }

  // What only bangcc lacks does not matter for a chip that it is not building for.
  void reject(SourceLocation where, const std::string& text, const Rejection& kind = {}) {
    if ((!isBuilt_ && !kind.isRuleOfChip) || !findings_.reported.insert(where).second) return;
    reportError(context_.getDiagnostics(), where, fmt::format("{} [{}]", text, kind.check));
    if (!kind.suggestion.empty()) reportNote(context_.getDiagnostics(), {}, kind.suggestion);
    reportNote(context_.getDiagnostics(), kernel_.getLocation(),
               fmt::format("reached from kernel '{}'", kernelName()));
  }

  ASTContext& context_;
  const CallGraph& calls_;
  const Chip& chip_;
  const FunctionDecl& kernel_;
  Findings& findings_;
  bool isBuilt_;
  MemoryNeeds needs_;
};

void checkParameters(const FunctionDecl& kernel) {
  for (const ParmVarDecl* parameter : kernel.parameters()) {
    if (parameter->getType()->isReferenceType()) {
      reportUnsupported(
          kernel.getASTContext().getDiagnostics(), parameter->getLocation(),
          "a kernel cannot take a reference: the device cannot reach the host's memory");
    }
  }
}

}  // namespace

void checkKernels(Program& program) {
  Findings findings;
  for (const FunctionDecl* kernel : program.functions) {
    if (!isKernel(*kernel) || !kernel->doesThisDeclarationHaveABody() || kernel->isTemplated())
      continue;
    checkParameters(*kernel);
    Reach(program, *kernel, findings).checkCapacity();
  }
  DiagnosticsEngine& diagnostics = program.context.getDiagnostics();
  for (const auto& [place, lacking] : findings.lackingCalls) {
    const auto& [call, why] = lacking;
    // A template has one text, so it cannot stop for only some of its types.
    const bool isError = findings.availableCalls.contains(place) && program.target.isBuilt;
    if (isError) {
      reportUnsupported(diagnostics, call->Stmt::getBeginLoc(), why.reason);
    } else {
      reportWarning(diagnostics, call->Stmt::getBeginLoc(),
                    why.reason + ", and is an error if it runs [bang-unsupported]");
      program.lackingCalls.emplace_back(call, why.reason);
    }
    if (!why.suggestion.empty() && (isError || !diagnostics.getIgnoreAllWarnings()))
      reportNote(diagnostics, {}, why.suggestion);
  }
}

}  // namespace bangcc
