// The stages for one .mlu file:
//
//   parse  ->  collect  ->  checkRules  ->  (the consumer: see Translate/translate.h)
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>

#include "bangcc/Frontend/program.h"
#include "bangcc/Frontend/target.h"

namespace clang {
class Preprocessor;
}  // namespace clang

namespace bangcc {

// The lines that come before the user's first: the target's macros and bang.h, then the -D values.
std::string includeHeaders(const Source& source);
std::vector<MacroSetting> userMacros(const Source& source);
std::string defineUserMacros(const Source& source);

// A response file with which plain Clang, and so clangd, reads the file much as the parse does.
std::string editorFlags(const Source& source);

// Clang's flags that make half a built-in type.
std::vector<std::string> flagsForHalf();

// Prints diagnostics, and returns whether there was no error. Calls watch before the first token is
// read, again if the parse starts over, and consume only for a program that obeys the rules.
bool parse(const Source& source, llvm::function_ref<void(clang::Preprocessor&)> watch,
           llvm::function_ref<void(const Program&)> consume);

}  // namespace bangcc
