// half and bfloat16_t, which the parse has as built-in types: see runtime/include/bangcc/half.h.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/QualTypeNames.h>
#include <llvm/Support/Regex.h>

#include <string>

namespace bangcc {

inline bool isFloat16(clang::QualType type) { return type->isHalfType() || type->isFloat16Type(); }

// Mends text that Clang printed.
inline std::string withBangTypeNames(std::string text) {
  const llvm::Regex standIn("(^|[^_[:alnum:]])_Float16($|[^_[:alnum:]])");
  while (standIn.match(text)) text = standIn.sub("\\1bfloat16_t\\2", text);
  return text;
}

// As it can be written at file scope.
inline std::string spellingOf(clang::QualType type, const clang::ASTContext& context) {
  return withBangTypeNames(clang::TypeName::getFullyQualifiedName(type.getCanonicalType(), context,
                                                                  context.getPrintingPolicy()));
}

}  // namespace bangcc
