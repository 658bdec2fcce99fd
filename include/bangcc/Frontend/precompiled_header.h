#pragma once

#include <string>

namespace clang {
class CompilerInvocation;
}  // namespace clang

namespace bangcc {

// Precompiles the predefined macros and the lines. It fails if they draw a warning,
// which must be given each time, or include a header of the user's, which must be translated.
bool writePrecompiledHeader(clang::CompilerInvocation invocation, const std::string& lines,
                            bool isBang, const std::string& path);

}  // namespace bangcc
