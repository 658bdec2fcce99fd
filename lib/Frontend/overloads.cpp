#include "bangcc/Frontend/overloads.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Expr.h>
#include <fmt/format.h>

#include "bangcc/Frontend/float16.h"
#include "bangcc/Frontend/intrinsics.h"

namespace bangcc {
namespace {

using namespace clang;

// Always a template, so that a function of the program's wins a tie.
void printForwarder(const std::string& name, const FunctionDecl& overload, llvm::raw_ostream& out) {
  const ASTContext& context = overload.getASTContext();
  const PrintingPolicy& policy = context.getPrintingPolicy();
  if (const FunctionTemplateDecl* generic = overload.getDescribedFunctionTemplate()) {
    generic->getTemplateParameters()->print(out, context);
  } else {
    out << "template <class = void> ";
  }
  out << overload.getReturnType().getAsString(policy) << ' ' << name << '(';
  std::vector<std::string> arguments;
  for (const ParmVarDecl* parameter : overload.parameters()) {
    if (!arguments.empty()) out << ", ";
    parameter->getType().print(out, policy,
                               arguments.emplace_back(fmt::format("a{}", arguments.size())));
    if (!parameter->hasDefaultArg()) continue;
    (parameter->hasUninstantiatedDefaultArg() ? parameter->getUninstantiatedDefaultArg()
                                              : parameter->getDefaultArg())
        ->printPretty(out << " = ", nullptr, policy);
  }
  out << fmt::format(") {{ return table::{}{}({}); }}\n", overloadedPrefix, name,
                     fmt::join(arguments, ", "));
}

std::string functionsFor(const std::string& name, const CXXRecordDecl& family) {
  std::string text;
  llvm::raw_string_ostream out(text);
  for (const Decl* member : family.decls()) {
    const FunctionDecl* function = member->getAsFunction();
    if (isa<TypedefNameDecl, TypeAliasTemplateDecl>(member)) {
      member->print(out);
      out << ";\n";
    } else if (function != nullptr && function->getOverloadedOperator() == OO_Call) {
      printForwarder(name, *function, out);
    }
  }
  return fmt::format(
      "namespace bangcc {{ namespace {0}{1} {{\n{2}}} }}\nusing bangcc::{0}{1}::{1};\n",
      overloadedPrefix, name, withBangTypeNames(text));
}

}  // namespace

std::string Overloads::around(const std::string& headers) const {
  if (names.empty()) return headers;
  std::string before;
  std::string after;
  for (const std::string& name : names) {
    before += fmt::format("#define {1} {0}{1}\n", overloadedPrefix, name);
    after += fmt::format("#undef {}\n", name);
  }
  // The flag makes them part of a system header.
  return before + headers + after + "# 1 \"<built-in>\" 3\n" + functions + "# 1 \"<built-in>\"\n";
}

Overloads findOverloads(const Program& program) {
  Overloads overloads;
  for (const FunctionDecl* function : program.functions) {
    if (isa<CXXMethodDecl>(function) || function->getIdentifier() == nullptr) continue;
    const std::string name = function->getName().str();
    const VarDecl* intrinsic = findIntrinsic(program.context, name);
    if (intrinsic == nullptr || !overloads.names.insert(name).second) continue;
    // On a chip that lacks the intrinsic, the program's function stands in for it.
    if (descriptorOf(*intrinsic).types.on(program.target.chip->arch) != none)
      overloads.functions += functionsFor(name, *intrinsic->getType()->getAsCXXRecordDecl());
  }
  return overloads;
}

}  // namespace bangcc
