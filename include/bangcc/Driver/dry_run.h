// What a Clang command would read, found without running it.
#pragma once

#include "bangcc/Driver/command_line.h"

namespace bangcc {

// The command is the compiler, its flags and one source. Errors in the source do not stop the
// search.
Arguments filesIncludedBy(Arguments command);

// Whether a link command needs a library of compiler-rt that is not installed.
bool lacksCompilerRuntime(const Arguments& command);

}  // namespace bangcc
