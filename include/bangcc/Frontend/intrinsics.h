// The descriptors of intrinsics.def, as the parser saw them.
#pragma once

#include <optional>
#include <string>

#include "bangcc/chips.h"
#include "bangcc/families/family.h"

namespace clang {
class ASTContext;
class CallExpr;
class CXXDefaultArgExpr;
class ValueDecl;
class VarDecl;
}  // namespace clang

namespace bangcc {

// An intrinsic's object has this before its name if the program overloads that name.
constexpr const char* overloadedPrefix = "bangccOverloaded";

// Each gives an intrinsic's object, or null.
const clang::VarDecl* findIntrinsic(const clang::ASTContext& context, const std::string& name);
const clang::VarDecl* intrinsicNamedBy(const clang::ValueDecl& declaration);
const clang::VarDecl* intrinsicCalledBy(const clang::CallExpr& call);

// Its semantics are a number here.
Descriptor<int> descriptorOf(const clang::VarDecl& intrinsic);

// The last argument, if it is left to its default, as the line of an intrinsic's call is.
const clang::CXXDefaultArgExpr* defaultedSiteOf(const clang::CallExpr& call);

struct Unavailability {
  std::string reason;
  bool isOnLaterChip;
  std::string suggestion = {};  // a call that the chip has instead, if there is one
};

// Nothing if the chip has the intrinsic that is called.
std::optional<Unavailability> whyUnavailable(const clang::CallExpr& call, const Chip& chip);

// An intrinsic whose name is nearly this one, or nothing.
std::string similarIntrinsic(const clang::ASTContext& context, const std::string& name);

// C++ that declares the intrinsics that the file mentions.
std::string declareUsedIntrinsics(const clang::ASTContext& context);

}  // namespace bangcc
