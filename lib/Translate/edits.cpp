#include "bangcc/Translate/edits.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include "bangcc/Frontend/diagnostics.h"
#include "bangcc/Translate/output.h"

namespace bangcc {
namespace {

using namespace clang;

int nestingStep(tok::TokenKind kind) {
  if (kind == tok::l_paren || kind == tok::l_square || kind == tok::l_brace) return 1;
  return kind == tok::r_paren || kind == tok::r_square || kind == tok::r_brace ? -1 : 0;
}

// Appends a token, apart from the one before unless that is sure to be safe.
void append(std::string& text, const std::string& token, bool followsSpace) {
  if (token.empty()) return;
  const auto isSeparator = [](char c) { return StringRef("()[]{},; ").contains(c); };
  if (!text.empty() && text.back() != ' ' &&
      (followsSpace || !(isSeparator(text.back()) || isSeparator(token.front())))) {
    text += ' ';
  }
  text += token;
}

bool hasBalancedParentheses(const std::string& text, const LangOptions& language) {
  Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  int depth = 0;
  Token token{};
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof) && depth >= 0;
       lexer.LexFromRawLexer(token)) {
    if (token.isOneOf(tok::l_paren, tok::r_paren)) depth += nestingStep(token.getKind());
  }
  return depth == 0;
}

// The comments of a macro call that is written out, each on its own line as before.
std::string commentsIn(const ASTContext& context, FileID file, unsigned begin, unsigned end) {
  const SourceManager& sources = context.getSourceManager();
  const StringRef text = sources.getBufferData(file);
  Lexer lexer(sources.getLocForStartOfFile(file), context.getLangOpts(), text.begin(),
              text.begin() + begin, text.end());
  lexer.SetCommentRetentionState(true);
  std::string comments;
  unsigned line = sources.getLineNumber(file, begin);
  Token token{};
  for (lexer.LexFromRawLexer(token); sources.getFileOffset(token.getLocation()) < end;
       lexer.LexFromRawLexer(token)) {
    if (token.isNot(tok::comment)) continue;
    const unsigned offset = sources.getFileOffset(token.getLocation());
    comments.append(sources.getLineNumber(file, offset) - line, '\n');
    comments += " " + text.substr(offset, token.getLength()).str();
    line = sources.getLineNumber(file, offset + token.getLength());
  }
  return comments;
}

}  // namespace

std::optional<Edits::Span> Edits::admit(SourceRange range) const {
  const Span span = {record_.indexOf(range.getBegin()), record_.indexOf(range.getEnd())};
  if (span.first <= span.last && span.last < record_.tokens().size()) return span;
  reportUnsupported(context_.getDiagnostics(), range.getBegin(),
                    "this needs translating, but is not all in the program's own files");
  return std::nullopt;
}

void Edits::wrap(SourceRange range, const std::string& before, const std::string& after) {
  if (const std::optional<Span> span = admit(range)) wrap(*span, before, after);
}

void Edits::wrap(Span span, const std::string& before, const std::string& after) {
  if (!wraps_.emplace(span.first, span.last, before, after).second) return;
  if (!before.empty()) changes_[span.first].before.emplace(span.last - span.first, before);
  if (!after.empty()) changes_[span.last].after.emplace(span.last - span.first, after);
}

void Edits::replace(SourceRange range, const std::string& text) {
  if (const std::optional<Span> span = admit(range)) replace(*span, text, range.getBegin());
}

void Edits::replace(Span span, const std::string& text, SourceLocation where) {
  for (std::size_t index = span.first; index <= span.last; ++index) {
    std::optional<std::string>& replacement = changes_[index].replacement;
    const std::string wanted = index == span.first ? text : "";
    if (replacement.value_or(wanted) != wanted) {
      reportUnsupported(context_.getDiagnostics(), where,
                        "this needs translating in two different ways");
      return;
    }
    replacement = wanted;
  }
}

void Edits::replaceAround(SourceRange range, ArrayRef<SourceRange> kept, const std::string& before,
                          const std::string& between, const std::string& after) {
  const std::optional<Span> whole = admit(range);
  if (!whole) return;
  std::size_t next = whole->first;
  for (const SourceRange part : kept) {
    replace({next, record_.indexOf(part.getBegin()) - 1}, next == whole->first ? before : between,
            range.getBegin());
    next = record_.indexOf(part.getEnd()) + 1;
  }
  replace({next, whole->last}, kept.empty() ? before + after : after, range.getBegin());
}

std::string Edits::cutUpTo(SourceRange range) {
  const std::optional<Span> span = admit(range);
  if (!span) return "";
  std::string text;
  for (std::size_t index = span->first; index < span->last; ++index) {
    const SourceRecord::Token& token = record_.tokens()[index];
    // Written side by side in the file, they were safe there.
    const bool touches = index > span->first && !token.followsSpace && !token.isFromMacro &&
                         !record_.tokens()[index - 1].isFromMacro;
    if (touches) {
      text += token.spelling;
    } else {
      append(text, token.spelling, token.followsSpace);
    }
  }
  replace({span->first, span->last - 1}, "", range.getBegin());
  return text;
}

void Edits::wrapDeclaration(SourceRange range, const std::string& before,
                            const std::string& after) {
  std::optional<Span> span = admit(range);
  if (!span) return;
  const std::vector<SourceRecord::Token>& tokens = record_.tokens();
  const auto endsDeclaration = [](tok::TokenKind kind) {
    return kind == tok::semi || kind == tok::l_brace || kind == tok::r_brace;
  };
  while (span->first > 0 && !endsDeclaration(tokens[span->first - 1].kind)) --span->first;
  span->last = span->first;
  for (int depth = 0; depth > 0 || tokens[span->last].kind != tok::semi; ++span->last) {
    depth += nestingStep(tokens[span->last].kind);
  }
  wrap(*span, before, after);
}

void Edits::detachInitialiser(SourceLocation name, SourceLocation semicolon,
                              const std::string& text) {
  const std::optional<Span> span = admit({name, semicolon});
  if (!span) return;
  const std::vector<SourceRecord::Token>& tokens = record_.tokens();
  std::size_t start = span->first + 1;
  for (int depth = 0; depth > 0 || tokens[start].kind == tok::l_square ||
                      tokens[start].kind == tok::kw___attribute ||
                      tokens[start - 1].kind == tok::kw___attribute;)
    depth += nestingStep(tokens[start++].kind);
  if (tokens[start].kind != tok::equal) {
    wrap(Span{start, span->last}, text, "");
  } else if (tokens[start + 1].kind == tok::l_brace) {
    replace(Span{start, start}, text, name);
  } else {
    replace(Span{start, start}, text + "(", name);
    insertBefore(semicolon, ")");
  }
}

bool Edits::touches(SourceRange range) const {
  const auto change = changes_.lower_bound(record_.indexOf(range.getBegin()));
  return change != changes_.end() && change->first <= record_.indexOf(range.getEnd());
}

std::string Edits::spelling(SourceLocation token) const {
  const std::optional<Span> span = admit(token);
  return span ? record_.tokens()[span->first].spelling : "";
}

// The tokens of one macro call, or just this one.
Edits::Span Edits::writtenTogether(std::size_t index) const {
  const std::vector<SourceRecord::Token>& tokens = record_.tokens();
  const SourceLocation start = tokens[index].written.getBegin();
  Span span = {index, index};
  while (span.first > 0 && tokens[span.first - 1].written.getBegin() == start) --span.first;
  while (span.last + 1 < tokens.size() && tokens[span.last + 1].written.getBegin() == start)
    ++span.last;
  return span;
}

std::string Edits::textBefore(std::size_t index) const {
  const auto change = changes_.find(index);
  if (change == changes_.end()) return "";
  std::string text;
  for (const auto& [length, part] : llvm::reverse(change->second.before)) text += part;
  return text;
}

std::string Edits::textAfter(std::size_t index) const {
  const auto change = changes_.find(index);
  if (change == changes_.end()) return "";
  std::string text;
  for (const auto& [length, part] : change->second.after) text += part;
  return text;
}

bool Edits::changesInside(Span span) const {
  return std::any_of(changes_.lower_bound(span.first), changes_.upper_bound(span.last),
                     [&](const auto& entry) {
    const auto& [index, change] = entry;
    return change.replacement || (index != span.first && !change.before.empty()) ||
           (index != span.last && !change.after.empty());
  });
}

// The edited tokens, without what goes before the first and after the last.
std::string Edits::writeOut(Span span) const {
  std::string text;
  std::set<std::string> selfNamed;
  for (std::size_t index = span.first; index <= span.last; ++index) {
    const SourceRecord::Token& token = record_.tokens()[index];
    const auto change = changes_.find(index);
    const std::string own = change == changes_.end()
                                ? token.spelling
                                : change->second.replacement.value_or(token.spelling);
    append(text,
           (index == span.first ? "" : textBefore(index)) + own +
               (index == span.last ? "" : textAfter(index)),
           token.followsSpace);
    if (token.namesMacro) selfNamed.insert(token.spelling);
  }
  // The macro is no longer there to count.
  for (std::size_t uses = record_.counterUsesIn(record_.tokens()[span.first].written); uses != 0;
       --uses)
    append(text, "BANGCC_DISCARD(__COUNTER__)", true);
  // Compilers spare what comes from a macro some warnings, such as for extra parentheses.
  if (span.first != span.last && hasBalancedParentheses(text, context_.getLangOpts()))
    text = fmt::format("BANGCC_EXPANDED({})", text);

  // A macro that names itself must not be expanded a second time.
  const std::string line =
      lineDirective(context_.getSourceManager(), record_.tokens()[span.first].written.getBegin());
  for (const std::string& name : selfNamed) {
    text = fmt::format(
        "\n#pragma push_macro(\"{0}\")\n#undef {0}\n{1}{2}\n#pragma pop_macro(\"{0}\")\n{1}", name,
        line, text);
  }
  return text;
}

void Edits::addSplices(llvm::DenseMap<FileID, std::vector<Splice>>& splices) const {
  const SourceManager& sources = context_.getSourceManager();
  for (auto change = changes_.begin(); change != changes_.end();) {
    const Span span = writtenTogether(change->first);
    change = changes_.upper_bound(span.last);

    const auto [file, begin] =
        sources.getDecomposedLoc(record_.tokens()[span.first].written.getBegin());
    const unsigned end = sources.getFileOffset(Lexer::getLocForEndOfToken(
        record_.tokens()[span.last].written.getEnd(), 0, sources, context_.getLangOpts()));
    std::vector<Splice>& inFile = splices[file];
    inFile.push_back({begin, begin, textBefore(span.first)});
    if (changesInside(span))
      inFile.push_back({begin, end, writeOut(span) + commentsIn(context_, file, begin, end)});
    inFile.push_back({end, end, textAfter(span.last)});
  }
}

}  // namespace bangcc
