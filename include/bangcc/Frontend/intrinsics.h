// The rows of intrinsics.def, as the parser saw them.
#pragma once

#include <optional>
#include <string>

#include "bangcc/chips.h"

namespace clang {
class ASTContext;
class CXXOperatorCallExpr;
class Decl;
}  // namespace clang

namespace bangcc {

bool isIntrinsic(const clang::Decl& declaration);

struct Unavailability {
  std::string reason;
  bool isOnLaterChip;
};

// Nothing if the call is not an intrinsic's, or if the chip has it.
std::optional<Unavailability> whyUnavailable(const clang::CXXOperatorCallExpr& call,
                                             const Chip& chip);

// An intrinsic whose name is nearly this one, or nothing.
std::string similarIntrinsic(const clang::ASTContext& context, const std::string& name);

bool usesAsyncIntrinsics(const clang::ASTContext& context);

// C++ that declares the intrinsics that the file mentions.
std::string declareUsedIntrinsics(const clang::ASTContext& context);

}  // namespace bangcc
