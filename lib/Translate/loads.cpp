#include "bangcc/Translate/loads.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/scalar_window.h"

namespace bangcc {

using namespace clang;

const Expr* rootOf(const Expr* place) {
  while (true) {
    place = place->IgnoreParenImpCasts();
    const auto* member = dyn_cast<MemberExpr>(place);
    const auto* element = dyn_cast<ArraySubscriptExpr>(place);
    if (member != nullptr && !member->isArrow() && isa<FieldDecl>(member->getMemberDecl()) &&
        !member->getMemberDecl()->getType()->isReferenceType()) {
      place = member->getBase();
    } else if (element != nullptr &&
               element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType()) {
      place = element->getBase();
    } else {
      return place;
    }
  }
}

bool mayBeDeviceMemory(const Expr& place) {
  if (!place.isLValue() || place.getObjectKind() != OK_Ordinary ||
      place.isInstantiationDependent() || isa<OpaqueValueExpr, CXXDefaultArgExpr>(place))
    return false;
  const Expr* root = rootOf(&place);
  if (const auto* choice = dyn_cast<ConditionalOperator>(root))
    return mayBeDeviceMemory(*choice->getTrueExpr()) || mayBeDeviceMemory(*choice->getFalseExpr());
  // An assignment has been checked already.
  if (const auto* binary = dyn_cast<BinaryOperator>(root))
    return binary->isCommaOp() ? mayBeDeviceMemory(*binary->getRHS()) : !binary->isAssignmentOp();
  if (const auto* unary = dyn_cast<UnaryOperator>(root)) return unary->getOpcode() == UO_Deref;
  const auto* variable = dyn_cast_or_null<VarDecl>(namedBy(*root));
  if (variable == nullptr) return root->isLValue() && !isa<StringLiteral, PredefinedExpr>(root);
  const auto* name = dyn_cast<DeclRefExpr>(root);
  return (name == nullptr || name->isNonOdrUse() == NOUR_None) &&
         (variable->getType()->isReferenceType() || onChipSpace(*variable) ||
          isGdramVariable(*variable));
}

const Expr* placeLoadedBy(const Stmt& node) {
  const Expr* place = nullptr;
  if (const auto* load = dyn_cast<ImplicitCastExpr>(&node);
      load != nullptr && load->getCastKind() == CK_LValueToRValue) {
    place = load->getSubExpr();
  } else if (const auto* copy = dyn_cast<CXXConstructExpr>(&node);
             copy != nullptr && copy->getNumArgs() == 1 && copy->getConstructor()->isTrivial()) {
    place = copy->getArg(0);
  }
  return place != nullptr && mayBeDeviceMemory(*place) ? place : nullptr;
}

ValueOrigins::ValueOrigins(const Program& program) : program_(program) {
  std::vector<const Expr*> values;
  const auto assign = [&](const Decl* target, const Expr* value) {
    if (value == nullptr) return;
    if (!indices_.contains(value)) values.push_back(value);
    const unsigned source = nodeOf(value);
    if (target != nullptr) link(nodeOf(target->getCanonicalDecl()), source);
  };
  for (const VarDecl* variable : program.variables) {
    if (variable->hasLocalStorage()) assign(variable, variable->getInit());
  }
  for (const Program::Statement& statement : program.statements) {
    if (const auto* store = dyn_cast<BinaryOperator>(statement.node);
        store != nullptr && store->isAssignmentOp()) {
      assign(mayBeDeviceMemory(*store->getLHS()) ? nullptr : namedBy(*rootOf(store->getLHS())),
             store->getRHS());
    } else if (const auto* copy = dyn_cast<CXXOperatorCallExpr>(statement.node);
               copy != nullptr && copy->getOperator() == OO_Equal) {
      assign(nullptr, copy->getArg(1));
    } else if (const auto* exit = dyn_cast<ReturnStmt>(statement.node);
               exit != nullptr && statement.function != nullptr && !statement.isInLambda) {
      assign(statement.function, exit->getRetValue());
    }
  }
  for (const Expr* value : values) addParts(nodeOf(value), value);
  for (const Program::Statement& statement : program.statements) {
    if (!statement.isOnDevice ||
        !isa<ArraySubscriptExpr, UnaryOperator, MemberExpr>(statement.node) ||
        !mayBeDeviceMemory(*cast<Expr>(statement.node)))
      continue;
    const unsigned node = addresses_[cast<Expr>(statement.node)] = nodes_.size();
    nodes_.emplace_back();
    addAddress(node, cast<Expr>(statement.node));
  }
  markLoaded();
}

unsigned ValueOrigins::slotOf(const Expr& place) {
  const SourceRange range = place.IgnoreParenImpCasts()->getSourceRange();
  return slots_.try_emplace({range.getBegin(), range.getEnd()}, slots_.size() % slotCount)
      .first->second;
}

void ValueOrigins::addAddress(unsigned node, const Expr* place) {
  place = place->IgnoreParenImpCasts();
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(place)) {
    addParts(node, element->getIdx());
    const Expr* base = element->getBase();
    base->IgnoreParenImpCasts()->getType()->isArrayType() ? addAddress(node, base)
                                                          : addParts(node, base);
  } else if (const auto* member = dyn_cast<MemberExpr>(place)) {
    member->isArrow() ? addParts(node, member->getBase()) : addAddress(node, member->getBase());
  } else if (const auto* unary = dyn_cast<UnaryOperator>(place)) {
    addParts(node, unary->getSubExpr());
  }
}

unsigned ValueOrigins::nodeOf(const void* valueOrDeclaration) {
  const auto [entry, isNew] = indices_.try_emplace(valueOrDeclaration, nodes_.size());
  if (isNew) nodes_.emplace_back();
  return entry->second;
}

void ValueOrigins::link(unsigned user, unsigned source) {
  nodes_[user].sources.push_back(source);
  nodes_[source].users.push_back(user);
}

void ValueOrigins::addParts(unsigned node, const Stmt* part) {
  if (part == nullptr || isa<UnaryExprOrTypeTraitExpr, LambdaExpr>(part)) return;
  if (const auto own = indices_.find(part); own != indices_.end() && own->second != node) {
    link(node, own->second);
  } else if (const auto* place = dyn_cast<Expr>(part);
             place != nullptr && place->isGLValue() && !place->getType()->isArrayType() &&
             !place->getType()->isFunctionType() &&
             !isa<CallExpr, ConditionalOperator>(place->IgnoreParenImpCasts()) &&
             mayBeDeviceMemory(*place)) {
    const SourceManager& sources = program_.context.getSourceManager();
    nodes_[node].loads.push_back(
        loadNumber(sources.getPresumedLineNumber(sources.getExpansionLoc(place->getBeginLoc())),
                   slotOf(*place)));
  } else if (const auto* choice = dyn_cast<ConditionalOperator>(part)) {
    addParts(node, choice->getTrueExpr());
    addParts(node, choice->getFalseExpr());
  } else {
    if (const ValueDecl* named = namedBy(*part)) link(node, nodeOf(named->getCanonicalDecl()));
    for (const Stmt* child : part->children()) addParts(node, child);
  }
}

void ValueOrigins::markLoaded() {
  std::vector<Node*> pending;
  for (Node& node : nodes_) {
    if (!node.loads.empty()) pending.push_back(&node);
  }
  while (!pending.empty()) {
    Node& node = *pending.back();
    pending.pop_back();
    if (std::exchange(node.comesFromLoad, true)) continue;
    for (const unsigned user : node.users) pending.push_back(&nodes_[user]);
  }
  for (Node& node : nodes_)
    std::erase_if(node.sources, [&](unsigned source) { return !nodes_[source].comesFromLoad; });
}

std::optional<std::size_t> ValueOrigins::addToTable(const Expr& place, const Expr* value) {
  const auto placeOf = [&](const auto& nodes, const Expr* key) -> std::optional<std::size_t> {
    const auto found = nodes.find(key);
    if (found == nodes.end() || !nodes_[found->second].comesFromLoad) return std::nullopt;
    return placeInTable(found->second);
  };
  const std::optional<std::size_t> ofAddress = placeOf(addresses_, place.IgnoreParenImpCasts());
  const std::optional<std::size_t> ofValue = placeOf(indices_, value);
  if (!ofAddress && !ofValue) return std::nullopt;
  const std::size_t start = table_.size();
  for (const std::optional<std::size_t>& node : {ofAddress, ofValue})
    table_.push_back(static_cast<int>(node.value_or(start) - start));
  return start;
}

std::size_t ValueOrigins::placeInTable(unsigned index) {
  std::vector<std::pair<const Node*, std::size_t>> unfilled;
  const auto placeOf = [&](Node& node) {
    if (node.place) return *node.place;
    const std::size_t place = node.place.emplace(table_.size());
    table_.insert(table_.end(),
                  {static_cast<int>(node.loads.size()), static_cast<int>(node.sources.size())});
    llvm::append_range(table_, node.loads);
    unfilled.emplace_back(&node, place);
    table_.resize(table_.size() + node.sources.size());
    return place;
  };
  const std::size_t start = placeOf(nodes_[index]);
  while (!unfilled.empty()) {
    const auto [node, place] = unfilled.back();
    unfilled.pop_back();
    std::size_t slot = place + 2 + node->loads.size();
    for (const unsigned source : node->sources) {
      const int distance = static_cast<int>(placeOf(nodes_[source]) - place);
      table_[slot++] = distance;
    }
  }
  return start;
}

}  // namespace bangcc
