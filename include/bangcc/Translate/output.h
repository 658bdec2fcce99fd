#pragma once

#include <string>
#include <vector>

#include "bangcc/Translate/source_record.h"

namespace bangcc {

// A C++ string literal.
std::string quote(llvm::StringRef text);

// Makes the next line count as the one that holds the location.
std::string lineDirective(const clang::SourceManager& sources, clang::SourceLocation location);

// A file with its splices made and its headers inlined. Every line keeps its number.
std::string assemble(const clang::SourceManager& sources, clang::FileID file,
                     const llvm::DenseMap<clang::FileID, std::vector<Splice>>& splices);

}  // namespace bangcc
