#include "bangcc/Frontend/host_view.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Stmt.h>
#include <clang/Basic/SourceManager.h>

#include <span>

#include "bangcc/Frontend/diagnostics.h"
#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/Frontend/uses.h"

namespace bangcc {
namespace {

using namespace clang;

struct Stretch {
  Place first;
  Place last;
};

std::optional<Stretch> stretchOf(const SourceManager& sources, SourceRange range) {
  const std::optional<Place> first = placeOf(sources, range.getBegin());
  const std::optional<Place> last = placeOf(sources, range.getEnd());
  if (!first || !last || first->first != last->first) return std::nullopt;
  return Stretch{*first, *last};
}

std::optional<Place> firstWithin(const std::set<Place>& places, const Stretch& stretch) {
  const auto found = places.lower_bound(stretch.first);
  return found == places.end() || stretch.last < *found ? std::nullopt : std::optional(*found);
}

bool isForHost(const NamedDecl& declaration) {
  if (const auto* function = dyn_cast<FunctionDecl>(&declaration))
    return !isKernel(*function) && !isDeviceOnlyFunction(*function);
  const auto* variable = dyn_cast<VarDecl>(&declaration);
  return variable == nullptr || (!onChipSpace(*variable) && !isGdramVariable(*variable));
}

// By where each is written, since a template's instantiations share their text.
llvm::DenseSet<SourceLocation> bodiesForDevice(const Program& program) {
  llvm::DenseSet<SourceLocation> bodies;
  for (const FunctionDecl* function : program.deviceFunctions) {
    if (function->getBody() != nullptr) bodies.insert(function->getBody()->getBeginLoc());
  }
  return bodies;
}

std::map<std::string, std::string> macrosAfter(std::span<const Reading::MacroChange> changes) {
  std::map<std::string, std::string> macros;
  for (const auto& [name, definition] : changes) macros[name] = definition;
  return macros;
}

}  // namespace

HostView::HostView(Reading forDevice, Reading forHost)
    : forDevice_(std::move(forDevice)), forHost_(std::move(forHost)) {
  std::vector<std::pair<Place, std::string>> differing;
  std::ranges::set_symmetric_difference(forDevice_.tokens, forHost_.tokens,
                                        std::back_inserter(differing));
  for (const auto& [place, text] : differing) differences_.insert(place);
}

std::vector<HostView::Difference> HostView::differencesInUse(const Program& program) const {
  const SourceManager& sources = program.context.getSourceManager();
  // What the host never sees cannot matter to it.
  const auto existsOnHost = [&](const NamedDecl& declaration) {
    const std::optional<Place> place = placeOf(sources, declaration.getLocation());
    return place && forHost_.tokens.contains(*place);
  };
  std::vector<const NamedDecl*> roots;
  for (const FunctionDecl* function : program.functions) {
    if (isSurelyHost(*function) && existsOnHost(*function)) roots.push_back(function);
  }
  for (const VarDecl* variable : program.variables) {
    if (!variable->getType().isConstant(program.context) && existsOnHost(*variable))
      roots.push_back(variable);
  }

  std::vector<Difference> found;
  for (const NamedDecl* declaration : usedBy(roots, isForHost)) {
    const std::optional<Stretch> stretch = stretchOf(sources, declaration->getSourceRange());
    const std::optional<Place> place = stretch ? firstWithin(differences_, *stretch) : std::nullopt;
    if (!stretch || !place) continue;
    found.push_back({declaration, sources.getExpansionLoc(declaration->getBeginLoc())
                                      .getLocWithOffset(place->second - stretch->first.second)});
  }
  return found;
}

// The directives that go after a body's first brace, and before its last. Nothing if the two sides
// do not both have these braces, or define different macros between them.
std::optional<std::pair<std::string, std::string>> HostView::macroSwap(Place opening,
                                                                       Place closing) const {
  std::vector<std::span<const Reading::MacroChange>> before;
  std::vector<std::span<const Reading::MacroChange>> inside;
  for (const Reading* side : {&forDevice_, &forHost_}) {
    if (!side->changesBefore.contains(opening) || !side->changesBefore.contains(closing))
      return std::nullopt;
    const std::span all = std::span(side->macroChanges).first(side->changesBefore.at(closing));
    before.push_back(all.first(side->changesBefore.at(opening)));
    inside.push_back(all.subspan(before.back().size()));
  }
  if (!std::ranges::equal(inside[0], inside[1])) return std::nullopt;

  std::map<std::string, std::string> onDevice = macrosAfter(before[0]);
  std::map<std::string, std::string> onHost = macrosAfter(before[1]);
  for (const auto& [name, definition] : onDevice) onHost.try_emplace(name);
  std::pair<std::string, std::string> swap;
  for (const auto& [name, definition] : onHost) {
    if (definition == onDevice[name]) continue;
    swap.first += fmt::format("\n#pragma push_macro(\"{0}\")\n#undef {0}\n{1}", name, definition);
    swap.second += fmt::format("\n#pragma pop_macro(\"{}\")", name);
  }
  return swap;
}

Overrides HostView::withHostMacros(const Program& program) const {
  if (differencesInUse(program).empty()) return {};
  const SourceManager& sources = program.context.getSourceManager();
  const llvm::DenseSet<SourceLocation> forDevice = bodiesForDevice(program);
  std::map<FileID, std::map<unsigned, std::string, std::greater<>>> insertions;
  const auto insert = [&](SourceLocation where, const std::string& directives) {
    const auto [file, offset] = sources.getDecomposedLoc(where);
    insertions[file][offset] =
        fmt::format("{}\n#line {}\n", directives, sources.getPresumedLineNumber(where));
  };
  for (const FunctionDecl* function : program.functions) {
    if (!function->doesThisDeclarationHaveABody() || function->getBody() == nullptr) continue;
    const SourceRange body = function->getBody()->getSourceRange();
    const std::optional<Stretch> stretch = stretchOf(sources, body);
    if (!stretch || !firstWithin(differences_, *stretch) || forDevice.contains(body.getBegin()) ||
        body.getBegin().isMacroID() || body.getEnd().isMacroID())
      continue;
    if (const auto swap = macroSwap(stretch->first, stretch->last)) {
      insert(body.getBegin().getLocWithOffset(1), swap->first);
      insert(body.getEnd(), swap->second);
    }
  }

  Overrides overrides;
  for (const auto& [file, lastFirst] : insertions) {
    std::string text = sources.getBufferData(file).str();
    for (const auto& [offset, directives] : lastFirst) text.insert(offset, directives);
    overrides[sources.getFilename(sources.getLocForStartOfFile(file)).str()] = std::move(text);
  }
  return overrides;
}

void HostView::check(const Program& program) const {
  DiagnosticsEngine& diagnostics = program.context.getDiagnostics();
  llvm::DenseSet<SourceLocation> reported;
  for (const auto& [declaration, where] : differencesInUse(program)) {
    if (!reported.insert(where).second) continue;
    reportUnsupported(
        diagnostics, where,
        fmt::format("host code in '{}' depends on __BANG_ARCH__, which cncc leaves undefined there",
                    declaration->getNameAsString()));
    reportNote(diagnostics, {},
               "only the body of a function that kernels do not use can differ between the sides; "
               "move this code to a .cpp file, or make it the same for both");
  }
}

bool HostView::hasOwnDeclarations(const Program& forDevice) const {
  std::set<Place> own = differences_;
  std::erase_if(own, [&](const Place& place) { return forDevice_.tokens.contains(place); });
  for (const FunctionDecl* function : forDevice.functions) {
    if (const auto stretch =
            stretchOf(forDevice.context.getSourceManager(), function->getSourceRange()))
      own.erase(own.lower_bound(stretch->first), own.upper_bound(stretch->last));
  }
  return !own.empty();
}

}  // namespace bangcc
