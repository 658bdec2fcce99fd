#pragma once

#include <clang/Basic/Diagnostic.h>
#include <fmt/core.h>

#include <string>

namespace bangcc {

// The text is an argument and not a format, because it holds the user's names.
inline void reportError(clang::DiagnosticsEngine& engine, clang::SourceLocation where,
                        const std::string& text) {
  engine.Report(where, engine.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0")) << text;
}

// -Werror leaves it a warning, since cncc does not give it.
inline void reportWarning(clang::DiagnosticsEngine& engine, clang::SourceLocation where,
                          const std::string& text) {
  if (!engine.getIgnoreAllWarnings())
    engine.Report(where, engine.getCustomDiagID(clang::DiagnosticsEngine::Warning, "%0")) << text;
}

inline void reportNote(clang::DiagnosticsEngine& engine, clang::SourceLocation where,
                       const std::string& text) {
  engine.Report(where, engine.getCustomDiagID(clang::DiagnosticsEngine::Note, "%0")) << text;
}

inline void reportUnsupported(clang::DiagnosticsEngine& engine, clang::SourceLocation where,
                              const std::string& text) {
  reportError(engine, where, text + " [bang-unsupported]");
}

}  // namespace bangcc
