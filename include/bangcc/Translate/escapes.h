// Device memory that is written in a way which the sanitizer cannot follow counts as defined.
#pragma once

#include <string>

#include "bangcc/Translate/edits.h"
#include "bangcc/Translate/unseen_code.h"

namespace clang {
class CXXNewExpr;
}  // namespace clang

namespace bangcc {

class Escapes {
 public:
  Escapes(const clang::ASTContext& context, Edits& edits, UnseenCode& unseen)
      : context_(context), edits_(edits), unseen_(unseen) {}

  // For a place that mayBeDeviceMemory() rejects, such as a bit-field or an element of a vector.
  void visitStore(const clang::Expr& place);
  void visitUnseenCall(const clang::CallExpr& call);
  // Any other node.
  void visit(const clang::Stmt& node);
  // What instrumented functions return to unseen code. This comes last.
  void visitCallbacks();

 private:
  void wrap(const clang::Expr& value, const char* function, const std::string& arguments = "");
  void exposeObject(const clang::Expr& object);
  void exposeBase(const clang::Expr& use, const clang::Expr& base, const std::string& bytes = "");
  void exposeBitField(const clang::MemberExpr& member);
  void handOver(const clang::Expr& argument, const Writes& writes);
  void handOverObject(const clang::Expr& call, const clang::Expr& object, const Writes& writes);
  void visitNew(const clang::CXXNewExpr& creation);
  void wrapResults(const clang::Stmt* body, const char* function);

  const clang::ASTContext& context_;
  Edits& edits_;
  UnseenCode& unseen_;
};

}  // namespace bangcc
