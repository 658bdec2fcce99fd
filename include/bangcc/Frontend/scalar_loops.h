#pragma once

namespace clang {
class FunctionDecl;
class Stmt;
}  // namespace clang

namespace bangcc {

// A loop that the kernel can reach, which reads or writes elements but calls nothing that the
// profile counts. Null if there is none.
const clang::Stmt* findScalarLoop(const clang::FunctionDecl& kernel);

}  // namespace bangcc
