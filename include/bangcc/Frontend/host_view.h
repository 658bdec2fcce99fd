// cncc reads a file again for the host, without __BANG_ARCH__. bangcc compiles it once, so it must
// find the host code that would have been different.
#pragma once

#include <llvm/Support/FileSystem/UniqueID.h>

#include <map>
#include <string>

#include "bangcc/Frontend/program.h"

namespace clang {
class Preprocessor;
}  // namespace clang

namespace bangcc {

// The tokens that each place in the user's files becomes, each followed by a space.
using Place = std::pair<llvm::sys::fs::UniqueID, unsigned>;
using Reading = std::map<Place, std::string>;

// Runs the preprocessor to the end of the file.
Reading readAll(clang::Preprocessor& preprocessor);

void checkHostView(const Program& program, const Reading& forDevice, const Reading& forHost);

}  // namespace bangcc
