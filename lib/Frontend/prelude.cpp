#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include "bangcc/Frontend/parse.h"

namespace bangcc {
namespace {

// Only these are meant for headers. A -DN=4 or -DT=float would break ours.
bool configuresHeaders(const MacroSetting& setting) {
  const llvm::StringRef text = setting.text;
  return text.starts_with("_") || text.starts_with("NDEBUG") || text.starts_with("BANGCC_") ||
         text.starts_with("CNRT_");
}

// The target's macros, and then the command line's.
std::vector<MacroSetting> macrosOf(const Source& source) {
  const Chip& chip = *source.target.chip;
  std::vector<MacroSetting> macros;
  for (const std::string& text :
       {std::string("__BANG__"), std::string("__MLU__"), fmt::format("__BANG_ARCH__={}", chip.arch),
        fmt::format("__MLU_NRAM_SIZE__={}", chip.nramKib),
        fmt::format("__MLU_WRAM_SIZE__={}", chip.wramKib),
        fmt::format("__MLU_SRAM_SIZE__={}", chip.sramKib)})
    macros.push_back({text, true});
  if (source.target.isForDebugger) macros.push_back({"BANGCC_FOR_DEBUGGER", true});
  if (source.target.isSanitized) macros.push_back({"BANGCC_SANITIZE", true});
  llvm::append_range(macros, source.macros);
  return macros;
}

std::string directivesOf(const Source& source, bool forHeaders) {
  std::string text;
  for (const MacroSetting& setting : macrosOf(source)) {
    if (configuresHeaders(setting) == forHeaders) text += setting.directive();
  }
  return text;
}

}  // namespace

std::string MacroSetting::directive() const {
  // Like a compiler, ignore what follows a line break.
  const llvm::StringRef line =
      llvm::StringRef(text).take_until([](char c) { return c == '\n' || c == '\r'; });
  if (!isDefinition) return fmt::format("#undef {}\n", line.str());
  const auto [head, value] = line.split('=');
  // The empty line is for a value that ends in a backslash.
  return fmt::format("#define {} {}\n{}", head.str(), line.contains('=') ? value.str() : "1",
                     line.rtrim().ends_with("\\") ? "\n" : "");
}

std::string editorFlags(const Source& source) {
  std::vector<std::string> flags = flagsForHalf();
  flags.insert(flags.end(),
               {"-x", "cuda", "--cuda-host-only", "-nocudainc", "-nocudalib",
                "--cuda-path=/nonexistent", "-Xclang", "--hipstdpar", "-nobuiltininc", "-isystem",
                BANGCC_CLANG_HEADERS, "-U__CUDA__", "-D__BANGCC_PARSE__", "-include", "bang.h"});
  flags.insert(flags.end(), source.clangCommand.begin() + 1, source.clangCommand.end());
  flags.insert(flags.end(), {"-Wno-unknown-attributes", "-Wno-unknown-pragmas"});
  for (const MacroSetting& setting : macrosOf(source))
    flags.push_back((setting.isDefinition ? "-D" : "-U") + setting.text);
  std::string text;
  llvm::raw_string_ostream stream(text);
  for (const std::string& flag : flags) {
    llvm::sys::printArg(stream, flag, true);
    stream << '\n';
  }
  return text;
}

std::string includeHeaders(const Source& source) {
  return directivesOf(source, true) + "#include <bang.h>\n";
}

std::vector<MacroSetting> userMacros(const Source& source) {
  std::vector<MacroSetting> macros = source.macros;
  std::erase_if(macros, configuresHeaders);
  return macros;
}

std::string defineUserMacros(const Source& source) { return directivesOf(source, false); }

}  // namespace bangcc
