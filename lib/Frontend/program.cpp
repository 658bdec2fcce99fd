#include "bangcc/Frontend/program.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/RecursiveASTVisitor.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

#include "bangcc/Frontend/diagnostics.h"
#include "bangcc/Frontend/nesting.h"
#include "bangcc/Frontend/qualifiers.h"

namespace bangcc {
namespace {

using namespace clang;

// NOLINTBEGIN(readability-identifier-naming): the visitor's names are Clang's
class Collector : public RecursiveASTVisitor<Collector> {
 public:
  explicit Collector(Program& program) : program_(program) {}

  static bool shouldVisitTemplateInstantiations() { return true; }

  bool TraverseDecl(Decl* declaration) {
    if (declaration == nullptr) return true;
    if (!isUserCode(*declaration)) return true;

    const auto* function = dyn_cast<FunctionDecl>(declaration);
    if (const auto* variable = dyn_cast<VarDecl>(declaration))
      program_.variables.push_back(variable);
    if (const auto* record = dyn_cast<CXXRecordDecl>(declaration);
        record != nullptr && record->isThisDeclarationADefinition())
      program_.records.push_back(record);
    const llvm::SaveAndRestore outerField(isInField_, isInField_ || isa<FieldDecl>(declaration));
    if (function == nullptr) return RecursiveASTVisitor::TraverseDecl(declaration);

    program_.functions.push_back(function);
    const llvm::SaveAndRestore outerFunction(function_, function);
    const llvm::SaveAndRestore outerLambda(isInLambda_, false);
    return RecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool TraverseLambdaExpr(LambdaExpr* lambda) {
    const llvm::SaveAndRestore outerLambda(isInLambda_, true);
    if (const FunctionTemplateDecl* generic = lambda->getDependentCallOperator()) {
      for (const FunctionDecl* instance : generic->specializations())
        TraverseStmt(instance->getBody());
    }
    return RecursiveASTVisitor::TraverseLambdaExpr(lambda);
  }

  bool dataTraverseStmtPre(Stmt* statement) {
    if (depth_ == maxNesting && !program_.context.getDiagnostics().hasErrorOccurred()) {
      reportError(program_.context.getDiagnostics(), statement->getEndLoc(),
                  fmt::format("this is nested more than {} levels deep", maxNesting));
    }
    if (depth_ == maxNesting) return false;
    ++depth_;
    return true;
  }
  bool dataTraverseStmtPost(Stmt* /*statement*/) {
    --depth_;
    return true;
  }

  bool VisitStmt(Stmt* statement) {
    program_.statements.push_back({statement, function_, isInLambda_, isInField_});
    return true;
  }

 private:
  Program& program_;
  const FunctionDecl* function_ = nullptr;
  bool isInLambda_ = false;
  bool isInField_ = false;
  unsigned depth_ = 0;
};
// NOLINTEND(readability-identifier-naming)

void markDeviceCode(Program& program) {
  std::vector<const FunctionDecl*> roots;
  llvm::copy_if(program.functions, std::back_inserter(roots),
                [](const FunctionDecl* function) { return hasDeviceQualifier(*function); });
  program.deviceFunctions = program.calls.reachedFrom(roots, Branches::All);
  llvm::DenseSet<const Stmt*> reached;
  for (const FunctionDecl* function : program.deviceFunctions) {
    for (const CallGraph::Statement& statement : program.calls.nodeOf(*function).statements)
      reached.insert(statement.node);
  }
  // The graph leaves out what is never evaluated, such as the operand of a decltype.
  const llvm::DenseSet<const FunctionDecl*> functions(program.deviceFunctions.begin(),
                                                      program.deviceFunctions.end());
  for (Program::Statement& statement : program.statements)
    statement.isOnDevice =
        functions.contains(statement.function) || reached.contains(statement.node);
}

}  // namespace

// What is precompiled is never the user's, and need not be loaded.
void collect(Program& program) {
  Collector collector(program);
  for (Decl* declaration : program.context.getTranslationUnitDecl()->noload_decls()) {
    // A lambda's class is reached through the lambda.
    const auto* record = dyn_cast<CXXRecordDecl>(declaration);
    if (record == nullptr || !record->isLambda()) collector.TraverseDecl(declaration);
  }
  if (!program.context.getDiagnostics().hasErrorOccurred()) markDeviceCode(program);
}

}  // namespace bangcc
