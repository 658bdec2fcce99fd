// The expressions in which the classes half and bfloat16_t cannot act as the built-in types that
// were parsed: see runtime/include/bangcc/half_rewrites.h.
#include <clang/AST/ExprCXX.h>
#include <fmt/core.h>
#include <llvm/ADT/MapVector.h>

#include "bangcc/Frontend/float16.h"
#include "bangcc/Translate/rewrites.h"

namespace bangcc {
namespace {

using namespace clang;

QualType writtenType(const Expr* expression) {
  return expression->IgnoreParenImpCasts()->getType();
}
bool isFloat16(const Expr* expression) { return bangcc::isFloat16(writtenType(expression)); }

// One ?: as written, in all of its instantiations.
struct Choice {
  const ConditionalOperator* node = nullptr;
  bool isMixed = false;
  bool needsBothTypes = false;  // to stay an lvalue, or to bring half and bfloat16_t together
  llvm::SmallVector<const Expr*> arms;
};

std::vector<Choice> mixedChoices(const Program& program) {
  llvm::MapVector<SourceLocation, Choice> choices;
  for (const Program::Statement& statement : program.statements) {
    const auto* node = dyn_cast<ConditionalOperator>(statement.node);
    if (node == nullptr || node->isTypeDependent()) continue;
    Choice& choice = choices[node->getQuestionLoc()];
    choice.node = node;
    const Expr* first = node->getTrueExpr();
    const Expr* second = node->getFalseExpr();
    choice.needsBothTypes = choice.needsBothTypes || node->isGLValue();
    if ((!isFloat16(first) && !isFloat16(second)) || !node->getType()->isArithmeticType() ||
        writtenType(first)->isVoidType() || writtenType(second)->isVoidType() ||
        program.context.hasSameUnqualifiedType(writtenType(first), writtenType(second)))
      continue;
    choice.isMixed = true;
    choice.needsBothTypes = choice.needsBothTypes || (isFloat16(first) && isFloat16(second));
    choice.arms.push_back(isFloat16(first) ? first : second);
  }
  std::vector<Choice> mixed;
  for (auto& [place, choice] : choices) {
    if (choice.isMixed) mixed.push_back(std::move(choice));
  }
  return mixed;
}

void rewriteVarargs(const CallExpr& call, Edits& edits) {
  QualType callee = call.getCallee()->getType();
  if (call.getDirectCallee() != nullptr) callee = call.getDirectCallee()->getType();
  if (callee->isPointerType()) callee = callee->getPointeeType();
  const auto* prototype = callee->getAs<FunctionProtoType>();
  if (prototype == nullptr || !prototype->isVariadic()) return;
  for (unsigned index = prototype->getNumParams(); index < call.getNumArgs(); ++index) {
    if (isFloat16(call.getArg(index)))
      edits.wrap(call.getArg(index)->getSourceRange(), "__bangcc_vararg(", ")");
  }
}

// No reference binds to a bit-field:  s.f *= h  ->  ({ auto&& o = s; o.f = o.f * (h); })
void rewriteBitFieldUpdate(const CompoundAssignOperator& update, Edits& edits) {
  const auto* member = dyn_cast<MemberExpr>(update.getLHS());
  if (member == nullptr || !member->refersToBitField() || !isFloat16(update.getRHS())) return;
  const std::string field = member->getMemberDecl()->getName().str();
  const std::string operation =
      BinaryOperator::getOpcodeStr(BinaryOperator::getOpForCompoundAssignment(update.getOpcode()))
          .str();
  if (member->isImplicitAccess()) {
    edits.replace(update.getOperatorLoc(), fmt::format("= {} {} (", field, operation));
    edits.insertAfter(update.getEndLoc(), ")");
    return;
  }
  while (member->getOperatorLoc().isInvalid())  // a member of an anonymous struct
    member = cast<MemberExpr>(member->getBase()->IgnoreImplicit());
  edits.wrap(update.getSourceRange(), "__extension__({ auto&& bangccObject = ", "); })");
  edits.replace(
      {member->getOperatorLoc(), update.getOperatorLoc()},
      fmt::format("; {0} = {0} {1} (",
                  "bangccObject" + edits.spelling(member->getOperatorLoc()) + field, operation));
}

// C++ applies one conversion of a class at a time. So where the program's class converts to or from
// a half, and that converts again, the first step is spelled out.
class ConversionChains {
 public:
  explicit ConversionChains(const Program& program) : program_(program) {
    for (const FunctionDecl* function : program.functions) {
      if (function->doesThisDeclarationHaveABody() && !function->isTemplated())
        ++instantiations_[function->getEndLoc()];
    }
  }

  void visit(const CastExpr& conversion, const FunctionDecl* function) {
    const Expr* operand = conversion.getSubExpr();
    const auto* construction = dyn_cast<CXXConstructExpr>(operand->IgnoreImplicit());
    const auto* inner = dyn_cast<ImplicitCastExpr>(operand);
    if (conversion.getCastKind() == CK_ConstructorConversion && isa<ImplicitCastExpr>(conversion) &&
        construction != nullptr && construction->getNumArgs() != 0) {
      const Expr& argument = *construction->getArg(0);
      add(argument, argument.getType(), writtenType(&argument), function);
    } else if (inner != nullptr && inner->getCastKind() == CK_UserDefinedConversion) {
      add(*inner, inner->getType(), conversion.getType(), function);
    }
  }

  // One text serves all instantiations, so they must agree. Or else the compiler objects.
  void rewrite(Edits& edits) const {
    for (const auto& [range, step] : steps_) {
      if (!step.isNeeded || step.type.isNull() || step.missing != 0) continue;
      edits.wrap({range.first, range.second},
                 fmt::format("static_cast<{}>(", spellingOf(step.type, program_.context)), ")");
    }
  }

 private:
  struct Step {
    QualType type;  // null if instantiations disagree
    int missing;    // instantiations that have no such step
    bool isNeeded = false;
  };

  void add(const Expr& first, QualType middle, QualType other, const FunctionDecl* function) {
    if (!middle->isArithmeticType() || !other->isArithmeticType() ||
        (function != nullptr && function->isTemplated()))
      return;
    middle = middle.getCanonicalType().getUnqualifiedType();
    const int expected = function == nullptr ? 1 : instantiations_.lookup(function->getEndLoc());
    Step& step =
        steps_.insert({{first.getBeginLoc(), first.getEndLoc()}, {middle, expected}}).first->second;
    if (step.type != middle) step.type = {};
    step.missing = std::max(0, step.missing - 1);
    step.isNeeded = step.isNeeded || ((bangcc::isFloat16(middle) || bangcc::isFloat16(other)) &&
                                      !program_.context.hasSameUnqualifiedType(middle, other));
  }

  const Program& program_;
  llvm::DenseMap<SourceLocation, int> instantiations_;
  llvm::MapVector<std::pair<SourceLocation, SourceLocation>, Step> steps_;
};

}  // namespace

std::vector<const Expr*> rewriteHalfChoices(const Program& program, Edits& edits) {
  std::vector<const Expr*> arms;
  for (const Choice& choice : mixedChoices(program)) {
    if (choice.needsBothTypes) {
      edits.wrap(choice.node->getSourceRange(), "BANGCC_CHOOSE((", "))");
      edits.replace(choice.node->getQuestionLoc(), "), (");
      edits.replace(choice.node->getColonLoc(), "), (");
    } else {
      edits.wrap(choice.node->getSourceRange(), "__bangcc_chosen(", ")");
      llvm::append_range(arms, choice.arms);
    }
  }
  return arms;
}

void rewriteHalf(const Program& program, const std::vector<const Expr*>& arms, Edits& edits) {
  ConversionChains chains(program);
  for (const Program::Statement& statement : program.statements) {
    if (const auto* conversion = dyn_cast<CastExpr>(statement.node)) {
      chains.visit(*conversion, statement.function);
    } else if (const auto* update = dyn_cast<CompoundAssignOperator>(statement.node)) {
      rewriteBitFieldUpdate(*update, edits);
    } else if (const auto* literal = dyn_cast<FloatingLiteral>(statement.node);
               literal != nullptr && literal->getType()->isHalfType()) {
      const std::string digits =
          StringRef(edits.spelling(literal->getLocation())).drop_back().str();
      edits.replace(literal->getLocation(), fmt::format("__bangcc_half({})", digits));
    }
  }
  // These come last, so that they go around the others.
  chains.rewrite(edits);
  for (const Expr* arm : arms) edits.wrap(arm->getSourceRange(), "__bangcc_arm(", ")");
  for (const Program::Statement& statement : program.statements) {
    if (const auto* call = dyn_cast<CallExpr>(statement.node)) rewriteVarargs(*call, edits);
  }
}

}  // namespace bangcc
