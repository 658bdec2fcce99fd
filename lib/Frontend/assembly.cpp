#include "bangcc/Frontend/assembly.h"

#include <clang/AST/Expr.h>
#include <clang/AST/Stmt.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Regex.h>

namespace bangcc {
namespace {

using llvm::StringRef;
using Groups = llvm::SmallVector<StringRef>;

// In a pattern, V is a group for an operand or a number, and A one for an address.
bool matches(StringRef text, StringRef pattern, Groups& groups) {
  std::string expanded;
  for (const char c : pattern) {
    expanded += c == 'V'   ? "(bangcc[0-9]+|-?[0-9]+|0x[0-9a-fA-F]+|-?[0-9]+\\.[0-9]*)"
                : c == 'A' ? "\\[ *(bangcc[0-9]+) *\\]"
                : c == ',' ? " *, *"
                           : std::string(1, c);
  }
  return llvm::Regex("^" + expanded + "$").match(text, &groups);
}

const char* typeNamed(StringRef suffix) {
  return llvm::StringSwitch<const char*>(suffix)
      .Case("f16", "half")
      .Case("f32", "float")
      .Case("s32", "int")
      .Default("unsigned");
}

std::string scalarStep(StringRef type, StringRef op, StringRef value) {
  const bool isOperand = value.starts_with("bangcc");
  return fmt::format("::bangcc::assembly::step<{}>(::bangcc::Op::{}, {}({}))", typeNamed(type),
                     op.str(), isOperand ? "" : typeNamed(type), value.str());
}

std::optional<std::string> fusedStep(StringRef type, StringRef text) {
  Groups groups;
  if (!matches(text.trim(), R"(\.(add|sub|mul|and|eq|ne|lt|le|gt|ge)\( *(V|A) *\))", groups))
    return std::nullopt;
  std::string op = groups[1].str();
  op[0] = llvm::toUpper(op[0]);
  if (op == "And" && !type.starts_with("f")) op = "BitAnd";
  if (groups[4].empty()) return scalarStep(type, op, groups[3]);
  return fmt::format("::bangcc::vectorStep(::bangcc::Op::{}, (const void*){})", op,
                     groups[4].str());
}

std::string fuse(StringRef type, StringRef dst, StringRef count, StringRef src,
                 const std::string& steps) {
  return fmt::format("fuse<{}>((void*){}, {}, (void*){}, {{{}}}, site)", typeNamed(type), dst.str(),
                     count.str(), src.str(), steps);
}

// A call of a function in bangcc/assembly.h.
std::optional<std::string> callFor(StringRef instruction) {
  Groups groups;
  const auto group = [&](int index) { return groups[index].str(); };
  if (matches(instruction, R"(sync(\.[a-z]+)*)", groups)) return "sync(site)";
  if (matches(instruction, R"(barrier\.(sync|arrive)\.(local|global)(\.[a-z]+)* +V,V)", groups)) {
    return fmt::format("barrier(::bangcc::CountedKind::{}{}, {}, {}, site)",
                       groups[2] == "local" ? "Cluster" : "Job",
                       groups[1] == "sync" ? "Wait" : "Arrive", group(4), group(5));
  }
  if (matches(instruction, R"(fuse\.nram\.(u32|s32|f16|f32) +A,V,A,(.*))", groups)) {
    std::string steps;
    for (const StringRef text : llvm::split(groups[5], ',')) {
      const std::optional<std::string> step = fusedStep(groups[1], text);
      if (!step) return std::nullopt;
      steps += *step + ", ";
    }
    return fuse(groups[1], groups[2], groups[3], groups[4], steps);
  }
  if (matches(instruction, R"(div\.scalar\.nram\.(f16|f32) +A,A,V,V)", groups))
    return fuse(groups[1], groups[2], groups[5], groups[3],
                scalarStep(groups[1], "Div", groups[4]));
  if (matches(instruction, R"(gather\.vector\.nram\.nram\.nram\.u32 +A,A,A,V,V,V)", groups)) {
    return fmt::format("gather((void*){}, (void*){}, (void*){}, {}, {}, {}, site)", group(1),
                       group(2), group(3), group(4), group(5), group(6));
  }
  if (matches(instruction, R"(gather\.clean\.nram\.nram\.nram\.b32\.u32 +A,A,A,V)", groups)) {
    return fmt::format("gather((void*){}, (void*){}, (void*){}, 4, {}, 4, site)", group(1),
                       group(2), group(3), group(4));
  }
  if (matches(instruction, R"(findlast1\.gpr\.b32 +V,V)", groups))
    return fmt::format("findLastOne({}, {})", group(1), group(2));
  if (matches(instruction, R"(index\.vvr\.f32 +V,V,V)", groups))
    return fmt::format("index({}, {}, {})", group(1), group(2), group(3));
  return std::nullopt;
}

// The text on one line, with operand i spelled bangcc<i>.
std::string withOperandNames(const clang::GCCAsmStmt& assembly, const clang::ASTContext& context) {
  llvm::SmallVector<clang::GCCAsmStmt::AsmStringPiece> pieces;
  unsigned errorOffset = 0;
  assembly.AnalyzeAsmString(pieces, context, errorOffset);
  std::string text;
  for (const auto& piece : pieces)
    text += piece.isOperand() ? fmt::format("bangcc{}", piece.getOperandNo()) : piece.getString();
  std::ranges::replace_if(text, llvm::isSpace, ' ');
  return text;
}

}  // namespace

std::optional<std::string> meaningOf(const clang::GCCAsmStmt& assembly,
                                     const clang::ASTContext& context) {
  // Even an empty statement is a compiler barrier.
  std::string body = R"(__asm__ volatile("" ::: "memory");)";
  const std::string text = withOperandNames(assembly, context);
  for (const StringRef instruction : llvm::split(text, ';')) {
    if (instruction.trim().empty()) continue;
    const std::optional<std::string> call = callFor(instruction.trim());
    if (!call) return std::nullopt;
    body += fmt::format(" ::bangcc::assembly::{};", *call);
  }
  return body;
}

}  // namespace bangcc
