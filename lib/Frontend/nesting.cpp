#include "bangcc/Frontend/nesting.h"

#include <clang/Basic/Stack.h>
#include <clang/Lex/Preprocessor.h>

namespace bangcc {

void endIfTooDeep(const clang::Preprocessor& preprocessor, const clang::Token& token) {
  clang::DiagnosticsEngine& engine = preprocessor.getDiagnostics();
  if (clang::isStackNearlyExhausted()) {
    engine.Report(token.getLocation(),
                  engine.getCustomDiagID(clang::DiagnosticsEngine::Fatal,
                                         "this is nested too deeply for the compiler's stack"));
  }
  if (engine.hasFatalErrorOccurred()) const_cast<clang::Token&>(token).setKind(clang::tok::eof);
}

}  // namespace bangcc
