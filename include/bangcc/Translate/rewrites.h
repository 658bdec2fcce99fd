// Each of these proposes the edits for one part of the language.
#pragma once

#include <string>

#include "bangcc/Frontend/program.h"
#include "bangcc/Translate/edits.h"

namespace clang {
class NamedDecl;
}  // namespace clang

namespace bangcc {

void rewriteVariables(const Program& program, Edits& edits);
void rewriteDeviceCode(const Program& program, Edits& edits);
void rewriteHalf(const Program& program, Edits& edits);
void rewriteKernels(const Program& program, Edits& edits);

// Definitions, for the end of the file, that export kernels as the old cncc does.
std::string legacySymbols(const Program& program);

// "::space::name", with a specialisation's template arguments.
std::string fullName(const clang::NamedDecl& declaration);

}  // namespace bangcc
