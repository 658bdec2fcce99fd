// The preamble of a file: the system headers that it includes before it does anything else. Those
// of a library such as PyTorch take far longer to parse than the file, so the header cache holds
// them.
#pragma once

#include <string>
#include <vector>

#include "bangcc/Frontend/target.h"

namespace clang {
class CompilerInvocation;
}  // namespace clang

namespace bangcc {

// The command is the compiler, its flags and one source. The macros are left to the caller.
Preamble findPreamble(std::vector<std::string> command);

struct PreambleScan {
  // Without those that were read before, and small ones at the end. None unless the preamble is
  // large, has only system headers, and may be included once more without effect.
  std::vector<std::string> includesToCache;
  std::string identifiers = "\n";  // all that were read, each followed by a line break

  bool mentions(const std::string& name) const {
    return identifiers.find("\n" + name + "\n") != std::string::npos;
  }
};

// Preprocesses the lines, the macros and the includes, before the invocation's empty file.
PreambleScan scanPreamble(const clang::CompilerInvocation& invocation, const std::string& lines,
                          const Preamble& preamble);

}  // namespace bangcc
