#include "bangcc/Translate/escapes.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/RecordLayout.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/Builtins.h>
#include <fmt/format.h>

#include "bangcc/Translate/loads.h"

namespace bangcc {
namespace {

using namespace clang;

constexpr Writes onwards = {.throughPointers = true};

// It has no type of its own, so it cannot be an argument of a template.
bool isBracedList(const Expr& written) {
  return isa<InitListExpr, CXXStdInitializerListExpr>(written) ||
         (isa<CXXConstructExpr>(written) && !isa<CXXTemporaryObjectExpr>(written));
}

// Stores through such a name cannot be seen, and do not say what they are part of.
bool bindsBitFieldOrLane(const Decl* declaration) {
  const auto* whole = dyn_cast<DecompositionDecl>(declaration);
  return whole != nullptr && whole->getType()->isReferenceType() &&
         llvm::any_of(whole->bindings(), [](const BindingDecl* binding) {
    return binding->getBinding() != nullptr &&
           binding->getBinding()->getObjectKind() != OK_Ordinary;
  });
}

// The x of x->, whatever operators the arrow calls.
const Expr* beforeArrow(const Expr* base) {
  const auto* arrow = dyn_cast<CXXOperatorCallExpr>(base->IgnoreImplicit());
  return arrow != nullptr && arrow->getOperator() == OO_Arrow ? beforeArrow(arrow->getArg(0))
                                                              : base;
}

// Where the cast's result lies in its operand. Nothing for a virtual base.
std::optional<std::uint64_t> bitOffsetOf(const CastExpr& cast, const ASTContext& context) {
  const QualType operand = cast.getSubExpr()->getType();
  const CXXRecordDecl* derived =
      operand->isPointerType() ? operand->getPointeeCXXRecordDecl() : operand->getAsCXXRecordDecl();
  std::uint64_t offset = 0;
  for (const CXXBaseSpecifier* step : cast.path()) {
    if (step->isVirtual()) return std::nullopt;
    const CXXRecordDecl* base = step->getType()->getAsCXXRecordDecl();
    offset += context.toBits(context.getASTRecordLayout(derived).getBaseClassOffset(base));
    derived = base;
  }
  return offset;
}

}  // namespace

void Escapes::wrap(const Expr& value, const char* function, const std::string& arguments) {
  edits_.wrap(value.getSourceRange(), fmt::format("::__bangcc_{}(", function), arguments + ")");
}

void Escapes::exposeObject(const Expr& object) {
  const Expr& written = *object.IgnoreUnlessSpelledInSource();
  if (object.getType().isConstQualified() || object.getType()->isFunctionType() ||
      isBracedList(written) || written.getObjectKind() != OK_Ordinary)
    return;
  if (mayBeDeviceMemory(object) || (object.isXValue() && written.isXValue()))
    wrap(object, "expose");
}

// The base is what stands before a dot or an arrow.
void Escapes::exposeBase(const Expr& use, const Expr& base, const std::string& bytes) {
  if (base.isImplicitCXXThis()) {
    edits_.wrap(use.getSourceRange(), "(::__bangcc_expose_pointee(this" + bytes + "), ", ")");
  } else if (base.getType()->isPointerType()) {
    wrap(*beforeArrow(&base), "expose_pointee", bytes);
  } else if (bytes.empty()) {
    exposeObject(base);
  } else if (mayBeDeviceMemory(base)) {
    wrap(base, "expose", bytes);
  }
}

void Escapes::exposeBitField(const MemberExpr& member) {
  const auto& field = cast<FieldDecl>(*member.getMemberDecl());
  std::uint64_t first = context_.getFieldOffset(&field);
  bool isKnown = true;
  // The source does not show base classes and anonymous members.
  const Expr* base = member.getBase();
  while (true) {
    const auto* conversion = dyn_cast<ImplicitCastExpr>(base);
    const auto* outer = dyn_cast<MemberExpr>(base);
    if (conversion != nullptr && !conversion->path_empty()) {
      const std::optional<std::uint64_t> offset = bitOffsetOf(*conversion, context_);
      isKnown = isKnown && offset;
      first += offset.value_or(0);
      base = conversion->getSubExpr();
    } else if (outer != nullptr && outer->getMemberDecl()->getDeclName().isEmpty()) {
      first += context_.getFieldOffset(outer->getMemberDecl());
      base = outer->getBase();
    } else {
      break;
    }
  }
  const std::uint64_t end = llvm::divideCeil(first + field.getBitWidthValue(), 8);
  exposeBase(member, *base, isKnown ? fmt::format(", {}, {}", first / 8, end - (first / 8)) : "");
}

void Escapes::visitStore(const Expr& place) {
  const Expr* part = place.IgnoreParens();
  const Expr* whole = nullptr;
  if (const auto* choice = dyn_cast<ConditionalOperator>(part)) {
    visitStore(*choice->getTrueExpr());
    visitStore(*choice->getFalseExpr());
  } else if (const auto* comma = dyn_cast<BinaryOperator>(part);
             comma != nullptr && comma->isCommaOp()) {
    visitStore(*comma->getRHS());
  } else if (const auto* member = dyn_cast<MemberExpr>(part);
             member != nullptr && member->refersToBitField()) {
    exposeBitField(*member);
  } else if (const auto* lanes = dyn_cast<ExtVectorElementExpr>(part)) {
    whole = lanes->getBase();
  } else if (const auto* lane = dyn_cast<ArraySubscriptExpr>(part);
             lane != nullptr && lane->getObjectKind() != OK_Ordinary) {
    whole = lane->getBase();
  } else if (const auto* unary = dyn_cast<UnaryOperator>(part);
             unary != nullptr && (unary->getOpcode() == UO_Real || unary->getOpcode() == UO_Imag)) {
    whole = unary->getSubExpr();
  } else {
    exposeObject(*part);
  }
  if (whole == nullptr) return;
  whole->getType()->isPointerType() ? exposeBase(place, *whole) : visitStore(*whole);
}

void Escapes::handOver(const Expr& argument, const Writes& writes) {
  if (!writes.throughPointers || argument.isDefaultArgument()) return;
  if (argument.isGLValue()) exposeObject(argument);

  const Expr& written = *argument.IgnoreUnlessSpelledInSource();
  QualType type = written.getType();
  if (type->isArrayType() && !isBracedList(written)) type = context_.getArrayDecayedType(type);
  if (type->isPointerType() && argument.getType()->isPointerType()) type = argument.getType();
  const unsigned depth = pointerDepth(type);
  if (depth == 0 && !isBracedList(written)) return;
  // Passing such a value through a function would move it once more, if it can be moved at all.
  if (isBracedList(written) ||
      (argument.isPRValue() && written.isPRValue() && !type.isTriviallyCopyableType(context_))) {
    for (const Stmt* part : written.children()) {
      if (const auto* value = dyn_cast_or_null<Expr>(part)) handOver(*value, writes);
    }
  } else if (type->isPointerType() && depth == 1 && !writes.stepsBack) {
    wrap(argument, "expose_from");
  } else {
    wrap(argument, "escape", fmt::format(", {}", depth));
  }
}

void Escapes::handOverObject(const Expr& call, const Expr& object, const Writes& writes) {
  const bool isPointer = object.getType()->isPointerType();
  const QualType type = isPointer ? object.getType()->getPointeeType() : object.getType();
  if (const unsigned depth = pointerDepth(type); depth != 0 && writes.throughPointers) {
    if (object.isImplicitCXXThis()) {
      edits_.wrap(call.getSourceRange(), fmt::format("(::__bangcc_escape(this, {}), ", depth + 1),
                  ")");
    } else {
      wrap(*beforeArrow(&object), "escape", fmt::format(", {}", depth + (isPointer ? 1 : 0)));
    }
  }
  if (!type.isConstQualified() && (writes.toOwnObject || writes.throughPointers))
    exposeBase(call, object);
}

void Escapes::visitUnseenCall(const CallExpr& call) {
  const FunctionDecl* callee = call.getDirectCallee();
  const Writes writes = unseen_.writesOf(callee);
  ArrayRef<const Expr*> arguments(call.getArgs(), call.getNumArgs());
  if (const auto* method = dyn_cast<CXXMemberCallExpr>(&call)) {
    if (const Expr* object = method->getImplicitObjectArgument())
      handOverObject(call, *object, writes);
  } else if (isa<CXXOperatorCallExpr>(call) && isa_and_nonnull<CXXMethodDecl>(callee)) {
    handOverObject(call, *arguments.front(), writes);
    arguments = arguments.drop_front();
  }
  unsigned format = 0;
  bool takesList = false;
  if (callee != nullptr && callee->getBuiltinID() != 0 &&
      context_.BuiltinInfo.isPrintfLike(callee->getBuiltinID(), format, takesList))
    arguments = arguments.take_front(format);
  for (const Expr* argument : arguments) handOver(*argument, writes);
}

// Initialisers are not instrumented, and a constructor may read what they have written.
void Escapes::visitNew(const CXXNewExpr& creation) {
  const CXXConstructExpr* construction = creation.getConstructExpr();
  if (!creation.hasInitializer() || creation.getOperatorNew() == nullptr) return;
  if (construction != nullptr && !construction->requiresZeroInitialization()) {
    const CXXConstructorDecl* constructor = construction->getConstructor();
    if (constructor->isTrivial() && constructor->isDefaultConstructor()) return;
    if (!unseen_.contains(constructor) &&
        cast<CXXConstructorDecl>(constructor->getDefinition())->getNumCtorInitializers() == 0)
      return;
  }
  const FunctionDecl* allocator = creation.getOperatorNew();
  if (allocator->isReservedGlobalPlacementOperator()) {
    const CharUnits size = context_.getTypeSizeInChars(creation.getAllocatedType());
    wrap(*creation.getPlacementArg(0), "expose_from",
         creation.isArray() ? "" : fmt::format(", {}", size.getQuantity()));
  } else if (unseen_.contains(allocator)) {
    for (const Expr* argument : creation.placement_arguments()) handOver(*argument, onwards);
  } else {
    wrapResults(allocator->getBody(), "expose_from");
  }
}

void Escapes::visit(const Stmt& node) {
  if (const auto* construction = dyn_cast<CXXConstructExpr>(&node)) {
    if (!unseen_.contains(construction->getConstructor())) return;
    const Writes writes = unseen_.writesOf(construction->getConstructor());
    for (const Expr* argument : construction->arguments()) handOver(*argument, writes);
  } else if (const auto* creation = dyn_cast<CXXNewExpr>(&node)) {
    visitNew(*creation);
  } else if (const auto* atomic = dyn_cast<AtomicExpr>(&node)) {
    // Some give their result through a pointer.
    for (const Stmt* operand : llvm::drop_begin(atomic->children())) {
      const Expr& value = *cast<Expr>(operand)->IgnoreImpCasts();
      if (value.getType()->isPointerType() || value.getType()->isArrayType())
        wrap(value, "expose_pointee");
    }
  } else if (const auto* assembly = dyn_cast<GCCAsmStmt>(&node)) {
    for (const Expr* output : assembly->outputs()) exposeObject(*output);
  } else if (const auto* loop = dyn_cast<CXXForRangeStmt>(&node)) {
    if (bindsBitFieldOrLane(loop->getLoopVariable())) handOver(*loop->getRangeInit(), onwards);
  } else if (const auto* statement = dyn_cast<DeclStmt>(&node);
             statement != nullptr && bindsBitFieldOrLane(*statement->decl_begin())) {
    const auto& whole = cast<VarDecl>(**statement->decl_begin());
    if (!whole.isCXXForRangeDecl()) handOver(*whole.getInit(), onwards);
  }
}

void Escapes::wrapResults(const Stmt* body, const char* function) {
  if (body == nullptr || isa<LambdaExpr>(body)) return;
  if (const auto* exit = dyn_cast<ReturnStmt>(body)) {
    const Expr* result = exit->getRetValue()->IgnoreUnlessSpelledInSource();
    if (const auto* comma = dyn_cast<BinaryOperator>(result);
        comma != nullptr && comma->isCommaOp())
      result = comma->getRHS();
    if (!isBracedList(*result) && !isa<IntegerLiteral, GNUNullExpr>(result))
      wrap(*result, function);
  }
  for (const Stmt* child : body->children()) wrapResults(child, function);
}

void Escapes::visitCallbacks() {
  for (const FunctionDecl* callback : unseen_.callbacks()) {
    const QualType result = callback->getReturnType();
    if (result->isLValueReferenceType() && !result->getPointeeType().isConstQualified())
      wrapResults(callback->getBody(), "expose");
  }
}

}  // namespace bangcc
