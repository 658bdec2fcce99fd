#include "bangcc/Driver/jobs.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/raw_ostream.h>

#include "bangcc/Driver/toolchain.h"
#include "bangcc/Frontend/header_cache.h"
#include "bangcc/Frontend/parse.h"
#include "bangcc/Translate/translate.h"

namespace bangcc {
namespace {

namespace fs = std::filesystem;

Arguments operator+(Arguments left, const Arguments& right) {
  llvm::append_range(left, right);
  return left;
}

// Whole or not at all. "-" is standard output.
void writeFile(const std::string& path, const std::string& text) {
  llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream& stream) {
    stream << text;
    return llvm::Error::success();
  });
  if (error) throw DriverError(fmt::format("cannot write {}", llvm::toString(std::move(error))));
}

// cncc is Clang 11, and code that it builds with -Werror must build here. It lacks these warnings,
// or, having an abs of its own, never gives them.
Arguments leniencyOfCncc() {
  Arguments flags;
  for (const char* warning :
       {"absolute-value", "align-mismatch", "array-parameter", "bitwise-instead-of-logical",
        "c++11-narrowing-const-reference", "cast-function-type-mismatch", "compound-token-split",
        "deprecated-builtins", "enum-constexpr-conversion", "free-nonheap-object",
        "missing-designated-field-initializers", "missing-template-arg-list-after-template-kw",
        "null-pointer-subtraction", "single-bit-bitfield-constant-conversion",
        "string-concatenation", "unqualified-std-cast-call", "unused-but-set-parameter",
        "unused-but-set-variable", "vla-cxx-extension"}) {
    flags.push_back(fmt::format("-Wno-error={}", warning));
  }
  return flags;
}

bool isSource(const Input& input) {
  return input.kind == Input::Kind::Bang || input.kind == Input::Kind::Host;
}

class Build {
 public:
  explicit Build(const CommandLine& commandLine) : line_(commandLine) {}

  int run() {
    validate();
    Arguments linkInputs;
    for (const Input& input : line_.inputs) {
      if (isSource(input)) {
        linkInputs.push_back(compile(input));
      } else {
        linkInputs.push_back(input.kind == Input::Kind::LinkerFile ? asOperand(input.text)
                                                                   : input.text);
      }
    }
    if (!links()) return 0;

    const std::string program =
        line_.goal == Goal::Run ? temporary_.newFile("program") : finalOutput();
    const std::string libraries = installPrefix() / "lib64";
    runTool(compiler() + linkInputs +
                Arguments{"-o", asOperand(program), "-L" + libraries, "-lcnrt", "-Xlinker",
                          "-rpath", "-Xlinker", libraries},
            line_.isVerbose);
    return line_.goal == Goal::Run ? runProgram(Arguments{program} + line_.programArguments) : 0;
  }

 private:
  bool links() const { return line_.goal >= Goal::Link; }
  std::string finalOutput() const { return line_.output.empty() ? "a.out" : line_.output; }

  void validate() const {
    std::size_t files = 0;
    for (const Input& input : line_.inputs) {
      if (input.kind == Input::Kind::LinkerFlag) continue;
      ++files;
      if (const std::error_code error =
              llvm::sys::fs::access(input.text, llvm::sys::fs::AccessMode::Exist)) {
        throw DriverError(fmt::format("cannot read '{}': {}", input.text, error.message()));
      }
      if (!links() && !isSource(input)) {
        throw DriverError(
            fmt::format("'{}' is not a source file, and nothing is being linked", input.text));
      }
      if (line_.goal == Goal::EmitCpp && input.kind != Input::Kind::Bang) {
        throw DriverError(
            fmt::format("--emit-cpp translates .mlu files, and '{}' is not one", input.text));
      }
      protectInput(input.text, links() ? finalOutput() : outputOf(input));
      protectInput(input.text, line_.dependencyFile);
    }
    if (files == 0) throw DriverError("no input files; see --help");
    if (files > 1 && !links() && !line_.output.empty()) {
      throw DriverError("-o names one file, but each input makes its own");
    }
    // As happens when the output's name is forgotten after -o.
    if (fs::path(line_.output).extension() == ".mlu") {
      throw DriverError(fmt::format("the output '{}' is named like a source file", line_.output));
    }
  }

  Arguments compiler() const {
    return Arguments{compilerPath(), "-Qunused-arguments", "-O2", "-isystem",
                     installPrefix() / "include"} +
           leniencyOfCncc() + line_.flags;
  }

  // When not linking.
  std::string outputOf(const Input& input) const {
    if (!line_.output.empty()) return line_.output;
    if (line_.goal < Goal::Assembly) return "-";
    return fs::path(input.text).stem().string() + (line_.goal == Goal::Assembly ? ".s" : ".o");
  }

  Arguments stepFlags(const std::string& output) const {
    if (line_.goal == Goal::Check) return {"-fsyntax-only"};
    if (line_.goal <= Goal::Preprocess) return {"-E", "-o", asOperand(output)};
    return {line_.goal == Goal::Assembly ? "-S" : "-c", "-o", asOperand(output)};
  }

  // Spelled out, because the compiler would name these after our temporary files.
  std::string dependencyFile(const Input& input) const {
    if (line_.dependencyFlags.empty() || line_.goal == Goal::Run) return "";
    if (!line_.dependencyFile.empty()) return line_.dependencyFile;
    if (line_.goal == Goal::Dependencies) return outputOf(input);
    return fs::path(line_.output.empty() ? fs::path(input.text).filename().string() : line_.output)
        .replace_extension(".d");
  }

  Arguments dependencyFlags(const Input& input) const {
    const std::string file = dependencyFile(input);
    if (file.empty()) return {};
    Arguments flags = line_.dependencyFlags + Arguments{"-MF", asOperand(file)};
    if (line_.namesDependencyTarget) return flags;
    const bool namesOutput = !line_.output.empty() && line_.goal != Goal::Dependencies;
    return flags + Arguments{"-MQ", namesOutput ? line_.output
                                                : fs::path(input.text).stem().string() + ".o"};
  }

  std::string compile(const Input& input) {
    const std::string output =
        links() ? temporary_.newFile(fs::path(input.text).stem().string() + ".o") : outputOf(input);
    const std::string dependencies = dependencyFile(input);
    const bool isFile = !dependencies.empty() && dependencies != "-";
    llvm::FileRemover unlessDone(dependencies, isFile);
    if (input.kind == Input::Kind::Bang) {
      compileBang(input, output);
    } else {
      compileHost(input, output);
    }
    unlessDone.releaseFile();
    return output;
  }

  void compileHost(const Input& input, const std::string& output) const {
    Arguments command = compiler() + line_.sourceFlags + dependencyFlags(input) + stepFlags(output);
    if (input.language == "c++") command.push_back("-std=" + line_.standard);
    for (const MacroSetting& macro : line_.macros)
      command.push_back((macro.isDefinition ? "-D" : "-U") + macro.text);
    runTool(line_.launcher + command + Arguments{"-x", input.language, asOperand(input.text)},
            line_.isVerbose);
  }

  void compileBang(const Input& input, const std::string& output) {
    // C++20's modules, which cncc lacks, would rule out the header cache.
    const Arguments cxx =
        compiler() + Arguments{"-std=" + line_.standard, "-Xclang", "-fno-cxx-modules"};
    Source source = {asOperand(input.text), line_.target, line_.macros, cxx + line_.sourceFlags};
    if (line_.goal == Goal::EditorFlags) {
      writeFile(output, editorFlags(source));
      return;
    }
    llvm::append_range(source.clangCommand, dependencyFlags(input));
    const std::optional<std::string> translated = translate(source);
    if (!translated) throw DriverError("");
    if (line_.goal <= Goal::Check) return;
    if (line_.goal == Goal::EmitCpp) {
      writeFile(output, *translated);
      return;
    }

    // The object must not hold a temporary name, so the compiler reads standard input. A cache
    // needs a file, with the same name each time.
    const bool isLaunched = !line_.launcher.empty() && line_.goal == Goal::Object &&
                            output != "-" && !fs::is_other(output);
    const std::string file =
        isLaunched ? output + ".bangcc.cpp" : temporary_.newFile("translated.cpp");
    writeFile(file, *translated);
    const llvm::FileRemover remover(file);
    // The parse has already given the warnings about the user's code.
    Arguments command = cxx + Arguments{"-w", "-fno-strict-aliasing", "-ffp-contract=off",
                                        "-fno-finite-loops", "-fstack-clash-protection"};
    // A launcher may not cope with a precompiled header.
    const std::string headers = isLaunched ? "" : precompileAsCpp(command, emittedHeaders(source));
    if (!headers.empty()) command = command + Arguments{"-include-pch", asOperand(headers)};
    runTool((isLaunched ? line_.launcher : Arguments{}) + command + stepFlags(output) +
                Arguments{"-Xclang", "-main-file-name", "-Xclang",
                          asOperand(fs::path(input.text).filename()), "-x", "c++",
                          isLaunched ? asOperand(file) : "-"},
            line_.isVerbose, file);
  }

  const CommandLine& line_;
  TemporaryFolder temporary_;
};

}  // namespace

void protectInput(const std::string& input, const std::string& output) {
  if (llvm::sys::fs::equivalent(input, output)) {
    throw DriverError(fmt::format("the output would overwrite the input '{}'", input));
  }
}

int build(const CommandLine& commandLine) { return Build(commandLine).run(); }

}  // namespace bangcc
