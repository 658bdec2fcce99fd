// A debugger knows nothing of a core's own copies, so each gets a reference under the user's name.
// No code uses these: rewriteVariables has given the names up.
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/Stmt.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>
#include <llvm/ADT/StringSet.h>

#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/Translate/rewrites.h"

namespace bangcc {
namespace {

using namespace clang;

struct FunctionFacts {
  llvm::StringSet<> otherNames;
  bool hasLabels = false;
};

std::string referenceTo(const VarDecl& variable, const Program& program) {
  return fmt::format(" BANGCC_SHOW({}, {});", variable.getName().str(),
                     emittedName(variable, program));
}

void showLocals(const CompoundStmt& block, const Program& program, Edits& edits) {
  // A jump cannot pass a reference.
  if (llvm::any_of(block.body(), llvm::IsaPred<SwitchCase>)) return;
  for (const Stmt* statement : block.body()) {
    const auto* declarations = dyn_cast<DeclStmt>(statement);
    if (declarations == nullptr) continue;
    for (const Decl* declaration : declarations->decls()) {
      if (onChipSpace(*declaration))
        edits.insertAfter(statement->getEndLoc(),
                          referenceTo(*cast<VarDecl>(declaration), program));
    }
  }
}

void showFileScope(const FunctionDecl& function, llvm::StringSet<> taken, const Program& program,
                   Edits& edits) {
  std::string text = isKernel(function) ? " BANGCC_SHOW_REGISTERS;" : "";
  for (const VarDecl* variable : llvm::reverse(program.variables)) {
    if (variable->isFileVarDecl() && onChipSpace(*variable) &&
        variable->getDefinition() == variable &&
        variable->getDeclContext()->getRedeclContext()->Encloses(&function) &&
        program.context.getSourceManager().isBeforeInTranslationUnit(variable->getLocation(),
                                                                     function.getLocation()) &&
        taken.insert(variable->getName()).second)
      text += referenceTo(*variable, program);
  }
  edits.insertAfter(function.getBody()->getBeginLoc(), text);
}

}  // namespace

void rewriteForDebugger(const Program& program, Edits& edits) {
  if (!program.target.isForDebugger) return;
  llvm::DenseMap<const DeclContext*, FunctionFacts> facts;
  for (const VarDecl* variable : program.variables)
    facts[variable->getDeclContext()].otherNames.insert(variable->getName());
  for (const Program::Statement& statement : program.statements) {
    FunctionFacts& around = facts[statement.function];
    around.hasLabels = around.hasLabels || isa<LabelStmt>(statement.node);
    if (const ValueDecl* named = namedBy(*statement.node); named != nullptr && !onChipSpace(*named))
      around.otherNames.insert(named->getNameAsString());
  }

  for (const FunctionDecl* function : program.functions) {
    if ((isKernel(*function) || isDeviceOnlyFunction(*function)) &&
        function->doesThisDeclarationHaveABody() && !function->isTemplateInstantiation() &&
        isa_and_nonnull<CompoundStmt>(function->getBody()) && !function->isConstexpr())
      showFileScope(*function, facts[function].otherNames, program, edits);
  }
  for (const Program::Statement& statement : program.statements) {
    if (const auto* block = dyn_cast<CompoundStmt>(statement.node);
        block != nullptr && !facts[statement.function].hasLabels)
      showLocals(*block, program, edits);
  }
}

}  // namespace bangcc
