#pragma once

#include <clang/Basic/SourceLocation.h>
#include <clang/Basic/TokenKinds.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <cstddef>
#include <set>
#include <string>
#include <vector>

namespace clang {
class Preprocessor;
class SourceManager;
class Token;
}  // namespace clang

namespace bangcc {

// Text that takes the place of some bytes of a file.
struct Splice {
  unsigned begin;
  unsigned end;
  std::string text = {};
  clang::FileID inlined = {};  // if valid, this file's contents take their place
};

// What the preprocessor did with the user's files, which the syntax tree does not remember.
class SourceRecord {
 public:
  // A token as the parser saw it, except that a system macro without arguments stays one token.
  // So is a _Pragma in a macro.
  struct Token {
    std::string spelling;
    clang::tok::TokenKind kind;
    clang::CharSourceRange
        written;  // itself in the file, or the whole macro call that it came from
    bool isFromMacro;
    bool followsSpace;
    bool namesMacro;  // one that was not expanded here, because this is its own expansion
  };

  void attach(clang::Preprocessor& preprocessor);

  const std::vector<Token>& tokens() const { return tokens_; }
  // The size of tokens() for a place outside the user's files.
  std::size_t indexOf(clang::SourceLocation location) const;
  // How often a macro call expands __COUNTER__.
  std::size_t counterUsesIn(clang::CharSourceRange call) const;

  // Changes to directives, by file: includes to inline, and pragmas that only cncc knows.
  const llvm::DenseMap<clang::FileID, std::vector<Splice>>& directives() const {
    return directives_;
  }
  // What -include asked for.
  const std::vector<Splice>& forcedIncludes() const { return forcedIncludes_; }

 private:
  class Callbacks;

  void record(const clang::Token& token);
  clang::SourceLocation systemMacroAround(clang::SourceLocation location) const;

  clang::Preprocessor* preprocessor_ = nullptr;
  std::vector<Token> tokens_;
  llvm::DenseMap<clang::SourceLocation, std::size_t> indices_;
  llvm::DenseSet<clang::FileID> userFiles_;
  llvm::DenseMap<clang::SourceLocation, llvm::StringRef> systemMacroUses_;
  clang::SourceLocation lastSystemMacro_;
  std::multiset<clang::SourceLocation> counterUses_;
  llvm::DenseMap<clang::FileID, std::vector<Splice>> directives_;
  std::vector<Splice> forcedIncludes_;
};

}  // namespace bangcc
