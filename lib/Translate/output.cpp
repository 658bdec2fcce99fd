#include "bangcc/Translate/output.h"

#include <clang/Basic/CharInfo.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <map>

namespace bangcc {
namespace {

using namespace clang;

// Makes every line end a line feed, and keeps new text from fusing with the token before it.
void append(std::string& output, StringRef text) {
  if (!output.empty() && !text.empty() &&
      ((isAsciiIdentifierContinue(output.back()) &&
        (isAsciiIdentifierContinue(text.front()) || text.starts_with("::"))) ||
       (output.back() == ':' && text.front() == ':'))) {
    output += ' ';
  }
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!text.substr(at).starts_with("\r\n")) output += text[at] == '\r' ? '\n' : text[at];
  }
}

}  // namespace

std::string quote(StringRef text) {
  const bool isUtf8 = llvm::json::isUTF8(text);
  std::string literal = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\' || c == '?') {
      literal += {'\\', c};
    } else if (byte < ' ' || byte == 0x7f || (byte > 0x7f && !isUtf8)) {
      literal += fmt::format("\\{:03o}", byte);
    } else {
      literal += c;
    }
  }
  return literal + '"';
}

std::string lineDirective(const SourceManager& sources, SourceLocation location) {
  const PresumedLoc place = sources.getPresumedLoc(location);
  return fmt::format("#line {} {}\n", place.getLine(), quote(place.getFilename()));
}

std::string assemble(const SourceManager& sources, FileID file,
                     const llvm::DenseMap<FileID, std::vector<Splice>>& splices) {
  const StringRef text = sources.getBufferData(file);
  std::multimap<unsigned, Splice> ordered;
  for (Splice& splice : splices.lookup(file)) ordered.emplace(splice.begin, std::move(splice));

  std::string output = lineDirective(sources, sources.getLocForStartOfFile(file));
  std::size_t copied = text.starts_with("\xef\xbb\xbf") ? 3 : 0;
  for (const auto& [begin, splice] : ordered) {
    // A directive among the arguments of a macro call went with that call.
    if (splice.begin < copied) continue;
    append(output, text.slice(copied, splice.begin));
    copied = splice.end;

    const std::size_t start = output.size();
    if (splice.inlined.isValid()) output += assemble(sources, splice.inlined, splices);
    append(output, splice.text);
    const unsigned lines =
        sources.getLineNumber(file, splice.end) - sources.getLineNumber(file, splice.begin);
    const StringRef added = StringRef(output).substr(start);
    if (splice.inlined.isValid() || added.contains("\n#line ")) {
      output += (added.ends_with("\n") ? "" : "\n") +
                lineDirective(sources, sources.getComposedLoc(file, splice.end));
    } else {
      output.append(lines - std::min<std::size_t>(lines, added.count('\n')), '\n');
    }
  }
  append(output, text.substr(copied));
  if (!output.ends_with('\n')) output += '\n';
  // A final backslash must not join what follows the file to its last line.
  if (StringRef(output).rtrim().ends_with("\\")) output += '\n';
  return output;
}

}  // namespace bangcc
