#pragma once

namespace clang {
class Preprocessor;
}  // namespace clang

namespace bangcc {

// Makes plain spaces of the no-break and ideographic ones that code copied from a web page or typed
// with a Chinese keyboard has between its tokens. Call it before the main file is entered.
void acceptPastedSpaces(clang::Preprocessor& preprocessor);

}  // namespace bangcc
