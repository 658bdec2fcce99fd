// With --export-kernels: the addresses of a file's kernels, and their signatures as JSON.
// runtime/python/bangcc/_parameters.py reads them.
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <fmt/format.h>
#include <llvm/Support/JSON.h>

#include "bangcc/Frontend/float16.h"
#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/Translate/output.h"
#include "bangcc/Translate/rewrites.h"

namespace bangcc {
namespace {

using namespace clang;
namespace json = llvm::json;

json::Value layoutOf(QualType type, const ASTContext& context);

json::Value layoutOfRecord(const CXXRecordDecl& record, const ASTContext& context) {
  if (!record.hasDefinition() || !record.isTriviallyCopyable() || record.getNumBases() != 0)
    return nullptr;
  json::Array fields;
  for (const FieldDecl* field : record.fields()) {
    json::Value layout = layoutOf(field->getType(), context);
    if (field->isBitField() || field->getName().empty() || layout.getAsNull()) return nullptr;
    fields.push_back(json::Object{{"name", field->getName()},
                                  {"offset", context.getFieldOffset(field) / 8},
                                  {"layout", std::move(layout)}});
  }
  return json::Object{{"fields", std::move(fields)},
                      {"size", context.getTypeSize(context.getCanonicalTagType(&record)) / 8}};
}

// The name of a dtype, or an object for an array or a struct. Null if NumPy has no such type.
json::Value layoutOf(QualType type, const ASTContext& context) {
  if (const auto* enumeration = type->getAs<EnumType>())
    type = enumeration->getDecl()->getIntegerType();
  if (const ConstantArrayType* array = context.getAsConstantArrayType(type)) {
    json::Value element = layoutOf(array->getElementType(), context);
    if (element.getAsNull()) return nullptr;
    return json::Object{{"element", std::move(element)}, {"count", array->getZExtSize()}};
  }
  if (const CXXRecordDecl* record = type->getAsCXXRecordDecl())
    return layoutOfRecord(*record, context);
  if (type->isBooleanType()) return "bool";
  if (type->isFloat16Type()) return "bfloat16";
  if ((!type->isIntegerType() && !type->isRealFloatingType()) || context.getTypeSize(type) > 64)
    return nullptr;
  const char* kind = type->isRealFloatingType()    ? "float"
                     : type->isSignedIntegerType() ? "int"
                                                   : "uint";
  return fmt::format("{}{}", kind, context.getTypeSize(type));
}

json::Object describe(const ParmVarDecl& parameter) {
  const ASTContext& context = parameter.getASTContext();
  const QualType type = parameter.getType();
  const QualType value =
      type->isPointerType() ? context.getBaseElementType(type->getPointeeType()) : type;
  return json::Object{{"name", parameter.getName()},
                      {"type", spellingOf(type, context)},
                      {"alignment", context.getTypeAlign(type) / 8},
                      {"is_pointer", type->isPointerType()},
                      {"is_const", value.isConstQualified()},
                      {"layout", value->isVoidType() ? "void" : layoutOf(value, context)}};
}

}  // namespace

std::string kernelTable(const Program& program) {
  if (!program.target.exportsKernels) return "";
  json::Array signatures;
  std::string addresses;
  llvm::DenseSet<const FunctionDecl*> listed;
  for (const FunctionDecl* kernel : program.functions) {
    if (!isKernel(*kernel) || !kernel->doesThisDeclarationHaveABody() || kernel->isTemplated() ||
        kernel->getAccess() == AS_private || kernel->getAccess() == AS_protected ||
        !listed.insert(kernel).second)
      continue;
    json::Array parameters;
    std::vector<std::string> types;
    for (const ParmVarDecl* parameter : kernel->parameters()) {
      parameters.push_back(describe(*parameter));
      types.push_back(spellingOf(parameter->getType(), program.context));
    }
    const std::string name = withBangTypeNames(fullName(*kernel));
    signatures.push_back(json::Object{{"name", kernel->getName()},
                                      {"full_name", name.substr(2)},
                                      {"parameters", std::move(parameters)}});
    addresses += fmt::format("reinterpret_cast<const void*>(static_cast<void (*)({})>({})), ",
                             fmt::join(types, ", "), name);
  }
  std::string text;
  llvm::raw_string_ostream(text) << json::Value(std::move(signatures));
  return fmt::format("BANGCC_KERNEL_TABLE({}, {}nullptr)\n", quote(text), addresses);
}

}  // namespace bangcc
