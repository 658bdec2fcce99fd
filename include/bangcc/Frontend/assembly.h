#pragma once

#include <optional>
#include <string>

namespace clang {
class ASTContext;
class GCCAsmStmt;
}  // namespace clang

namespace bangcc {

// Statements that do what device assembly does, if it is understood. They name the operands
// bangcc0, bangcc1 and so on, and the line site.
std::optional<std::string> meaningOf(const clang::GCCAsmStmt& assembly,
                                     const clang::ASTContext& context);

}  // namespace bangcc
