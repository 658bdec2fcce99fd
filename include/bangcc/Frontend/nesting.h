// Clang and the translator recurse as deep as the source nests, so that depth is limited.
#pragma once

namespace clang {
class Preprocessor;
class Token;
}  // namespace clang

namespace bangcc {

// Of statements and expressions.
constexpr unsigned maxNesting = 2000;

// Clang's checks of a long chain such as a + b + ... take this much before it can be refused.
constexpr unsigned parserStackSize = 1U << 30;

// For a token watcher: ends the file once the parser uses more stack than the compiler will have.
void endIfTooDeep(const clang::Preprocessor& preprocessor, const clang::Token& token);

}  // namespace bangcc
