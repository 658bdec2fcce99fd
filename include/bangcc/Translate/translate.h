// From a parsed program to one C++ file:
//
//   SourceRecord (while parsing)  ->  rewrite* (propose edits)  ->  Edits (one gate)  ->  assemble
#pragma once

#include <optional>
#include <string>

#include "bangcc/Frontend/target.h"

namespace bangcc {

// Prints diagnostics, and returns nothing after an error.
std::optional<std::string> translate(const Source& source);

// The first directives of the translation.
std::string emittedHeaders(const Source& source);

}  // namespace bangcc
