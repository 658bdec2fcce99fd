#include "bangcc/Frontend/reading.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>

#include "bangcc/Frontend/clang_setup.h"
#include "bangcc/Frontend/pasted_spaces.h"

namespace bangcc {
namespace {

using namespace clang;

class MacroWatcher final : public PPCallbacks {
 public:
  MacroWatcher(const Preprocessor& preprocessor, Reading& reading)
      : preprocessor_(preprocessor), reading_(reading) {
    // A precompiled header has defined it already.
    if (const MacroInfo* arch = preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(archName)))
      reading_.macroChanges.emplace_back(archName, definitionOf(*arch));
  }

  void MacroDefined(const Token& name, const MacroDirective* directive) override {
    if (isOwn(name)) add(name, definitionOf(*directive->getMacroInfo()));
  }
  void MacroUndefined(const Token& name, const MacroDefinition& /*definition*/,
                      const MacroDirective* /*directive*/) override {
    if (isOwn(name)) add(name, "");
  }

 private:
  static constexpr StringRef archName = "__BANG_ARCH__";

  std::string definitionOf(const MacroInfo& macro) const {
    const CharSourceRange definition =
        CharSourceRange::getTokenRange(macro.getDefinitionLoc(), macro.getDefinitionEndLoc());
    return "#define " + Lexer::getSourceText(definition, preprocessor_.getSourceManager(),
                                             preprocessor_.getLangOpts())
                            .str();
  }
  bool isOwn(const Token& name) const {
    return placeOf(preprocessor_.getSourceManager(), name.getLocation()) ||
           name.getIdentifierInfo()->isStr(archName);
  }
  void add(const Token& name, std::string definition) {
    reading_.macroChanges.emplace_back(name.getIdentifierInfo()->getName(), std::move(definition));
  }

  const Preprocessor& preprocessor_;
  Reading& reading_;
};

class Reader final : public LoadingAction {
 public:
  Reader(const std::string& predefines, Reading& reading)
      : predefines_(predefines), reading_(reading) {}

 private:
  void ExecuteAction() override {
    Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    // Without the table of intrinsics, which takes time and has no macros.
    preprocessor.setPredefines("#define BANGCC_EMITTED\n" + predefines_);
    acceptPastedSpaces(preprocessor);
    preprocessor.addPPCallbacks(std::make_unique<MacroWatcher>(preprocessor, reading_));
    preprocessor.IgnorePragmas();
    preprocessor.EnterMainSourceFile();
    Token token{};
    for (preprocessor.Lex(token); token.isNot(tok::eof); preprocessor.Lex(token)) {
      const std::optional<Place> place =
          placeOf(preprocessor.getSourceManager(), token.getLocation());
      if (!place || token.isAnnotation()) continue;
      reading_.tokens[*place] += preprocessor.getSpelling(token) + " ";
      if (token.isOneOf(tok::l_brace, tok::r_brace))
        reading_.changesBefore[*place] = reading_.macroChanges.size();
    }
  }

  const std::string& predefines_;
  Reading& reading_;
};

}  // namespace

std::optional<Place> placeOf(const SourceManager& sources, SourceLocation location) {
  const auto [file, offset] = sources.getDecomposedExpansionLoc(location);
  const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
  if (!entry || sources.isInSystemHeader(sources.getExpansionLoc(location))) return std::nullopt;
  return Place(entry->getUniqueID(), offset);
}

Reading readTokens(const CompilerInvocation& invocation, const std::string& predefines) {
  CompilerInvocation withoutOutput = invocation;
  withoutOutput.getDependencyOutputOpts() = {};
  Reading reading;
  runQuietly(withoutOutput, Reader(predefines, reading));
  return reading;
}

}  // namespace bangcc
