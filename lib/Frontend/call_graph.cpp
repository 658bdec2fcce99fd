#include "bangcc/Frontend/call_graph.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>

namespace bangcc {
namespace {

using namespace clang;
using Callees = llvm::SmallVector<const FunctionDecl*>;

void addDestructor(QualType type, Callees& callees) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (record != nullptr && record->hasDefinition() && record->getDestructor() != nullptr)
    callees.push_back(record->getDestructor());
}

// The calls that no statement of the function spells.
Callees implicitCalleesOf(const FunctionDecl& function) {
  Callees callees;
  if (const auto* destructor = dyn_cast<CXXDestructorDecl>(&function)) {
    for (const FieldDecl* field : destructor->getParent()->fields())
      addDestructor(field->getType(), callees);
    for (const CXXBaseSpecifier& base : destructor->getParent()->bases())
      addDestructor(base.getType(), callees);
  } else if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
    llvm::copy_if(constructor->getParent()->methods(), std::back_inserter(callees),
                  [](const CXXMethodDecl* method) { return method->isVirtual(); });
  }
  return callees;
}

// Null if both can run.
const Stmt* branchNotTaken(const Stmt& statement, const ASTContext& context) {
  const auto* branch = dyn_cast<IfStmt>(&statement);
  const Expr* condition = branch != nullptr ? branch->getCond() : nullptr;
  bool value = false;
  if (condition == nullptr || condition->isValueDependent() || condition->HasSideEffects(context) ||
      !condition->EvaluateAsBooleanCondition(value, context))
    return nullptr;
  return value ? branch->getElse() : branch->getThen();
}

void add(const Stmt& statement, bool isTaken, const ASTContext& context, CallGraph::Node& node) {
  if (isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(statement)) return;
  node.statements.push_back({&statement, isTaken});
  // The pattern of a generic lambda never runs, but its text must be translated.
  for (const FunctionDecl* callee : calleesOf(statement))
    node.calls.push_back({callee, isTaken && !callee->isTemplated()});
  const Stmt* skipped = branchNotTaken(statement, context);
  for (const Stmt* part : partsOf(statement)) add(*part, isTaken && part != skipped, context, node);
}

// What is not a template in a system header cannot name the user's code.
bool mayRunUserCode(const FunctionDecl& definition) {
  return isUserCode(definition) || definition.getTemplateInstantiationPattern() != nullptr ||
         !definition.isUserProvided();
}

}  // namespace

bool isUserCode(const Decl& declaration) {
  return !declaration.getASTContext().getSourceManager().isInSystemHeader(
      declaration.getLocation());
}

const ValueDecl* namedBy(const Stmt& statement) {
  if (const auto* name = dyn_cast<DeclRefExpr>(&statement)) return name->getDecl();
  if (const auto* member = dyn_cast<MemberExpr>(&statement)) return member->getMemberDecl();
  if (const auto* construction = dyn_cast<CXXConstructExpr>(&statement))
    return construction->getConstructor();
  if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(&statement))
    return inherited->getConstructor();
  return nullptr;
}

llvm::SmallVector<const Stmt*> codeOf(const FunctionDecl& function) {
  llvm::SmallVector<const Stmt*> code;
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
    for (const CXXCtorInitializer* initialiser : constructor->inits())
      code.push_back(initialiser->getInit());
  }
  code.push_back(function.getBody());
  llvm::erase(code, nullptr);
  return code;
}

llvm::SmallVector<const Stmt*> partsOf(const Stmt& statement) {
  llvm::SmallVector<const Stmt*> parts;
  if (const auto* lambda = dyn_cast<LambdaExpr>(&statement)) {
    llvm::append_range(parts, lambda->capture_inits());
  } else if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(&statement)) {
    parts.push_back(argument->getParam()->getDefaultArg());
  } else if (const auto* member = dyn_cast<CXXDefaultInitExpr>(&statement)) {
    parts.push_back(member->getField()->getInClassInitializer());
  } else {
    llvm::append_range(parts, statement.children());
  }
  if (const auto* list = dyn_cast<InitListExpr>(&statement))
    parts.push_back(list->getArrayFiller());
  if (const auto* declarations = dyn_cast<DeclStmt>(&statement)) {
    if (const auto* tuple = dyn_cast<DecompositionDecl>(*declarations->decl_begin())) {
      for (const BindingDecl* binding : tuple->bindings()) {
        if (const VarDecl* holder = binding->getHoldingVar()) parts.push_back(holder->getInit());
      }
    }
  }
  llvm::erase(parts, nullptr);
  return parts;
}

Callees calleesOf(const Stmt& statement) {
  Callees callees = {dyn_cast_or_null<FunctionDecl>(namedBy(statement))};
  if (isa<CXXConstructExpr, InitListExpr, CXXParenListInitExpr, CXXBindTemporaryExpr>(statement)) {
    if (const QualType type = cast<Expr>(statement).getType(); !type.isNull())
      addDestructor(type, callees);
  } else if (const auto* lambda = dyn_cast<LambdaExpr>(&statement)) {
    callees.push_back(lambda->getCallOperator());
    if (const FunctionTemplateDecl* generic = lambda->getDependentCallOperator())
      llvm::append_range(callees, generic->specializations());
  } else if (const auto* allocation = dyn_cast<CXXNewExpr>(&statement)) {
    callees.push_back(allocation->getOperatorNew());
  } else if (const auto* release = dyn_cast<CXXDeleteExpr>(&statement)) {
    callees.push_back(release->getOperatorDelete());
  }
  llvm::erase(callees, nullptr);
  return callees;
}

const CallGraph::Node& CallGraph::nodeOf(const FunctionDecl& definition) const {
  const auto [entry, isNew] = nodes_.try_emplace(&definition);
  Node& node = entry->second;
  if (!isNew) return node;
  for (const Stmt* code : codeOf(definition)) add(*code, true, definition.getASTContext(), node);
  for (const FunctionDecl* callee : implicitCalleesOf(definition))
    node.calls.push_back({callee, true});
  return node;
}

std::vector<const FunctionDecl*> CallGraph::reachedFrom(ArrayRef<const FunctionDecl*> roots,
                                                        Branches branches) const {
  llvm::SetVector<const FunctionDecl*> reached;
  const auto reach = [&](const FunctionDecl& function) {
    const FunctionDecl* definition = function.getDefinition();
    if (definition != nullptr && mayRunUserCode(*definition)) reached.insert(definition);
  };
  for (const FunctionDecl* root : roots) reach(*root);
  // The list grows on the way.
  for (std::size_t walked = 0; walked < reached.size();) {
    for (const Call& call : nodeOf(*reached[walked++]).calls) {
      if (call.isTaken || branches == Branches::All) reach(*call.callee);
    }
  }
  return {reached.begin(), reached.end()};
}

bool CallGraph::reaches(const FunctionDecl& function,
                        llvm::function_ref<bool(const Stmt&)> test) const {
  return llvm::any_of(reachedFrom(&function, Branches::All), [&](const FunctionDecl* reached) {
    return llvm::any_of(nodeOf(*reached).statements,
                        [&](const Statement& statement) { return test(*statement.node); });
  });
}

}  // namespace bangcc
