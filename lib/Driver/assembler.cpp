#include <CLI/CLI.hpp>

#include "bangcc/Driver/jobs.h"
#include "bangcc/Driver/output_file.h"

namespace bangcc {

int assembleObject(const Arguments& arguments) {
  std::string input;
  std::string output;
  CLI::App app("Makes an object file of the assembly that cncc -S wrote.", "cnas");
  app.set_version_flag("--version", versionText());
  app.add_option("-i,--input,input", input, "The assembly file")
      ->required()
      ->check(CLI::ExistingFile);
  app.add_option("-o,--output", output, "The object file");
  // cncc -S has already chosen the target and optimised.
  const std::string noEffect = "Accepted without effect";
  for (const char* option : {"-O", "--mcpu", "--mlu-arch", "--wram-align"})
    app.add_option(option)->group(noEffect);
  app.add_flag("--device-only,--fatbin,-g")->group(noEffect);
  try {
    app.parse(Arguments(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  }

  if (output.empty()) output = std::filesystem::path(input).stem().string() + ".o";
  protectInput(input, output);
  protectSourceNamed(output);
  TemporaryFolder temporary;
  const OutputFile object(output, temporary);
  runTool({compilerPath(), "-c", "-x", "assembler", asOperand(input), "-o",
           asOperand(object.pathForTool())},
          false);
  object.deliver();
  return 0;
}

}  // namespace bangcc
