// Each of these proposes the edits for one part of the language. What they write is declared in
// runtime/include/bangcc/rewrites.h, which says how it must be named.
#pragma once

#include <string>

#include "bangcc/Frontend/program.h"
#include "bangcc/Translate/counted_loops.h"
#include "bangcc/Translate/edits.h"

namespace bangcc {

// Returns the operands that rewriteHalf must wrap.
std::vector<const clang::Expr*> rewriteHalfChoices(const Program& program, Edits& edits);
void rewriteVariables(const Program& program, Edits& edits);
void rewriteLinkage(const Program& program, Edits& edits);
void rewriteDeviceCode(const Program& program, Edits& edits);
void rewriteScalarAccesses(const Program& program, const CountedLoops& counted, Edits& edits);
void rewriteSignedArithmetic(const Program& program, const CountedLoops& counted, Edits& edits);
void rewriteCarvings(const Program& program, Edits& edits);
void rewriteLoopInvariants(const Program& program, const CountedLoops& counted, Edits& edits);
void rewriteHalf(const Program& program, const std::vector<const clang::Expr*>& arms, Edits& edits);
void rewriteHalfLayout(const Program& program, Edits& edits);
void rewriteKernels(const Program& program, Edits& edits);
void rewriteForDebugger(const Program& program, Edits& edits);
// Must follow the others.
void rewriteDeducedTypes(const Program& program, Edits& edits);

// How the output names the declaration of an on-chip variable.
std::string emittedName(const clang::VarDecl& variable, const Program& program);

// The output's text for an on-chip array that the loop uses and its header can name. Else empty.
std::string onChipArrayBefore(const clang::Stmt& loop, const clang::Expr& use,
                              const Program& program);

// Definitions, for the end of the file, of the symbols that hosts built by g++ link to.
std::string hostSymbols(const Program& program);

// The same for what --export-kernels adds.
std::string kernelTable(const Program& program);

// A kernel named tanh must not take over the host's, nor the reverse.
bool isInCLibrary(const std::string& name);

// "::space::name", with a specialisation's template arguments.
std::string fullName(const clang::NamedDecl& declaration);

}  // namespace bangcc
