#include "bangcc/Translate/translate.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

#include "bangcc/Frontend/intrinsics.h"
#include "bangcc/Frontend/parse.h"
#include "bangcc/Translate/output.h"
#include "bangcc/Translate/rewrites.h"

namespace bangcc {
namespace {

std::string heading(const Source& source, const Program& program, const Edits& edits,
                    const std::string& body) {
  llvm::SmallString<256> directory;
  if (llvm::sys::fs::current_path(directory)) directory.clear();
  const std::string macros = defineUserMacros(source);
  std::string text = fmt::format(
      "// Translated by bangcc for {}, with the macros below. Build it as C++17 with\n"
      "//   -fno-strict-aliasing -ffp-contract=off -I$NEUWARE_HOME/include -L$NEUWARE_HOME/lib64 "
      "-lcnrt\n"
      "#if __FINITE_MATH_ONLY__ || defined __ASSOCIATIVE_MATH__ || defined __RECIPROCAL_MATH__\n"
      "#error \"-ffast-math and its parts would change what the kernels compute\"\n"
      "#endif\n"
      "{}"
      "static bool bangccIsLoaded;\n"
      "__attribute__((unused)) static const ::bangcc::Module bangccModule = {{{}, {}, {}, {}U, "
      "{}, {}, &bangccIsLoaded}};\n"
      "#define BANGCC_FILE_TAG \"f{:x}\"\n"
      "// cncc lets braces narrow a value.\n"
      "#pragma GCC diagnostic ignored \"-Wnarrowing\"\n"
      "#ifndef __clang__  // a packed struct may hold a half\n"
      "#pragma GCC diagnostic ignored \"-Wpacked-not-aligned\"\n"
      "#endif\n"
      "// Compilers spare headers these warnings, but the headers are now part of this file.\n"
      "#pragma GCC diagnostic ignored \"-Wunused-function\"\n"
      "#pragma GCC diagnostic ignored \"-Wunused-variable\"\n",
      program.target.chip->name(),
      emittedHeaders(source) + declareUsedIntrinsics(program.context) +
          program.overloadedIntrinsics,
      program.target.chip->arch, program.target.wramLanes, quote(directory), interfaceHash,
      program.target.isSanitized, program.target.recovers,
      llvm::xxh3_64bits(emittedHeaders(source) + macros + body));
  for (const std::string& name : program.unimplemented)
    text += fmt::format("BANGCC_UNIMPLEMENTED({})\n", name);
  return text + llvm::join(edits.declarations(), "") + macros;
}

std::string translateProgram(const Source& source, const Program& program,
                             const SourceRecord& record) {
  // From the innermost wraps to the outermost.
  Edits edits(record, program.context);
  const CountedLoops counted(program, edits);
  rewriteSignedArithmetic(program, counted, edits);
  const std::vector<const clang::Expr*> arms = rewriteHalfChoices(program, edits);
  rewriteVariables(program, edits);
  rewriteLinkage(program, edits);
  rewriteDeviceCode(program, edits);
  rewriteScalarAccesses(program, counted, edits);
  rewriteCarvings(program, edits);
  rewriteHalf(program, arms, edits);
  rewriteLoopInvariants(program, counted, edits);
  rewriteHalfLayout(program, edits);
  rewriteKernels(program, edits);
  rewriteForDebugger(program, edits);
  rewriteDeducedTypes(program, edits);

  auto splices = record.directives();
  edits.addSplices(splices);
  const clang::SourceManager& sources = program.context.getSourceManager();
  std::string body;
  for (const Splice& include : record.forcedIncludes())
    body += include.inlined.isValid() ? assemble(sources, include.inlined, splices) : include.text;
  body += assemble(sources, sources.getMainFileID(), splices) + hostSymbols(program) +
          kernelTable(program) + "BANGCC_END_OF_FILE\n";
  return heading(source, program, edits, body) + body;
}

}  // namespace

std::string emittedHeaders(const Source& source) {
  return "#define BANGCC_EMITTED\n" + includeHeaders(source);
}

std::optional<std::string> translate(const Source& source) {
  SourceRecord record;
  std::string output;
  const bool succeeded = parse(source, [&](clang::Preprocessor& preprocessor) {
    (record = {}).attach(preprocessor);
  }, [&](const Program& program) { output = translateProgram(source, program, record); });
  return succeeded ? std::optional(std::move(output)) : std::nullopt;
}

}  // namespace bangcc
