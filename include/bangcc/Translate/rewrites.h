// Each of these proposes the edits for one part of the language.
#pragma once

#include <string>

#include "bangcc/Frontend/program.h"
#include "bangcc/Translate/edits.h"

namespace bangcc {

void rewriteVariables(const Program& program, Edits& edits);
void rewriteDeviceCode(const Program& program, Edits& edits);
// Returns declarations that must come before the user's text.
std::string rewriteScalarAccesses(const Program& program, Edits& edits);
void rewriteHalf(const Program& program, Edits& edits);
void rewriteKernels(const Program& program, Edits& edits);
void rewriteForDebugger(const Program& program, Edits& edits);

// How the output names the declaration of an on-chip variable.
std::string emittedName(const clang::VarDecl& variable, const Program& program);

// Definitions, for the end of the file, that export kernels as the old cncc does.
std::string legacySymbols(const Program& program);

// A kernel named tanh must not take over the host's, nor the reverse.
bool isInCLibrary(const std::string& name);

// "::space::name", with a specialisation's template arguments.
std::string fullName(const clang::NamedDecl& declaration);

}  // namespace bangcc
