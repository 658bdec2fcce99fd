// What the preprocessor makes of the user's files.
#pragma once

#include <llvm/Support/FileSystem/UniqueID.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clang {
class CompilerInvocation;
class SourceLocation;
class SourceManager;
}  // namespace clang

namespace bangcc {

// A file and an offset, which mean the same in every run of the preprocessor.
using Place = std::pair<llvm::sys::fs::UniqueID, unsigned>;

// Nothing outside the user's files.
std::optional<Place> placeOf(const clang::SourceManager& sources, clang::SourceLocation location);

struct Reading {
  // A macro's name, and its #define or, if it is undefined, nothing.
  using MacroChange = std::pair<std::string, std::string>;

  // What each place becomes, with a space after each token.
  std::map<Place, std::string> tokens;
  std::vector<MacroChange> macroChanges;
  // How many of those come before each brace.
  std::map<Place, std::size_t> changesBefore;
};

// Runs only the preprocessor, quietly.
Reading readTokens(const clang::CompilerInvocation& invocation, const std::string& predefines);

}  // namespace bangcc
