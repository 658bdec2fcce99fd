#pragma once

#include <optional>
#include <string>

namespace clang {
class ASTContext;
class GCCAsmStmt;
}  // namespace clang

namespace bangcc {

// A lambda that does what device assembly does, if it is understood. It takes the operands.
std::optional<std::string> meaningOf(const clang::GCCAsmStmt& assembly,
                                     const clang::ASTContext& context);

}  // namespace bangcc
