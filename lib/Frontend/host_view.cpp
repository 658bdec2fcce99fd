#include "bangcc/Frontend/host_view.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/SetVector.h>

#include <set>

#include "bangcc/Frontend/diagnostics.h"
#include "bangcc/Frontend/qualifiers.h"

namespace bangcc {
namespace {

using namespace clang;

std::optional<Place> placeOf(const SourceManager& sources, SourceLocation location) {
  const auto [file, offset] = sources.getDecomposedExpansionLoc(location);
  const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
  if (!entry || sources.isInSystemHeader(sources.getExpansionLoc(location))) return std::nullopt;
  return Place(entry->getUniqueID(), offset);
}

class Comparison {
 public:
  Comparison(const Program& program, const Reading& forDevice, const Reading& forHost)
      : context_(program.context), sources_(context_.getSourceManager()), forHost_(forHost) {
    Reading differing;
    std::ranges::set_symmetric_difference(forDevice, forHost,
                                          std::inserter(differing, differing.end()));
    for (const auto& [place, text] : differing) {
      differences_.insert(place);
      if (!forDevice.contains(place)) hostOnlyWords_.insert(StringRef(text).rtrim().str());
    }
    for (const FunctionDecl* function : program.functions) {
      if (isSurelyHost(*function) && existsOnHost(*function)) reach(function);
    }
    for (const VarDecl* variable : program.variables) {
      if (variable->isFileVarDecl() && !variable->getType().isConstant(context_) &&
          existsOnHost(*variable))
        reach(variable);
    }
    // The list grows on the way.
    std::size_t checked = 0;
    while (checked < reached_.size()) check(*reached_[checked++]);
  }

 private:
  // What the host never sees cannot matter to it, unless it has something else by that name.
  bool existsOnHost(const NamedDecl& declaration) const {
    const std::optional<Place> place = placeOf(sources_, declaration.getLocation());
    return place &&
           (forHost_.contains(*place) || hostOnlyWords_.contains(declaration.getNameAsString()));
  }

  void reach(const NamedDecl* declaration) {
    if (declaration == nullptr || !placeOf(sources_, declaration->getLocation())) return;
    if (const auto* function = dyn_cast<FunctionDecl>(declaration)) {
      if (!isKernel(*function) && !isDeviceOnlyFunction(*function) && function->isDefined())
        reached_.insert(function->getDefinition());
    } else if (const auto* variable = dyn_cast<VarDecl>(declaration)) {
      if (variable->isFileVarDecl() && !onChipSpace(*variable) && !isGdramVariable(*variable))
        reached_.insert(variable);
    } else if (isa<EnumConstantDecl, TypedefNameDecl>(declaration)) {
      reached_.insert(declaration);
    }
  }

  void reach(QualType type) {
    while (!type.isNull()) {
      if (const auto* alias = type->getAs<TypedefType>()) reach(alias->getDecl());
      type = type->getPointeeType();
    }
  }

  void walk(const Stmt* statement) {
    if (statement == nullptr) return;
    reach(namedBy(*statement));
    if (const auto* value = dyn_cast<Expr>(statement)) reach(value->getType());
    if (const auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(statement))
      reach(size->getTypeOfArgument());
    for (const Stmt* child : statement->children()) walk(child);
  }

  void check(const NamedDecl& declaration) {
    walk(declaration.getBody());
    if (const auto* variable = dyn_cast<VarDecl>(&declaration)) walk(variable->getInit());
    if (const auto* constant = dyn_cast<EnumConstantDecl>(&declaration))
      walk(constant->getInitExpr());

    const std::optional<Place> first = placeOf(sources_, declaration.getBeginLoc());
    const std::optional<Place> last = placeOf(sources_, declaration.getEndLoc());
    if (!first || !last || first->first != last->first) return;
    const auto difference = differences_.lower_bound(*first);
    if (difference == differences_.end() || *last < *difference) return;
    const SourceLocation where =
        sources_.getExpansionLoc(declaration.getBeginLoc())
            .getLocWithOffset(static_cast<int>(difference->second - first->second));
    if (!reported_.insert(where).second) return;
    reportUnsupported(
        context_.getDiagnostics(), where,
        fmt::format("host code in '{}' depends on __BANG_ARCH__, which cncc leaves undefined there",
                    declaration.getNameAsString()));
    reportNote(context_.getDiagnostics(), {},
               "bangcc compiles a file once, for the device; move this code to a .cpp file, or "
               "make it the same for both");
  }

  ASTContext& context_;
  const SourceManager& sources_;
  const Reading& forHost_;
  std::set<Place> differences_;
  std::set<std::string> hostOnlyWords_;
  llvm::SetVector<const NamedDecl*> reached_;
  llvm::DenseSet<SourceLocation> reported_;
};

}  // namespace

Reading readAll(Preprocessor& preprocessor) {
  Reading reading;
  preprocessor.IgnorePragmas();
  preprocessor.EnterMainSourceFile();
  Token token{};
  for (preprocessor.Lex(token); token.isNot(tok::eof); preprocessor.Lex(token)) {
    if (const std::optional<Place> place =
            placeOf(preprocessor.getSourceManager(), token.getLocation());
        place && !token.isAnnotation())
      reading[*place] += preprocessor.getSpelling(token) + " ";
  }
  return reading;
}

void checkHostView(const Program& program, const Reading& forDevice, const Reading& forHost) {
  const Comparison comparison(program, forDevice, forHost);
}

}  // namespace bangcc
