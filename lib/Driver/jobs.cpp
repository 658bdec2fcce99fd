#include "bangcc/Driver/jobs.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>

#include "bangcc/Driver/dry_run.h"
#include "bangcc/Driver/output_file.h"
#include "bangcc/Frontend/header_cache.h"
#include "bangcc/Frontend/parse.h"
#include "bangcc/Frontend/preamble.h"
#include "bangcc/Translate/translate.h"

namespace bangcc {
namespace {

namespace fs = std::filesystem;

Arguments operator+(Arguments left, const Arguments& right) {
  llvm::append_range(left, right);
  return left;
}

// cncc is Clang 11, and code that it builds with -Werror must build here. It lacks these warnings,
// or never gives them: it has an abs of its own, and lets braces narrow a value.
Arguments leniencyOfCncc() {
  Arguments flags;
  for (const char* warning :
       {"absolute-value", "align-mismatch", "array-parameter", "bitwise-instead-of-logical",
        "c++11-narrowing", "cast-function-type-mismatch", "compound-token-split",
        "deprecated-builtins", "free-nonheap-object", "missing-designated-field-initializers",
        "missing-template-arg-list-after-template-kw", "null-pointer-subtraction",
        "single-bit-bitfield-constant-conversion", "string-concatenation",
        "unqualified-std-cast-call", "unused-but-set-parameter", "unused-but-set-variable",
        "vla-cxx-extension"}) {
    flags.push_back(fmt::format("-Wno-error={}", warning));
  }
  return flags;
}

Arguments compilerWith(const Arguments& flags) {
  return Arguments{compilerPath(), "-Qunused-arguments", "-O2", "-isystem",
                   installPrefix() / "include"} +
         leniencyOfCncc() + flags;
}

// A cache needs a file with the same name each time. Empty if something else has that name.
std::string fileForLauncher(const std::string& object) {
  const std::string path = object + ".bangcc.cpp";
  const fs::file_status status = fs::symlink_status(path);
  return !fs::exists(status) || (fs::is_regular_file(status) && !holdsUsersText(path)) ? path : "";
}

bool isSource(const Input& input) {
  return input.kind == Input::Kind::Bang || input.kind == Input::Kind::Host;
}

class Build {
 public:
  explicit Build(const CommandLine& commandLine) : line_(commandLine) {}

  int run() {
    validate();
    protectUsersFiles();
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

    const OutputFile program(
        line_.goal == Goal::Run ? temporary_.newFile("program") : finalOutput(), temporary_);
    link(linkInputs, program.pathForTool());
    program.deliver();
    if (line_.goal != Goal::Run) return 0;
    return runProgram(Arguments{program.pathForTool()} + line_.programArguments);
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
    }
    if (files == 0) throw DriverError("no input files; see --help");
    if (files > 1 && !links() && !line_.output.empty()) {
      throw DriverError("-o names one file, but each input makes its own");
    }
  }

  void protectUsersFiles() {
    Arguments outputs;
    if (line_.goal == Goal::Link) outputs.push_back(finalOutput());
    for (const Input& input : llvm::make_filter_range(line_.inputs, isSource)) {
      if (!links()) outputs.push_back(outputOf(input));
      outputs.push_back(dependencyFile(input));
    }
    std::erase(outputs, "-");
    for (const std::string& output : outputs) {
      for (const Input& input : line_.inputs) {
        if (input.kind != Input::Kind::LinkerFlag) protectInput(input.text, output);
      }
      // Only its name could tell a source from what -E -P made of one.
      if (line_.goal != Goal::Preprocess || !llvm::is_contained(line_.flags, "-P") ||
          fs::path(output).extension() == ".mlu")
        protectSourceNamed(output);
    }
    // The usual rebuild replaces only its own outputs, and is spared the search.
    llvm::erase_if(outputs, std::not_fn(holdsUsersText));
    if (outputs.empty()) return;
    for (const Input& input : llvm::make_filter_range(line_.inputs, isSource)) {
      for (const std::string& header : headersOf(input)) {
        for (const std::string& output : outputs) protectInput(header, output);
      }
    }
  }

  Arguments headersOf(const Input& input) {
    if (input.kind == Input::Kind::Host) return filesIncludedBy(hostCommand(input));
    const Source source = sourceOf(input);
    const std::string prelude = temporary_.newFile("prelude.h");
    Arguments headers;
    for (const char* side : {"", "#undef __BANG_ARCH__\n"}) {
      writeFile(prelude, includeHeaders(source) + side + defineUserMacros(source));
      llvm::append_range(headers,
                         filesIncludedBy(bangCompiler() + Arguments{"-include", prelude} +
                                         line_.sourceFlags + Arguments{"-x", "c++", source.path}));
    }
    return headers;
  }

  // C++20's modules, which cncc lacks, would rule out the header cache.
  Arguments standard() const { return {"-std=" + line_.standard, "-Xclang", "-fno-cxx-modules"}; }

  Arguments hostCompiler(const Input& input) const {
    return compilerWith(line_.flags) + line_.sourceFlags +
           (input.language == "c++" ? standard() : Arguments{});
  }

  Arguments hostCommand(const Input& input) const {
    Arguments command = hostCompiler(input);
    for (const MacroSetting& macro : line_.macros)
      command.push_back((macro.isDefinition ? "-D" : "-U") + macro.text);
    return command + Arguments{"-x", input.language, asOperand(input.text)};
  }

  Arguments bangCompiler() const {
    return compilerWith(Arguments{"-Wno-c++11-narrowing"} + line_.bangFlags) + standard();
  }

  Source sourceOf(const Input& input) const {
    return {asOperand(input.text), line_.target, line_.macros, bangCompiler() + line_.sourceFlags};
  }

  // Only a library's headers can be large enough to cache, so other builds are spared the search.
  Preamble preambleOf(const Input& input, const Arguments& compiler,
                      std::vector<MacroSetting> macros) const {
    const auto namesLibrary = [](const std::string& flag) { return flag.starts_with("-isystem"); };
    // A pipe can be read only once.
    if (llvm::none_of(line_.flags, namesLibrary) || !fs::is_regular_file(input.text)) return {};
    Preamble preamble = findPreamble(compiler + Arguments{"-x", "c++", asOperand(input.text)});
    preamble.macros = std::move(macros);
    return preamble;
  }

  // A launcher may not cope with a precompiled header, and -E cannot print one.
  Arguments cachedHeaders(const Arguments& compiler, const std::string& lines,
                          const Preamble& preamble, bool isLaunched) const {
    if (isLaunched || line_.goal == Goal::Preprocess || line_.goal == Goal::Dependencies ||
        (lines.empty() && preamble.includes.empty()))
      return {};
    const std::string path = precompileAsCpp(compiler, lines, preamble);
    return path.empty() ? Arguments{} : Arguments{"-include-pch", asOperand(path)};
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

  Arguments dependencyFlags(const Input& input, const std::string& file) const {
    if (file.empty()) return {};
    Arguments flags = line_.dependencyFlags + Arguments{"-MF", asOperand(file)};
    if (line_.namesDependencyTarget) return flags;
    const bool namesOutput = !line_.output.empty() && line_.goal != Goal::Dependencies;
    return flags + Arguments{"-MQ", namesOutput ? line_.output
                                                : fs::path(input.text).stem().string() + ".o"};
  }

  std::string compile(const Input& input) {
    const bool keepsOutput = !links() && line_.goal != Goal::Dependencies;
    const OutputFile output(keepsOutput
                                ? outputOf(input)
                                : temporary_.newFile(fs::path(input.text).stem().string() + ".o"),
                            temporary_);
    const OutputFile dependencies(dependencyFile(input), temporary_);
    const std::string& rules = dependencies.pathForTool();
    llvm::FileRemover unlessDone(rules, !rules.empty() && !dependencies.isStream());
    if (input.kind == Input::Kind::Bang) {
      compileBang(input, output, dependencyFlags(input, rules));
    } else {
      const Arguments compiler = hostCompiler(input);
      const Preamble preamble =
          input.language == "c++" ? preambleOf(input, compiler, line_.macros) : Preamble();
      runTool(line_.launcher + hostCommand(input) + dependencyFlags(input, rules) +
                  cachedHeaders(compiler, "", preamble, !line_.launcher.empty()) +
                  stepFlags(output.pathForTool()),
              line_.isVerbose);
    }
    dependencies.deliver();
    output.deliver();
    unlessDone.releaseFile();
    return output.pathForTool();
  }

  void compileBang(const Input& input, const OutputFile& result, const Arguments& forDependencies) {
    const std::string& output = result.pathForTool();
    Source source = sourceOf(input);
    if (line_.goal == Goal::EditorFlags) {
      writeFile(output, editorFlags(source));
      return;
    }
    source.preamble = preambleOf(input, source.clangCommand, userMacros(source));
    Source forOther = source;
    llvm::append_range(source.clangCommand, forDependencies);
    const std::optional<std::string> translated = translate(source);
    if (!translated) throw DriverError("");
    // A pipe can be read only once.
    for (const Target& target :
         fs::is_regular_file(input.text) ? line_.otherTargets : std::vector<Target>()) {
      forOther.target = target;
      if (!parse(forOther, [](clang::Preprocessor&) {}, [](const Program&) {}))
        throw DriverError("");
    }
    if (line_.goal <= Goal::Check) return;
    if (line_.goal == Goal::EmitCpp) {
      writeFile(output, *translated);
      return;
    }

    // The object must not hold a temporary name, so the compiler reads standard input, unless it is
    // launched.
    std::string file = !line_.launcher.empty() && line_.goal == Goal::Object && !result.isStream()
                           ? fileForLauncher(output)
                           : "";
    const bool isLaunched = !file.empty();
    if (!isLaunched) file = temporary_.newFile("translated.cpp");
    writeFile(file, *translated);
    const llvm::FileRemover remover(file);
    // The parse has already given the warnings about the user's code.
    Arguments command =
        bangCompiler() + Arguments{"-w", "-fno-strict-aliasing", "-ffp-contract=off",
                                   "-fno-finite-loops", "-fstack-clash-protection"};
    command = command + cachedHeaders(command, emittedHeaders(source), source.preamble, isLaunched);
    // A counted loop needs a copy with no checks in it.
    if (translated->contains("__bangcc_checked"))
      command = command + Arguments{"-mllvm", "-enable-nontrivial-unswitch", "-mllvm",
                                    "-unswitch-threshold=400"};
    runTool((isLaunched ? line_.launcher : Arguments{}) + command + stepFlags(output) +
                Arguments{"-Xclang", "-main-file-name", "-Xclang",
                          asOperand(fs::path(input.text).filename()), "-x", "c++",
                          isLaunched ? asOperand(file) : "-"},
            line_.isVerbose, file);
  }

  void link(const Arguments& inputs, const std::string& program) const {
    const std::string libraries = installPrefix() / "lib64";
    const Arguments command =
        compilerWith(line_.flags) + inputs +
        Arguments{"-o",       asOperand(program), "-L" + libraries, "-lcnrt",
                  "-Xlinker", "-rpath",           "-Xlinker",       libraries};
    try {
      runTool(command, line_.isVerbose);
    } catch (const DriverError&) {
      if (!lacksCompilerRuntime(command)) throw;
      throw DriverError(fmt::format(
          "Clang's sanitizers and coverage need its runtime libraries, which are not installed; on "
          "Debian, install libclang-rt-{}-dev",
          LLVM_VERSION_MAJOR));
    }
  }

  const CommandLine& line_;
  TemporaryFolder temporary_;
};

}  // namespace

int build(const CommandLine& commandLine) { return Build(commandLine).run(); }

}  // namespace bangcc
