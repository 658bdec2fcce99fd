#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

#include <map>
#include <ranges>

#include "bangcc/Frontend/assembly.h"
#include "bangcc/Frontend/diagnostics.h"
#include "bangcc/Frontend/intrinsics.h"
#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/Frontend/rules.h"
#include "bangcc/Frontend/unimplemented.h"
#include "bangcc/families/family.h"

namespace bangcc {
namespace {

using namespace clang;

constexpr std::size_t mostBuffersListed = 8;

// What the kernels of a file have in common.
struct Findings {
  llvm::DenseSet<SourceLocation> reported;
  llvm::DenseSet<SourceLocation> availableCalls;
  llvm::MapVector<SourceLocation, std::pair<const Stmt*, std::string>> lackingCalls;
};

// Everything that one kernel can reach.
class Reach {
 public:
  Reach(const Program& program, const FunctionDecl& kernel, Findings& findings)
      : context_(program.context),
        chip_(*program.target.chip),
        kernel_(kernel),
        findings_(findings) {
    functions_.insert(&kernel);
    // The list grows on the way.
    std::size_t walked = 0;
    while (walked < functions_.size()) walk(*functions_[walked++]);
  }

  void checkCapacity(Space space) {
    std::multimap<std::size_t, const VarDecl*, std::greater<>> buffers;
    std::size_t total = 0;
    for (const VarDecl* variable : variables_) {
      if (onChipSpace(*variable) != space) continue;
      buffers.emplace(sizeOf(*variable), variable);
      total += llvm::alignTo(sizeOf(*variable), onChipAlignment);
    }
    if (total <= chip_.capacity(space)) return;

    DiagnosticsEngine& diagnostics = context_.getDiagnostics();
    reportError(
        diagnostics, kernel_.getLocation(),
        fmt::format("'{}' needs {} bytes of {}, but {} has {} [bang-capacity]", kernelName(), total,
                    nameOf(space), chip_.name(), chip_.capacity(space)));
    for (const auto& [size, buffer] : buffers | std::views::take(mostBuffersListed)) {
      reportNote(diagnostics, buffer->getLocation(),
                 fmt::format("'{}' is {} bytes", buffer->getName().str(), size));
    }
    const Chip* roomier =
        llvm::find_if(chips, [&](const Chip& chip) { return total <= chip.capacity(space); });
    if (roomier != std::end(chips)) {
      reportNote(diagnostics, {},
                 fmt::format("it would fit with --bang-mlu-arch={}", roomier->name()));
    }
  }

 private:
  std::size_t sizeOf(const VarDecl& variable) const {
    return static_cast<std::size_t>(context_.getTypeSizeInChars(variable.getType()).getQuantity());
  }

  std::string kernelName() const {
    std::string name;
    llvm::raw_string_ostream stream(name);
    kernel_.getNameForDiagnostic(stream, context_.getPrintingPolicy(), false);
    return name;
  }

  void walk(const FunctionDecl& function) {
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
      for (const CXXCtorInitializer* initialiser : constructor->inits())
        walk(initialiser->getInit());
      if (const CXXDestructorDecl* destructor = constructor->getParent()->getDestructor()) {
        reach(*destructor, function.getLocation());
      }
    }
    walk(function.getBody());
  }

  void walk(const Stmt* statement) {
    if (statement == nullptr || isa<UnaryExprOrTypeTraitExpr>(statement)) return;
    if (const auto* branch = dyn_cast<IfStmt>(statement)) {
      // Templates choose by a constant condition, and cncc drops the other branch.
      bool value = false;
      if (branch->getCond() != nullptr && !branch->getCond()->isValueDependent() &&
          !branch->getCond()->HasSideEffects(context_) &&
          branch->getCond()->EvaluateAsBooleanCondition(value, context_)) {
        walk(branch->getInit());
        walk(value ? branch->getThen() : branch->getElse());
        return;
      }
    }
    visit(*statement);
    // A lambda's body is reached by calling it, perhaps from within the standard library.
    if (const auto* lambda = dyn_cast<LambdaExpr>(statement);
        lambda != nullptr && lambda->isGenericLambda()) {
      for (const Expr* capture : lambda->capture_inits()) walk(capture);
      for (const FunctionDecl* instance : lambda->getDependentCallOperator()->specializations()) {
        reach(*instance, lambda->getBeginLoc());
      }
      return;
    }
    for (const Stmt* child : statement->children()) walk(child);
  }

  void visit(const Stmt& statement) {
    const ValueDecl* named = namedBy(statement);
    if (const auto* function = dyn_cast_or_null<FunctionDecl>(named)) {
      reach(*function, statement.getBeginLoc());
    } else if (named != nullptr) {
      reach(named);
    } else if (const auto* declarations = dyn_cast<DeclStmt>(&statement)) {
      for (const Decl* declaration : declarations->decls()) reach(declaration);
    } else if (const auto* call = dyn_cast<CXXOperatorCallExpr>(&statement)) {
      checkAvailable(*call);
    } else if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(&statement)) {
      walk(argument->getExpr());
    } else if (const auto* assembly = dyn_cast<GCCAsmStmt>(&statement);
               assembly != nullptr && !meaningOf(*assembly, context_)) {
      reject(assembly->getAsmLoc(), "bangcc does not implement this assembly");
    }
  }

  // The vendor's library builds its 5xx kernels for 3xx too, and never launches them there.
  void checkAvailable(const CXXOperatorCallExpr& call) {
    const std::optional<Unavailability> why = whyUnavailable(call, chip_);
    if (!why) {
      findings_.availableCalls.insert(call.getRParenLoc());
    } else if (why->isOnLaterChip && chip_.arch >= from3xx) {
      findings_.lackingCalls.try_emplace(call.getRParenLoc(), &call, why->reason);
    } else {
      reject(call.getBeginLoc(), why->reason);
    }
  }

  void reach(const Decl* declaration) {
    const auto* variable = dyn_cast<VarDecl>(declaration);
    if (variable == nullptr || !onChipSpace(*variable)) return;
    if (const VarDecl* definition = variable->getDefinition()) {
      variables_.insert(definition);
    } else {
      reject(
          variable->getLocation(),
          fmt::format("on-chip variables belong to one file, and '{}' is not defined in this one",
                      variable->getName().str()));
    }
  }

  void reach(const FunctionDecl& function, SourceLocation where) {
    if (isUnimplemented(function)) {
      const std::string similar = similarIntrinsic(context_, function.getName().str());
      reject(where,
             fmt::format("bangcc does not implement '{}'{}", function.getName().str(),
                         similar.empty() ? "" : fmt::format("; did you mean '{}'?", similar)));
    } else if (isKernel(function)) {
      reject(where, "a kernel cannot launch a kernel");
    } else if (const FunctionDecl* definition = function.getDefinition()) {
      if (!context_.getSourceManager().isInSystemHeader(definition->getLocation()))
        functions_.insert(definition);
    }
  }

  void reject(SourceLocation where, const std::string& text) {
    if (!findings_.reported.insert(where).second) return;
    reportUnsupported(context_.getDiagnostics(), where, text);
    reportNote(context_.getDiagnostics(), kernel_.getLocation(),
               fmt::format("reached from kernel '{}'", kernelName()));
  }

  ASTContext& context_;
  const Chip& chip_;
  const FunctionDecl& kernel_;
  Findings& findings_;
  llvm::SetVector<const FunctionDecl*> functions_;
  llvm::SetVector<const VarDecl*> variables_;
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
    Reach reach(program, *kernel, findings);
    for (const Space space : {Space::Nram, Space::Wram, Space::Sram}) reach.checkCapacity(space);
  }
  DiagnosticsEngine& diagnostics = program.context.getDiagnostics();
  for (const auto& [place, lacking] : findings.lackingCalls) {
    const auto& [call, reason] = lacking;
    // A template has one text, so it cannot stop for only some of its types.
    if (findings.availableCalls.contains(place)) {
      reportUnsupported(diagnostics, call->getBeginLoc(), reason);
    } else {
      reportWarning(diagnostics, call->getBeginLoc(),
                    reason + ", and is an error if it runs [bang-unsupported]");
      program.lackingCalls.push_back(lacking);
    }
  }
}

}  // namespace bangcc
