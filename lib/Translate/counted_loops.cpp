#include "bangcc/Translate/counted_loops.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringSet.h>

#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/Translate/loads.h"
#include "bangcc/Translate/rewrites.h"
#include "bangcc/counted_loop.h"
#include "bangcc/scalar_window.h"

namespace bangcc {
namespace {

using namespace clang;

// The output's text for a number that is affine in the counter: see bangcc/counted_loop.h.
struct AffineText {
  std::string text;
  bool varies = false;
  std::vector<SourceRange> operations = {};  // the user's, which it proves not to overflow
};
using MaybeAffine = std::optional<AffineText>;

AffineText invariant(const std::string& value) {
  return {fmt::format("::__bangcc_invariant({})", value)};
}

MaybeAffine combine(char operation, MaybeAffine left, const MaybeAffine& right) {
  constexpr std::size_t maxText = 2000;
  if (!left || !right || (operation == '*' && left->varies && right->varies) ||
      left->text.size() + right->text.size() > maxText)
    return std::nullopt;
  left->text = fmt::format("::__bangcc_combine<'{}'>({}, {})", operation, left->text, right->text);
  left->varies |= right->varies;
  llvm::append_range(left->operations, right->operations);
  return left;
}

bool isPlainInteger(QualType type) {
  return type->isBuiltinType() && type->isIntegerType() && !type->isBooleanType() &&
         !type->isSpecificBuiltinType(BuiltinType::Int128) &&
         !type->isSpecificBuiltinType(BuiltinType::UInt128);
}

std::string spellingOfInteger(QualType type) {
  return type.getCanonicalType().getUnqualifiedType().getAsString();
}

MaybeAffine convertedTo(QualType type, MaybeAffine value) {
  if (!value || !isPlainInteger(type)) return std::nullopt;
  value->text = fmt::format("::__bangcc_as<{}>({})", spellingOfInteger(type), value->text);
  return value;
}

// Such as expf, which can neither reach memory nor leave the loop.
bool isArithmetic(const CallExpr& call) {
  const FunctionDecl* callee = call.getDirectCallee();
  return callee != nullptr && !isUserCode(*callee) && !isa<CXXMethodDecl>(callee) &&
         !callee->isVariadic() && callee->getReturnType()->isArithmeticType() &&
         llvm::all_of(callee->parameters(),
                      [](const ParmVarDecl* each) { return each->getType()->isArithmeticType(); });
}

// The check would name an element of a pack outside its expansion.
bool takesPack(const FunctionDecl& function) {
  const FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  return pattern != nullptr && llvm::any_of(pattern->parameters(), [](const ParmVarDecl* each) {
    return each->isParameterPack();
  });
}

// Of `for (T i = start; i < end; i += step)`, in one instantiation.
class LoopAnalysis {
 public:
  LoopAnalysis(const ForStmt& loop, const Program& program) : loop_(loop), program_(program) {}

  // The check that admits the loop. Empty if there can be none.
  std::string analyse() {
    const auto* test = dyn_cast_or_null<BinaryOperator>(loop_.getCond());
    const auto* start = dyn_cast_or_null<DeclStmt>(loop_.getInit());
    if (test == nullptr || start == nullptr || !start->isSingleDecl() ||
        loop_.getInc() == nullptr || (test->getOpcode() != BO_LT && test->getOpcode() != BO_LE))
      return "";
    counter_ = dyn_cast<VarDecl>(start->getSingleDecl());
    if (counter_ == nullptr || !counter_->hasLocalStorage() ||
        !isPlainInteger(counter_->getType()) || counter_->getType().hasQualifiers() ||
        counter_->getType()->getContainedAutoType() != nullptr ||
        namedBy(*test->getLHS()->IgnoreParenImpCasts()) != counter_ || isShort(*test) ||
        !visit(loop_.getBody(), true) || changed_.contains(counter_))
      return "";
    const MaybeAffine step = stepOf(*loop_.getInc());
    const MaybeAffine end =
        combine('+', integer(*test->getRHS()), invariant(test->getOpcode() == BO_LE ? "1" : "0"));
    const MaybeAffine compared = integer(*test->getLHS());
    const std::vector<std::string> accesses = describeAccesses();
    if (!step || !end || step->varies || end->varies || !compared || accesses.empty()) return "";
    for (const auto& operations : {step->operations, end->operations})
      llvm::append_range(covered, operations);
    return fmt::format(
        "__extension__({{ const long long __bangcc_count = "
        "::__bangcc_turns(::__bangcc_invariant({0}), {1}, {2}); "
        "const __bangcc_affine __bangcc_index = ::__bangcc_counter({0}, __bangcc_count, {2}); "
        "__bangcc_count != 0 && ::__bangcc_is_exact({3}) && ::__bangcc_admit(__bangcc_count, "
        "{{{4}}}); }})",
        counter_->getName().str(), end->text, step->text, compared->text,
        fmt::join(accesses, ", "));
  }

  std::vector<SourceRange> covered;

 private:
  struct Access {
    const Expr* place;
    unsigned bits;
    bool isInEveryTurn;
    MaybeAffine address = {};
    bool isRepeat = false;  // of a load that every turn has made before
  };

  // Known to have too few turns, so that the check would only slow the compiler down.
  bool isShort(const BinaryOperator& test) const {
    const auto valueOf = [&](const Expr* value) {
      const auto constant =
          value != nullptr ? value->getIntegerConstantExpr(program_.context) : std::nullopt;
      return constant ? constant->tryExtValue() : std::nullopt;
    };
    const std::optional<std::int64_t> first = valueOf(counter_->getInit());
    const std::optional<std::int64_t> end = valueOf(test.getRHS());
    return first && end && static_cast<double>(*end) - static_cast<double>(*first) < minTurns - 1;
  }

  // Lists the accesses in their order. False if a turn may do more than compute.
  bool visit(const Stmt* part, bool isInEveryTurn) {
    if (part == nullptr || isa<UnaryExprOrTypeTraitExpr>(part)) return true;
    if (const auto* load = dyn_cast<ImplicitCastExpr>(part);
        load != nullptr && load->getCastKind() == CK_LValueToRValue)
      return visitPlace(*load->getSubExpr(), scalarReads, isInEveryTurn);
    if (const auto* store = dyn_cast<BinaryOperator>(part);
        store != nullptr && store->isAssignmentOp()) {
      return visit(store->getRHS(), isInEveryTurn) &&
             visitPlace(*store->getLHS(),
                        store->isCompoundAssignmentOp() ? scalarUpdates : scalarWrites,
                        isInEveryTurn);
    }
    if (const auto* step = dyn_cast<UnaryOperator>(part);
        step != nullptr && step->isIncrementDecrementOp())
      return visitPlace(*step->getSubExpr(), scalarUpdates, isInEveryTurn);
    if (const auto* name = dyn_cast<DeclRefExpr>(part)) changed_.insert(name->getDecl());
    if (const auto* call = dyn_cast<CallExpr>(part); call != nullptr && !isArithmetic(*call))
      return false;
    if (!isa<CompoundStmt, DeclStmt, IfStmt, NullStmt, CallExpr, DeclRefExpr, MemberExpr,
             CXXThisExpr, ArraySubscriptExpr, UnaryOperator, BinaryOperator, ConditionalOperator,
             CastExpr, ParenExpr, IntegerLiteral, FloatingLiteral, CXXBoolLiteralExpr, ConstantExpr,
             SubstNonTypeTemplateParmExpr>(part))
      return false;
    const auto* binary = dyn_cast<BinaryOperator>(part);
    const bool branches =
        isa<IfStmt, ConditionalOperator>(part) || (binary != nullptr && binary->isLogicalOp());
    return llvm::all_of(part->children(), [&, isFirst = true](const Stmt* child) mutable {
      return visit(child, isInEveryTurn && (std::exchange(isFirst, false) || !branches));
    });
  }

  bool visitPlace(const Expr& place, unsigned bits, bool isInEveryTurn) {
    if (place.getType().isVolatileQualified()) return false;
    const bool isPlainRead = bits == scalarReads && isa<DeclRefExpr>(place.IgnoreParens());
    if (!isPlainRead && !visit(&place, isInEveryTurn)) return false;
    if (mayBeDeviceMemory(place)) accesses_.push_back({&place, bits, isInEveryTurn});
    return true;
  }

  // An access that is checked in its turn would find the loop's later stores done already. So
  // beside one, only loads are checked at the start.
  std::vector<std::string> describeAccesses() {
    llvm::StringSet<> loadedAlways;
    bool areAllKnown = accesses_.size() <= maxLoopAccesses;
    for (Access& access : accesses_) {
      const QualType type = access.place->getType();
      if (type->isArithmeticType() && sizeOf(type) <= 8) access.address = addressOf(*access.place);
      const std::string key =
          access.address ? fmt::format("{}, {}", access.address->text, sizeOf(type)) : "";
      access.isRepeat = access.bits == scalarReads && loadedAlways.contains(key);
      if (!access.isInEveryTurn && !access.isRepeat) access.address.reset();
      if (access.address && access.bits == scalarReads) loadedAlways.insert(key);
      areAllKnown = areAllKnown && access.address;
    }
    if (areAllKnown) covered.push_back(loop_.getSourceRange());
    std::vector<std::string> texts;
    for (const Access& access : accesses_) {
      if (!access.address || (!areAllKnown && access.bits != scalarReads)) continue;
      if (texts.size() == maxLoopAccesses) break;
      covered.push_back(access.place->getSourceRange());
      llvm::append_range(covered, access.address->operations);
      if (access.isRepeat) continue;
      texts.push_back(fmt::format("{{{}, {}, {}, {}}}", access.address->text,
                                  sizeOf(access.place->getType()), access.bits,
                                  sources().getPresumedLineNumber(access.place->getBeginLoc())));
    }
    return texts;
  }

  MaybeAffine stepOf(const Expr& increment) const {
    if (const auto* unary = dyn_cast<UnaryOperator>(&increment);
        unary != nullptr && unary->isIncrementOp() && namedBy(*unary->getSubExpr()) == counter_)
      return invariant("1");
    const auto* sum = dyn_cast<CompoundAssignOperator>(&increment);
    if (sum == nullptr || sum->getOpcode() != BO_AddAssign || namedBy(*sum->getLHS()) != counter_)
      return std::nullopt;
    MaybeAffine step = integer(*sum->getRHS());
    if (step) step->operations.push_back(sum->getSourceRange());
    return step;
  }

  // The variable that the expression names, if the loop leaves it alone.
  const VarDecl* steadyVariable(const Expr& value) const {
    const auto* name = dyn_cast<DeclRefExpr>(value.IgnoreParens());
    const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    return variable != nullptr && !name->hasQualifier() &&
                   !variable->getType()->isReferenceType() && !changed_.contains(variable) &&
                   (variable->hasLocalStorage() || isBuiltinVariable(*variable))
               ? variable
               : nullptr;
  }

  MaybeAffine valueOf(const Expr& place, unsigned depth) const {
    const VarDecl* variable = steadyVariable(place);
    if (variable == nullptr) return std::nullopt;
    if (variable == counter_) return AffineText{"__bangcc_index", true};
    if (isBuiltinVariable(*variable) || isBeforeLoop(*variable))
      return invariant(variable->getName().str());
    if (variable->getInit() == nullptr) return std::nullopt;
    return variable->getType()->isPointerType() ? pointer(*variable->getInit(), depth + 1)
                                                : integer(*variable->getInit(), depth + 1);
  }

  MaybeAffine integer(const Expr& given, unsigned depth = 0) const {
    const Expr& value = *given.IgnoreParens();
    if (depth > maxDepth || !isPlainInteger(value.getType())) return std::nullopt;
    if (const std::optional<llvm::APSInt> constant =
            value.getIntegerConstantExpr(program_.context)) {
      return constant->isRepresentableByInt64()
                 ? MaybeAffine(invariant(std::to_string(constant->getExtValue())))
                 : std::nullopt;
    }
    if (const auto* cast = dyn_cast<CastExpr>(&value)) {
      if (cast->getCastKind() == CK_LValueToRValue) return valueOf(*cast->getSubExpr(), depth);
      const MaybeAffine inner = integer(*cast->getSubExpr(), depth + 1);
      return cast->getCastKind() == CK_NoOp ? inner : convertedTo(value.getType(), inner);
    }
    const auto* binary = dyn_cast<BinaryOperator>(&value);
    if (binary == nullptr || (!binary->isAdditiveOp() && binary->getOpcode() != BO_Mul))
      return std::nullopt;
    MaybeAffine result =
        convertedTo(value.getType(),
                    combine(binary->getOpcodeStr().front(), integer(*binary->getLHS(), depth + 1),
                            integer(*binary->getRHS(), depth + 1)));
    if (result) result->operations.push_back(binary->getSourceRange());
    return result;
  }

  MaybeAffine pointer(const Expr& given, unsigned depth) const {
    const Expr& value = *given.IgnoreParens();
    if (depth > maxDepth || !value.getType()->isPointerType()) return std::nullopt;
    if (const auto* cast = dyn_cast<CastExpr>(&value)) {
      if (cast->getCastKind() == CK_LValueToRValue) return valueOf(*cast->getSubExpr(), depth);
      if (cast->getCastKind() == CK_ArrayToPointerDecay)
        return addressOf(*cast->getSubExpr(), depth + 1);
      const bool keepsAddress = cast->getCastKind() == CK_BitCast || cast->getCastKind() == CK_NoOp;
      return keepsAddress ? pointer(*cast->getSubExpr(), depth + 1) : std::nullopt;
    }
    const auto* sum = dyn_cast<BinaryOperator>(&value);
    if (sum == nullptr || !sum->isAdditiveOp()) return std::nullopt;
    return element(*sum->getLHS(), sum->getOpcodeStr().front(), *sum->getRHS(), depth);
  }

  MaybeAffine element(const Expr& base, char operation, const Expr& index, unsigned depth) const {
    const QualType type = base.getType()->getPointeeType();
    if (type.isNull() || type->isIncompleteType() || !type->isConstantSizeType() ||
        !program_.context.getBaseElementType(type)->isArithmeticType())
      return std::nullopt;
    return combine(
        operation, pointer(base, depth + 1),
        combine('*', integer(index, depth + 1), invariant(std::to_string(sizeOf(type)))));
  }

  MaybeAffine addressOf(const Expr& given, unsigned depth = 0) const {
    const Expr& place = *given.IgnoreParens();
    if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(&place))
      return element(*subscript->getBase(), '+', *subscript->getIdx(), depth);
    if (const auto* star = dyn_cast<UnaryOperator>(&place);
        star != nullptr && star->getOpcode() == UO_Deref)
      return pointer(*star->getSubExpr(), depth + 1);
    const std::string array = onChipArrayBefore(loop_, place, program_);
    return array.empty() ? std::nullopt : MaybeAffine(invariant(array));
  }

  bool isBeforeLoop(const Decl& variable) const {
    return sources().isBeforeInTranslationUnit(variable.getLocation(), loop_.getBeginLoc());
  }
  const SourceManager& sources() const { return program_.context.getSourceManager(); }
  std::int64_t sizeOf(QualType type) const {
    return program_.context.getTypeSizeInChars(type).getQuantity();
  }

  static constexpr unsigned maxDepth = 24;

  const ForStmt& loop_;
  const Program& program_;
  const VarDecl* counter_ = nullptr;
  llvm::DenseSet<const Decl*> changed_;  // or used in any way but to read them
  std::vector<Access> accesses_;
};

}  // namespace

CountedLoops::CountedLoops(const Program& program, Edits& edits) {
  if (!program.target.isSanitized || program.target.isForDebugger) return;
  struct Loop {
    const ForStmt* statement;
    std::string check;
    std::vector<SourceRange> covered;
  };
  // One text serves all instantiations, so they must agree.
  llvm::MapVector<SourceLocation, Loop> loops;
  for (const Program::Statement& statement : program.statements) {
    const auto* loop = dyn_cast<ForStmt>(statement.node);
    if (loop == nullptr || statement.function == nullptr || statement.function->isTemplated())
      continue;
    LoopAnalysis analysis(*loop, program);
    const bool isChecked = statement.isOnDevice && !statement.isInLambda &&
                           !statement.function->isConstexpr() && !takesPack(*statement.function);
    const std::string check = isChecked ? analysis.analyse() : "";
    Loop& known = loops.insert({loop->getForLoc(), {loop, check, analysis.covered}}).first->second;
    if (known.check != check) known.check.clear();
  }
  for (const auto& [place, loop] : loops) {
    if (loop.check.empty()) continue;
    edits.insertBefore(loop.statement->getInit()->getEndLoc(),
                       ", __bangcc_checked = " + loop.check);
    covered_.insert_range(loop.covered);
  }
}

std::string CountedLoops::argumentFor(const Stmt& checked) const {
  return covered_.contains(checked.getSourceRange()) ? ", __bangcc_checked" : "";
}

}  // namespace bangcc
