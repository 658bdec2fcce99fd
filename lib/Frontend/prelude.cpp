#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include "bangcc/Frontend/parse.h"

namespace bangcc {
namespace {

std::string directiveFor(const MacroSetting& setting) {
  // Like a compiler, ignore what follows a line break.
  const llvm::StringRef text =
      llvm::StringRef(setting.text).take_until([](char c) { return c == '\n' || c == '\r'; });
  if (!setting.isDefinition) return fmt::format("#undef {}\n", text.str());
  const auto [name, value] = text.split('=');
  // The empty line is for a value that ends in a backslash.
  return fmt::format("#define {} {}\n{}", name.str(), text.contains('=') ? value.str() : "1",
                     text.rtrim().ends_with("\\") ? "\n" : "");
}

// Only these are meant for headers. A -DN=4 or -DT=float would break ours.
bool configuresHeaders(const MacroSetting& setting) {
  const llvm::StringRef text = setting.text;
  return text.starts_with("_") || text.starts_with("NDEBUG") || text.starts_with("BANGCC_") ||
         text.starts_with("CNRT_");
}

}  // namespace

std::string prelude(const Source& source, const std::string& declarations) {
  const Chip& chip = *source.target.chip;
  std::string text = fmt::format(
      "#define __BANG__ 1\n"
      "#define __MLU__ 1\n"
      "#define __BANG_ARCH__ {}\n"
      "#define __MLU_NRAM_SIZE__ {}\n"
      "#define __MLU_WRAM_SIZE__ {}\n"
      "#define __MLU_SRAM_SIZE__ {}\n",
      chip.arch, chip.nramKib, chip.wramKib, chip.sramKib);
  std::string afterHeaders;
  for (const MacroSetting& setting : source.macros) {
    (configuresHeaders(setting) ? text : afterHeaders) += directiveFor(setting);
  }
  return text + "#include <bang.h>\n" + declarations + afterHeaders;
}

}  // namespace bangcc
