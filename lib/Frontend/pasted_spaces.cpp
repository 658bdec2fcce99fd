#include "bangcc/Frontend/pasted_spaces.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>

#include <array>

namespace bangcc {
namespace {

using namespace clang;

constexpr std::array<StringRef, 2> pastedSpaces = {"\u00a0", "\u3000"};

void mend(Preprocessor& preprocessor, FileEntryRef file) {
  SourceManager& sources = preprocessor.getSourceManager();
  if (sources.isFileOverridden(file)) return;
  const std::optional<llvm::MemoryBufferRef> buffer = sources.getMemoryBufferForFileOrNone(file);
  const StringRef text = buffer ? buffer->getBuffer() : "";
  if (llvm::none_of(pastedSpaces, [&](StringRef space) { return text.contains(space); })) return;

  // Those in strings and comments are parts of larger tokens, and stay.
  std::string mended = text.str();
  bool hasChanged = false;
  Lexer lexer({}, preprocessor.getLangOpts(), text.begin(), text.begin(), text.end());
  Token token{};
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    const std::size_t end = lexer.getCurrentBufferOffset();
    for (const StringRef space : pastedSpaces) {
      if (token.isNot(tok::unknown) || !text.take_front(end).ends_with(space)) continue;
      mended.replace(end - space.size(), space.size(), space.size(), ' ');
      hasChanged = true;
    }
  }
  if (hasChanged)
    sources.overrideFileContents(file,
                                 llvm::MemoryBuffer::getMemBufferCopy(mended, file.getName()));
}

class Headers final : public PPCallbacks {
 public:
  explicit Headers(Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void InclusionDirective(SourceLocation /*hash*/, const Token& /*keyword*/, StringRef /*name*/,
                          bool /*isAngled*/, CharSourceRange /*nameRange*/,
                          OptionalFileEntryRef file, StringRef /*searchPath*/,
                          StringRef /*relativePath*/, const clang::Module* /*module*/,
                          bool /*isImported*/, SrcMgr::CharacteristicKind kind) override {
    if (file && !SrcMgr::isSystem(kind)) mend(preprocessor_, *file);
  }

 private:
  Preprocessor& preprocessor_;
};

}  // namespace

void acceptPastedSpaces(Preprocessor& preprocessor) {
  const SourceManager& sources = preprocessor.getSourceManager();
  if (const OptionalFileEntryRef main = sources.getFileEntryRefForID(sources.getMainFileID()))
    mend(preprocessor, *main);
  preprocessor.addPPCallbacks(std::make_unique<Headers>(preprocessor));
}

}  // namespace bangcc
