#include "bangcc/Translate/source_record.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/MacroInfo.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/core.h>

#include <cstring>

#include "bangcc/Frontend/nesting.h"
#include "bangcc/Translate/output.h"

namespace bangcc {

using namespace clang;

class SourceRecord::Callbacks final : public PPCallbacks {
 public:
  explicit Callbacks(SourceRecord& record)
      : record_(record),
        preprocessor_(*record.preprocessor_),
        sources_(preprocessor_.getSourceManager()) {}

  void InclusionDirective(SourceLocation hash, const clang::Token& /*keyword*/, StringRef name,
                          bool /*isAngled*/, CharSourceRange /*nameRange*/,
                          OptionalFileEntryRef file, StringRef /*searchPath*/,
                          StringRef /*relativePath*/, const Module* /*module*/, bool /*isImported*/,
                          SrcMgr::CharacteristicKind kind) override {
    entering_ = nullptr;
    const bool isForced = sources_.getFileID(hash) == preprocessor_.getPredefinesFileID();
    if (!file || (!isForced && !isInUserFile(hash))) return;
    if (SrcMgr::isSystem(kind)) {
      if (isForced && name != "bang.h") {
        record_.forcedIncludes_.push_back({0, 0, fmt::format("#include <{}>\n", name.str())});
      }
      return;
    }
    // It stays empty if an include guard keeps the file out.
    entering_ =
        isForced ? &record_.forcedIncludes_.emplace_back() : &add(hash, readDirective(hash).end);
  }

  void LexedFileChanged(FileID file, LexedFileChangeReason reason,
                        SrcMgr::CharacteristicKind /*kind*/, FileID /*previous*/,
                        SourceLocation /*where*/) override {
    if (reason != LexedFileChangeReason::EnterFile) return;
    if (entering_ != nullptr) entering_->inlined = file;
    if (entering_ != nullptr || file == sources_.getMainFileID()) record_.userFiles_.insert(file);
    entering_ = nullptr;
  }

  void FileSkipped(const FileEntryRef& /*file*/, const clang::Token& /*name*/,
                   SrcMgr::CharacteristicKind /*kind*/) override {
    entering_ = nullptr;
  }

  void PragmaDirective(SourceLocation start, PragmaIntroducerKind introducer) override {
    if (!isInUserFile(start)) return;
    if (introducer == PIK_HashPragma) {
      const Directive pragma = readDirective(start);
      if (isDropped(StringRef(pragma.words).drop_front(std::strlen("# pragma "))))
        add(start, pragma.end);
    } else if (start.isMacroID()) {
      // Clang reads the text of a _Pragma as a line of its own.
      const char* line = static_cast<Lexer*>(preprocessor_.getCurrentLexer())->getBufferLocation();
      const StringRef text = StringRef(line, std::strcspn(line, "\n")).trim();
      if (isDropped(text.str() + " ")) return;
      record_.tokens_.push_back({.spelling = fmt::format("_Pragma({})", quote(text)),
                                 .kind = tok::unknown,
                                 .written = sources_.getExpansionRange(start),
                                 .isFromMacro = true,
                                 .followsSpace = true,
                                 .namesMacro = false});
    }
  }

  // The emitted file is in another folder, where a header may be found or missed differently.
  void HasInclude(SourceLocation /*where*/, StringRef /*name*/, bool /*isAngled*/,
                  OptionalFileEntryRef /*file*/, SrcMgr::CharacteristicKind /*kind*/) override {
    askedForHeader_ = true;
  }
  void If(SourceLocation keyword, SourceRange /*condition*/, ConditionValueKind value) override {
    freeze(keyword, "if", value);
  }
  void Elif(SourceLocation keyword, SourceRange /*condition*/, ConditionValueKind value,
            SourceLocation /*opening*/) override {
    freeze(keyword, "elif", value);
  }

  void MacroExpands(const clang::Token& name, const MacroDefinition& definition,
                    SourceRange /*range*/, const MacroArgs* /*arguments*/) override {
    const MacroInfo& macro = *definition.getMacroInfo();
    if (macro.isBuiltinMacro() && name.getIdentifierInfo()->isStr("__COUNTER__"))
      record_.counterUses_.insert(sources_.getExpansionLoc(name.getLocation()));
    if (macro.isFunctionLike() || macro.isBuiltinMacro() || macro.tokens_empty() ||
        !isInUserFile(name.getLocation()) || !sources_.isInSystemHeader(macro.getDefinitionLoc())) {
      return;
    }
    // An alias of a macro with arguments would take tokens that follow it.
    const IdentifierInfo* last = macro.tokens().back().getIdentifierInfo();
    const MacroInfo* aliased = last == nullptr ? nullptr : preprocessor_.getMacroInfo(last);
    if (aliased == nullptr || aliased->isObjectLike()) {
      record_.systemMacroUses_[name.getLocation()] = name.getIdentifierInfo()->getName();
    }
  }

 private:
  struct Directive {
    std::string words;  // each followed by a space
    SourceLocation end;
  };

  // These mean nothing to GCC, or nothing once their header is inlined.
  static bool isDropped(StringRef pragma) {
    const auto dropped = {"once ",
                          "unroll ",
                          "unroll(",
                          "nounroll ",
                          "bang ",
                          "clang loop ",
                          "GCC system_header ",
                          "clang system_header "};
    return llvm::any_of(dropped, [&](const char* start) { return pragma.starts_with(start); });
  }

  bool isInUserFile(SourceLocation location) const {
    return record_.userFiles_.contains(sources_.getFileID(sources_.getExpansionLoc(location)));
  }

  Directive readDirective(SourceLocation start) const {
    const auto [file, offset] = sources_.getDecomposedLoc(start);
    const StringRef text = sources_.getBufferData(file);
    Lexer lexer(sources_.getLocForStartOfFile(file), preprocessor_.getLangOpts(), text.begin(),
                text.begin() + offset, text.end());
    lexer.setParsingPreprocessorDirective(true);
    Directive directive;
    clang::Token token{};
    for (lexer.LexFromRawLexer(token); !token.isOneOf(tok::eod, tok::eof);
         lexer.LexFromRawLexer(token)) {
      directive.words += Lexer::getSpelling(token, sources_, preprocessor_.getLangOpts()) + " ";
      directive.end = token.getEndLoc();
    }
    return directive;
  }

  Splice& add(SourceLocation begin, SourceLocation end) {
    const auto [file, offset] = sources_.getDecomposedLoc(begin);
    return record_.directives_[file].emplace_back(Splice{offset, sources_.getFileOffset(end)});
  }

  void freeze(SourceLocation keyword, const char* spelling, ConditionValueKind value) {
    if (std::exchange(askedForHeader_, false) && isInUserFile(keyword)) {
      add(keyword, readDirective(keyword).end).text =
          fmt::format("{} {}", spelling, value == CVK_True ? 1 : 0);
    }
  }

  SourceRecord& record_;
  Preprocessor& preprocessor_;
  const SourceManager& sources_;
  Splice* entering_ = nullptr;
  bool askedForHeader_ = false;
};

void SourceRecord::attach(Preprocessor& preprocessor) {
  preprocessor_ = &preprocessor;
  preprocessor.addPPCallbacks(std::make_unique<Callbacks>(*this));
  preprocessor.setTokenWatcher([this](const clang::Token& token) {
    endIfTooDeep(*preprocessor_, token);
    record(token);
  });
}

// The name of the outermost system macro without arguments that the token came from.
SourceLocation SourceRecord::systemMacroAround(SourceLocation location) const {
  const SourceManager& sources = preprocessor_->getSourceManager();
  SourceLocation outermost;
  while (location.isMacroID()) {
    location = sources.getImmediateMacroCallerLoc(location);
    if (systemMacroUses_.contains(location)) outermost = location;
  }
  return outermost;
}

void SourceRecord::record(const clang::Token& token) {
  if (token.isAnnotation() || token.is(tok::eof)) return;
  const SourceManager& sources = preprocessor_->getSourceManager();
  const SourceLocation location = token.getLocation();
  if (!userFiles_.contains(sources.getFileID(sources.getExpansionLoc(location)))) return;

  const SourceLocation macro = systemMacroAround(location);
  const bool continuesMacro = macro.isValid() && macro == lastSystemMacro_;
  lastSystemMacro_ = macro;
  if (!continuesMacro) {
    const IdentifierInfo* identifier = token.getIdentifierInfo();
    tokens_.push_back(
        {.spelling = macro.isValid() ? systemMacroUses_.lookup(macro).str()
                                     : preprocessor_->getSpelling(token),
         .kind = macro.isValid() ? tok::identifier : token.getKind(),
         .written = sources.getExpansionRange(location),
         .isFromMacro = (macro.isValid() ? macro : location).isMacroID(),
         .followsSpace = token.hasLeadingSpace() || token.isAtStartOfLine(),
         .namesMacro = macro.isInvalid() && identifier != nullptr && token.isExpandDisabled()});
  }
  indices_[location] = tokens_.size() - 1;
}

std::size_t SourceRecord::counterUsesIn(CharSourceRange call) const {
  return static_cast<std::size_t>(std::distance(counterUses_.lower_bound(call.getBegin()),
                                                counterUses_.upper_bound(call.getEnd())));
}

std::size_t SourceRecord::indexOf(SourceLocation location) const {
  const SourceManager& sources = preprocessor_->getSourceManager();
  // The parser splits a >> that closes two templates, and gives the pieces places of their own.
  if (!indices_.contains(location) && location.isMacroID() &&
      sources.getImmediateExpansionRange(location).isCharRange()) {
    location = sources.getImmediateExpansionRange(location).getBegin();
  }
  for (int into = 0; into < 3 && location.isValid(); ++into) {
    const auto found = indices_.find(location.getLocWithOffset(-into));
    if (found != indices_.end() &&
        (into == 0 || tokens_[found->second].spelling.starts_with(">>"))) {
      return found->second;
    }
  }
  return tokens_.size();
}

}  // namespace bangcc
