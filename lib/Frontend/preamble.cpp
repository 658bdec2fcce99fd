#include "bangcc/Frontend/preamble.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "bangcc/Frontend/clang_setup.h"

namespace bangcc {
namespace {

using namespace clang;

// Several times the standard library's usual headers. Less is parsed in about a second.
constexpr std::size_t minTokensCached = 1'000'000;
constexpr std::size_t maxTokensLeftOut = 50'000;

// Follows the user's headers, and takes each system header for empty.
class IncludeWatcher final : public PPCallbacks {
 public:
  IncludeWatcher(SourceManager& sources, Preamble& preamble)
      : sources_(sources), preamble_(preamble) {}

  void InclusionDirective(SourceLocation hash, const Token& /*keyword*/, StringRef name,
                          bool /*isAngled*/, CharSourceRange /*nameRange*/,
                          OptionalFileEntryRef file, StringRef /*searchPath*/,
                          StringRef /*relativePath*/, const Module* /*module*/, bool /*isImported*/,
                          SrcMgr::CharacteristicKind kind) override {
    if (!file || !openedGuard_.empty()) endAt(hash);
    if (!file || !SrcMgr::isSystem(kind)) return;
    if (!sources_.isFileOverridden(*file))
      sources_.overrideFileContents(*file, llvm::MemoryBuffer::getMemBuffer(""));
    // These two are meant to be read each time.
    if (hasEnded_ || name == "assert.h" || name == "cassert") return;
    preamble_.includes.push_back(fmt::format("#include <{}>\n", name.str()));
    preamble_.guards = guards_;
  }

  void Ifndef(SourceLocation where, const Token& name, const MacroDefinition& known) override {
    if (!openedGuard_.empty() || known) endAt(where);
    openedGuard_ = name.getIdentifierInfo()->getName();
  }
  void MacroDefined(const Token& name, const MacroDirective* /*directive*/) override {
    if (name.getIdentifierInfo()->getName() != openedGuard_) return endAt(name.getLocation());
    guards_.push_back(std::exchange(openedGuard_, {}).str());
  }
  void PragmaDirective(SourceLocation start, PragmaIntroducerKind /*introducer*/) override {
    if (!StringRef(sources_.getCharacterData(start), sizeof "#pragma once" - 1).ends_with(" once"))
      endAt(start);
  }

  // Any of these may depend on a header, or change what one means.
  void If(SourceLocation where, SourceRange /*condition*/, ConditionValueKind /*value*/) override {
    endAt(where);
  }
  void Ifdef(SourceLocation where, const Token& /*name*/,
             const MacroDefinition& /*known*/) override {
    endAt(where);
  }
  void MacroUndefined(const Token& name, const MacroDefinition& /*known*/,
                      const MacroDirective* /*directive*/) override {
    endAt(name.getLocation());
  }

 private:
  void endAt(SourceLocation where) {
    hasEnded_ = hasEnded_ || sources_.getFileEntryRefForID(sources_.getFileID(where));
  }

  SourceManager& sources_;
  Preamble& preamble_;
  std::vector<std::string> guards_;
  StringRef openedGuard_;
  bool hasEnded_ = false;
};

class Preprocessing final : public PreprocessorFrontendAction {
 public:
  explicit Preprocessing(llvm::function_ref<void(Preprocessor&)> use) : use_(use) {}

 private:
  void ExecuteAction() override { use_(getCompilerInstance().getPreprocessor()); }

  llvm::function_ref<void(Preprocessor&)> use_;
};

Token nextToken(Preprocessor& preprocessor) {
  Token token{};
  preprocessor.Lex(token);
  return token;
}

}  // namespace

Preamble findPreamble(std::vector<std::string> command) {
  command.emplace_back("-fsyntax-only");
  const std::shared_ptr<CompilerInvocation> invocation = invocationOf(command, true);
  Preamble preamble;
  if (!invocation || !invocation->getPreprocessorOpts().Includes.empty()) return preamble;
  invocation->getDependencyOutputOpts() = {};
  runQuietly(*invocation, Preprocessing([&](Preprocessor& preprocessor) {
    preprocessor.addPPCallbacks(
        std::make_unique<IncludeWatcher>(preprocessor.getSourceManager(), preamble));
    preprocessor.EnterMainSourceFile();
    nextToken(preprocessor);
  }));
  return preamble;
}

PreambleScan scanPreamble(const CompilerInvocation& invocation, const std::string& lines,
                          const Preamble& preamble) {
  PreambleScan scan;
  const auto read = [&](Preprocessor& preprocessor) {
    // C++ has no use for the @, so it can show where each include ends.
    preprocessor.setPredefines(
        preprocessor.getPredefines() + lines + Preamble{.macros = preamble.macros}.text() + "@\n" +
        llvm::join(preamble.includes, "@\n") + "@\n" + llvm::join(preamble.includes, ""));
    preprocessor.EnterMainSourceFile();
    const SourceManager& sources = preprocessor.getSourceManager();
    const auto readToMark = [&] {
      std::size_t tokens = 0;
      while (!nextToken(preprocessor).isOneOf(tok::unknown, tok::eof)) ++tokens;
      return tokens;
    };
    readToMark();
    std::vector<std::pair<std::string, std::size_t>> starts;
    std::size_t tokens = 0;
    for (const std::string& include : preamble.includes) {
      const unsigned entriesBefore = sources.local_sloc_entry_size();
      const std::size_t start = tokens;
      tokens += readToMark();
      if (sources.local_sloc_entry_size() != entriesBefore) starts.emplace_back(include, start);
    }
    // The command line's macros are given again after it.
    const auto isChanged = [&](const MacroSetting& macro) {
      const MacroDirective* last =
          preprocessor.getLocalMacroDirectiveHistory(preprocessor.getIdentifierInfo(macro.name()));
      return last != nullptr &&
             sources.getFileID(last->getLocation()) != preprocessor.getPredefinesFileID();
    };
    if (tokens < minTokensCached || nextToken(preprocessor).isNot(tok::eof) ||
        hasUsersHeader(sources) || llvm::any_of(preamble.macros, isChanged))
      return;
    for (const auto& [include, start] : starts) {
      if (tokens - start > maxTokensLeftOut) scan.includesToCache.push_back(include);
    }
    for (const auto& entry : preprocessor.getIdentifierTable())
      scan.identifiers.append(entry.getKey()).append("\n");
  };
  runQuietly(invocation, Preprocessing(read));
  return scan;
}

}  // namespace bangcc
