// Parsing bang.h takes longer than compiling a small kernel, so the result is kept between runs.
//
// Each function gives the path of an up-to-date precompiled header that stands for the predefined
// macros and the lines. It is empty if there can be none, and then the lines must be parsed. The
// path is good until the next call. The header may hold the preamble too, which the file then
// includes again to no effect.
#pragma once

#include <string>
#include <vector>

#include "bangcc/Frontend/target.h"

namespace clang {
class CompilerInvocation;
}  // namespace clang

namespace bangcc {

// Empty if there is none that can be written to and trusted.
std::string cacheFolder();

std::string precompileAsBang(const clang::CompilerInvocation& invocation, const std::string& lines,
                             const Preamble& preamble);

// The command is the compiler and its flags.
std::string precompileAsCpp(std::vector<std::string> command, const std::string& lines,
                            const Preamble& preamble);

}  // namespace bangcc
