#pragma once

#include <optional>
#include <string>

namespace clang {
class GCCAsmStmt;
}  // namespace clang

namespace bangcc {

// The C++ statement that does what device assembly does, if it is understood.
std::optional<std::string> meaningOf(const clang::GCCAsmStmt& assembly);

}  // namespace bangcc
