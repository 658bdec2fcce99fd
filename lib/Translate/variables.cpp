// On-chip variables: see runtime/include/bangcc/rewrites.h for what they become.
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/MapVector.h>

#include "bangcc/Frontend/diagnostics.h"
#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/Translate/output.h"
#include "bangcc/Translate/rewrites.h"

namespace bangcc {
namespace {

using namespace clang;

// The variables of one declaration.
using Group = std::vector<const VarDecl*>;

bool hasInitialValue(const VarDecl& variable) {
  const auto* construction = dyn_cast_or_null<CXXConstructExpr>(variable.getInit());
  if (construction == nullptr) return variable.hasInit();
  return !construction->getConstructor()->isTrivial() || construction->getNumArgs() != 0 ||
         construction->requiresZeroInitialization();
}

bool isConstant(const VarDecl* variable) {
  if (!hasInitialValue(*variable)) return true;
  const Expr& value = *variable->getInit();
  // To the parse an on-chip address is a constant, but each core has its own.
  return !variable->getType()->isDependentType() && !value.isInstantiationDependent() &&
         variable->getASTContext().getBaseElementType(variable->getType())->isArithmeticType() &&
         value.isConstantInitializer(variable->getASTContext(), false);
}

std::string describe(const VarDecl& variable, const std::string& name, bool startsInitialised) {
  return fmt::format(
      "BANGCC_VARIABLE(BANGCC_{}, {}, {}, {}, {});",
      nameOf(onChipSpace(variable).value_or(Space::Nram)), name, quote(variable.getName()),
      variable.getASTContext().getSourceManager().getPresumedLineNumber(variable.getLocation()),
      startsInitialised && hasInitialValue(variable) ? "__builtin_addressof(" + name + ")"
                                                     : "nullptr");
}

SourceRange rangeOf(const Group& group) {
  return {group.front()->getOuterLocStart(), group.front()->getLocation()};
}

// Its constructor must run at its place in the core's memory, since it may use that address.
bool hasConstructor(const VarDecl& variable) {
  const CXXRecordDecl* record =
      variable.getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return record != nullptr && record->hasDefinition() && !variable.getType()->isDependentType() &&
         (!record->hasTrivialDefaultConstructor() || !record->hasTrivialDestructor());
}

// Whether the declaration can become a typedef.
bool spellsItsType(const VarDecl& variable) {
  const QualType written = variable.getTypeSourceInfo()->getType();
  return isImplicitlyStatic(variable) && !variable.isConstexpr() &&
         written->getContainedDeducedType() == nullptr && !written->isIncompleteArrayType() &&
         llvm::none_of(variable.specific_attrs<AlignedAttr>(),
                       [](const AlignedAttr* alignment) { return alignment->isAlignas(); });
}

// &member, an array member as a pointer, or 'this' as a value.
bool takesOwnAddress(const Stmt& statement) {
  const auto isThis = [](const Stmt* part) {
    const auto* value = dyn_cast<Expr>(part);
    return value != nullptr && isa<CXXThisExpr>(value->IgnoreParenImpCasts());
  };
  if (isa<MemberExpr, ImplicitCastExpr, ParenExpr, ArraySubscriptExpr>(statement)) return false;
  const auto* unary = dyn_cast<UnaryOperator>(&statement);
  return llvm::any_of(partsOf(statement), [&](const Stmt* part) {
    const auto* value = dyn_cast<Expr>(part);
    const auto* member =
        value != nullptr ? dyn_cast<MemberExpr>(value->IgnoreParenImpCasts()) : nullptr;
    return isThis(part) || (member != nullptr && isThis(member->getBase()) &&
                            (member->getType()->isArrayType() ||
                             (unary != nullptr && unary->getOpcode() == UO_AddrOf)));
  });
}

// Any other object is made elsewhere and copied, which leaves a pointer into it pointing there.
void checkCopyable(const VarDecl& variable, const Program& program) {
  const auto* construction = variable.hasInit()
                                 ? dyn_cast<CXXConstructExpr>(variable.getInit()->IgnoreImplicit())
                                 : nullptr;
  if (construction == nullptr ||
      !program.calls.reaches(*construction->getConstructor(), takesOwnAddress))
    return;
  reportUnsupported(
      program.context.getDiagnostics(), variable.getLocation(),
      fmt::format("the constructor of '{}' uses the object's address; declare it in a "
                  "function, alone, with a plain type and without 'static'",
                  variable.getName().str()));
}

// __nram__ T x(1);  ->  typedef __nram__ T x; new (its place) x(1);
void constructInPlace(const DeclStmt& statement, const VarDecl& variable, const Program& program,
                      Edits& edits) {
  const std::string name = emittedName(variable, program);
  edits.insertBefore(variable.getInnerLocStart(), "typedef ");
  if (name != variable.getName()) edits.replace(variable.getLocation(), name);
  edits.detachInitialiser(
      variable.getLocation(), statement.getEndLoc(),
      fmt::format("; static {} BANGCC_CONSTRUCT({}, {})", describe(variable, name, false), name,
                  hasInitialValue(variable)));
}

// In an unnamed namespace, because many files of one library define the same name.
void declareAtFileScope(const Group& group, Edits& edits) {
  const bool needsLinkage = group.front()->isInExternCContext();
  std::string after;
  for (const VarDecl* variable : group) {
    after += variable->isThisDeclarationADefinition() == VarDecl::Definition
                 ? " " + describe(*variable, variable->getName().str(), true)
                 : fmt::format(" BANGCC_FORWARD({});", variable->getName().str());
  }
  edits.wrapDeclaration(rangeOf(group),
                        needsLinkage ? R"(extern "C++" { namespace { )" : "namespace { ",
                        after + (needsLinkage ? " } }" : " }"));
}

void declareInFunction(const DeclStmt& statement, const Group& group, const Program& program,
                       Edits& edits) {
  // A computed initial value is worked out in an ordinary local, each time that control passes.
  const bool runsAgain = isImplicitlyStatic(*group.front());
  const bool isFixed = llvm::all_of(group, isConstant);
  if (runsAgain && isFixed) edits.insertBefore(group.front()->getInnerLocStart(), "static ");
  if (!runsAgain && !isFixed) {
    reportUnsupported(group.front()->getASTContext().getDiagnostics(), group.front()->getLocation(),
                      "a static on-chip variable needs a constant initial value");
  }
  std::string after;
  for (const VarDecl* variable : group) {
    const std::string name = emittedName(*variable, program);
    if (name != variable->getName()) edits.replace(variable->getLocation(), name);
    after += " static " + describe(*variable, name, isFixed);
    if (runsAgain && hasInitialValue(*variable))
      after += fmt::format(" BANGCC_INITIALISE({});", name);
  }
  edits.insertAfter(statement.getEndLoc(), after);
}

// All cores share the one variable, so no core can give it a value of its own.
void declareInGdram(const DeclStmt& statement, const Group& group, Edits& edits) {
  if (!llvm::all_of(group, isConstant)) {
    reportUnsupported(group.front()->getASTContext().getDiagnostics(), group.front()->getLocation(),
                      "a variable in GDRAM needs a constant initial value");
  }
  if (isImplicitlyStatic(*group.front()))
    edits.insertBefore(group.front()->getInnerLocStart(), "static ");
  for (const VarDecl* variable : group)
    edits.insertAfter(statement.getEndLoc(),
                      fmt::format(" BANGCC_GDRAM_VARIABLE({});", variable->getName().str()));
}

// The name that a member or an element belongs to.
const DeclRefExpr* variableUnder(const Expr* operand) {
  operand = operand->IgnoreParenImpCasts();
  if (const auto* member = dyn_cast<MemberExpr>(operand)) return variableUnder(member->getBase());
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(operand))
    return variableUnder(element->getBase());
  return dyn_cast<DeclRefExpr>(operand);
}

class VariableRewriter {
 public:
  VariableRewriter(const Program& program, Edits& edits) : program_(program), edits_(edits) {
    for (const VarDecl* variable : program.variables) {
      if (!onChipSpace(*variable) || !hasConstructor(*variable)) continue;
      constructed_.insert(variable->getLocation());
      if (variable->getType().isDestructedType() != QualType::DK_none)
        destroyed_.insert(variable->getLocation());
    }
    for (const Program::Statement& statement : program.statements) {
      if (const auto* call = dyn_cast<CallExpr>(statement.node)) noteConstantUses(*call);
    }
  }

  void rewriteFileScope() {
    llvm::MapVector<SourceLocation, Group> onChip;
    for (const VarDecl* variable : program_.variables) {
      if (!variable->isFileVarDecl()) continue;
      if (onChipSpace(*variable)) {
        checkCopyable(*variable, program_);
        onChip[variable->getOuterLocStart()].push_back(variable);
      }
      if (isGdramVariable(*variable) &&
          variable->isThisDeclarationADefinition() == VarDecl::Definition) {
        if (variable->isExternallyVisible())
          edits_.insertBefore(variable->getInnerLocStart(), "BANGCC_OWN_SYMBOL ");
        edits_.wrapDeclaration(
            rangeOf({variable}), "",
            fmt::format(" BANGCC_GDRAM_VARIABLE({});", variable->getName().str()));
      }
    }
    for (const auto& [start, group] : onChip) declareAtFileScope(group, edits_);
  }

  // Parents come before their children in the list.
  void rewriteFunctions() {
    for (const Program::Statement& statement : program_.statements) {
      const Stmt* node = statement.node;
      if (isa<CompoundStmt, SwitchCase, LabelStmt>(node)) {
        standalone_.insert(node->child_begin(), node->child_end());
      } else if (const auto* address = dyn_cast<UnaryOperator>(node);
                 address != nullptr && address->getOpcode() == UO_AddrOf) {
        addressTaken_.insert(address->getSubExpr()->IgnoreParens());
      } else if (const auto* declaration = dyn_cast<DeclStmt>(node)) {
        rewriteDeclaration(*declaration);
      } else if (const auto* use = dyn_cast<DeclRefExpr>(node)) {
        rewriteUse(*use);
      }
    }
  }

 private:
  void rewriteDeclaration(const DeclStmt& statement) {
    Group group;
    for (const Decl* declaration : statement.decls()) {
      const auto* variable = dyn_cast<VarDecl>(declaration);
      if (variable != nullptr && (onChipSpace(*variable) || isGdramVariable(*variable)))
        group.push_back(variable);
    }
    if (group.empty()) return;
    for (const VarDecl* variable : group) declarationEnds_[variable] = statement.getEndLoc();
    const VarDecl& first = *group.front();
    if (statement.isSingleDecl() && standalone_.contains(&statement) &&
        constructed_.contains(first.getLocation()) && spellsItsType(first)) {
      if (!inPlace_.insert(first.getLocation()).second) return;
      constructInPlace(statement, first, program_, edits_);
      if (destroyed_.contains(first.getLocation()))
        edits_.insertAfter(statement.getEndLoc(),
                           fmt::format(" BANGCC_DESTROY({});", emittedName(first, program_)));
      return;
    }
    for (const VarDecl* variable : group) {
      if (onChipSpace(*variable)) checkCopyable(*variable, program_);
    }
    // The template as written comes first, and decides for its instantiations.
    if (!declared_.insert(statement.getEndLoc()).second) return;

    const bool isOnChip = onChipSpace(*group.front()).has_value();
    const auto variables = llvm::count_if(statement.decls(), llvm::IsaPred<VarDecl>);
    if (standalone_.contains(&statement) && static_cast<std::size_t>(variables) == group.size()) {
      isOnChip ? declareInFunction(statement, group, program_, edits_)
               : declareInGdram(statement, group, edits_);
    } else {
      reportUnsupported(program_.context.getDiagnostics(), group.front()->getLocation(),
                        fmt::format("{} needs a statement of its own",
                                    isOnChip ? "an on-chip variable" : "a variable in GDRAM"));
    }
  }

  // A call such as std::size(buffer) must stay a constant expression, and needs no address.
  void noteConstantUses(const CallExpr& call) {
    if (call.isInstantiationDependent()) return;
    llvm::SmallVector<const Expr*> operands(call.arguments());
    operands.push_back(call.getCallee());
    for (const Expr* operand : operands) {
      const DeclRefExpr* use = variableUnder(operand);
      if (use == nullptr || !onChipSpace(*use->getDecl())) continue;
      bool& isConstant = isConstantUse_.try_emplace(use->getLocation(), true).first->second;
      isConstant = isConstant && call.isPRValue() && call.getType()->isArithmeticType() &&
                   call.isCXX11ConstantExpr(program_.context);
    }
  }

  void rewriteUse(const DeclRefExpr& use) {
    if (!onChipSpace(*use.getDecl())) return;
    const auto& variable = cast<VarDecl>(*use.getDecl());
    const bool isByOwnName = !use.hasQualifier() && use.getFoundDecl() == use.getDecl();
    const std::string name = isByOwnName ? emittedName(variable, program_) : fullName(variable);
    const bool isInPlace = inPlace_.contains(variable.getLocation());
    const bool isEvaluated =
        use.isNonOdrUse() == NOUR_None && (isInPlace || !isConstantUse_.lookup(use.getLocation()));
    if (isEvaluated && hasPlace(variable, use)) {
      edits_.replace(use.getSourceRange(), fmt::format("BANGCC_AT({})", name));
    } else if (isInPlace) {
      edits_.replace(use.getSourceRange(), fmt::format("BANGCC_UNEVALUATED({})", name));
    } else if (program_.target.isForDebugger) {
      edits_.replace(use.getSourceRange(), name);
    }
  }

  // Until its statement ends a variable has a value, but no place.
  bool hasPlace(const VarDecl& variable, const DeclRefExpr& use) const {
    const SourceLocation end = declarationEnds_.lookup(&variable);
    if (end.isInvalid() ||
        !program_.context.getSourceManager().isBeforeInTranslationUnit(use.getLocation(), end))
      return true;
    if (!hasInitialValue(variable) || !variable.getType()->isScalarType() ||
        addressTaken_.contains(&use)) {
      reportUnsupported(program_.context.getDiagnostics(), use.getLocation(),
                        fmt::format("declare '{}' in an earlier statement than this use",
                                    variable.getName().str()));
    }
    return false;
  }

  const Program& program_;
  Edits& edits_;
  llvm::DenseSet<const Stmt*> standalone_;
  llvm::DenseSet<const Stmt*> addressTaken_;
  // By where each is written, since a template's instantiations share their text.
  llvm::DenseSet<SourceLocation> declared_;
  llvm::DenseSet<SourceLocation> constructed_;
  llvm::DenseSet<SourceLocation> destroyed_;
  llvm::DenseSet<SourceLocation> inPlace_;
  llvm::DenseMap<SourceLocation, bool> isConstantUse_;
  llvm::DenseMap<const VarDecl*, SourceLocation> declarationEnds_;
};

}  // namespace

std::string emittedName(const VarDecl& variable, const Program& program) {
  if (!program.target.isForDebugger) return variable.getName().str();
  return variable.isFileVarDecl() ? fullName(variable) : variable.getName().str() + "_declared";
}

void rewriteVariables(const Program& program, Edits& edits) {
  VariableRewriter rewriter(program, edits);
  rewriter.rewriteFileScope();
  rewriter.rewriteFunctions();
}

}  // namespace bangcc
