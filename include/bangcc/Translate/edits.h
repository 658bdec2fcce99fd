#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "bangcc/Translate/source_record.h"

namespace clang {
class ASTContext;
}  // namespace clang

namespace bangcc {

// The one gate for changes to the user's text. An edit that cannot be made is an error.
//
// Edits name tokens as the parser saw them. One that lands inside a macro call makes that call be
// written out: the macro's definition and its other calls stay as they are, and so does any string
// that it made of its arguments. The same edit from another instantiation is made once.
class Edits {
 public:
  Edits(const SourceRecord& record, clang::ASTContext& context)
      : record_(record), context_(context) {}

  // Of wraps around the same tokens, the later is the outer.
  void wrap(clang::SourceRange range, const std::string& before, const std::string& after);
  void insertBefore(clang::SourceLocation token, const std::string& text) { wrap(token, text, ""); }
  void insertAfter(clang::SourceLocation token, const std::string& text) { wrap(token, "", text); }
  void replace(clang::SourceRange range, const std::string& text);
  // Replaces what lies before, between and after the kept parts of the range, which are in order.
  void replaceAround(clang::SourceRange range, llvm::ArrayRef<clang::SourceRange> kept,
                     const std::string& before, const std::string& between,
                     const std::string& after);
  // Replaces the range's tokens up to but not including the last, and returns their text.
  std::string cutUpTo(clang::SourceRange range);
  // Wraps the whole declaration that the range is part of, semicolon included.
  void wrapDeclaration(clang::SourceRange range, const std::string& before,
                       const std::string& after);

  // Puts the text between a variable and its initialiser, which then reads as it does after a type.
  void detachInitialiser(clang::SourceLocation name, clang::SourceLocation semicolon,
                         const std::string& text);
  // Adds to what comes before the program, where its macros are not yet defined.
  void declare(const std::string& text) { declarations_.insert(text); }

  std::string spelling(clang::SourceLocation token) const;
  bool touches(clang::SourceRange range) const;

  const std::set<std::string>& declarations() const { return declarations_; }
  void addSplices(llvm::DenseMap<clang::FileID, std::vector<Splice>>& splices) const;

 private:
  struct Span {
    std::size_t first;
    std::size_t last;
  };
  struct Change {
    // By the length of the wrap, so the innermost comes first.
    std::multimap<std::size_t, std::string> before;
    std::multimap<std::size_t, std::string> after;
    std::optional<std::string> replacement;
  };

  std::optional<Span> admit(clang::SourceRange range) const;
  void wrap(Span span, const std::string& before, const std::string& after);
  void replace(Span span, const std::string& text, clang::SourceLocation where);
  Span writtenTogether(std::size_t index) const;
  std::string textBefore(std::size_t index) const;
  std::string textAfter(std::size_t index) const;
  bool changesInside(Span span) const;
  std::string writeOut(Span span) const;

  const SourceRecord& record_;
  clang::ASTContext& context_;
  std::map<std::size_t, Change> changes_;
  std::set<std::string> declarations_;
  std::set<std::tuple<std::size_t, std::size_t, std::string, std::string>> wraps_;
};

}  // namespace bangcc
