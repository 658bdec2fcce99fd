// CLI11 owns the options that are ours or cncc's. It cannot split GCC's kind (-std=c++11, -Wl,-x),
// so Clang's option table takes the rest.
#include "bangcc/Driver/command_line.h"

#include <clang/Options/Options.h>
#include <fmt/core.h>
#include <llvm/Option/Arg.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/Path.h>

#include <CLI/CLI.hpp>

#include "bangcc/Driver/compare.h"
#include "bangcc/Frontend/header_cache.h"

namespace bangcc {
namespace {

namespace options = clang::options;

constexpr const char* compilerFlagsHelp = R"(Compiler flags are Clang's. Among them:
  -o FILE                     Where to write the result
  -c, -S, -E                  Stop at an object, at assembly for cnas, or after preprocessing
  -I DIR, -D NAME[=VALUE]     Include paths and macros
  -O0 ... -O3, -g             Optimisation (the default is -O2) and debug information
  -fsanitize=bang             Make races, hazards and undefined data errors, not warnings
  -fno-sanitize=bang          Leave out the checks of races, undefined data and scalar code
  -W..., -std=...             Warnings and the C++ standard (the default is gnu++17)
  -MD, -MMD, -MF FILE         Dependency files
  -L DIR, -l NAME, -shared    Linking; libcnrt is always linked
  -v                          Print the commands that are run

Inputs are .mlu files, C, C++ and assembly files, objects and libraries.)";

void stopAt(Goal goal, CommandLine& result) { result.goal = std::min(result.goal, goal); }

Input classify(const std::string& path, const std::string& language) {
  if (language == "bang") return {Input::Kind::Bang, path};
  if (!language.empty() && language != "none") return {Input::Kind::Host, path, language};
  const llvm::StringRef extension = llvm::sys::path::extension(path);
  if (extension.equals_insensitive(".mlu")) return {Input::Kind::Bang, path};
  if (extension == ".c") return {Input::Kind::Host, path, "c"};
  if (extension == ".s") return {Input::Kind::Host, path, "assembler"};
  if (extension == ".S") return {Input::Kind::Host, path, "assembler-with-cpp"};
  if (llvm::is_contained({".cpp", ".cc", ".cxx", ".c++", ".C"}, extension))
    return {Input::Kind::Host, path, "c++"};
  return {Input::Kind::LinkerFile, path};
}

// The card's arithmetic is the same whatever the flags.
bool changesArithmetic(const llvm::opt::Option& option, llvm::StringRef value) {
  using namespace options;
  return (option.matches(OPT_ffp_model_EQ) && value != "strict") ||
         llvm::is_contained({OPT_ffast_math,
                             OPT_funsafe_math_optimizations,
                             OPT_ffinite_math_only,
                             OPT_fno_honor_nans,
                             OPT_fno_honor_infinities,
                             OPT_fno_signed_zeros,
                             OPT_fassociative_math,
                             OPT_freciprocal_math,
                             OPT_fapprox_func,
                             OPT_ffp_contract,
                             OPT_ffp_eval_method_EQ,
                             OPT_fexcess_precision_EQ,
                             OPT_fdenormal_fp_math_EQ,
                             OPT_fcx_limited_range,
                             OPT_fcx_fortran_rules,
                             OPT_fcomplex_arithmetic_EQ,
                             OPT_fveclib,
                             OPT_mfpmath_EQ,
                             OPT_mrecip,
                             OPT_mrecip_EQ},
                            static_cast<ID>(option.getUnaliasedOption().getID()));
}

// Sorts Clang's options by the steps that they are for.
class CompilerFlags {
 public:
  explicit CompilerFlags(CommandLine& result) : result_(result) {}

  void add(const llvm::opt::Arg& argument, const Arguments& words) {
    const llvm::opt::Option& option = argument.getOption();
    const std::string value = argument.getNumValues() == 0 ? "" : argument.getValue();
    switch (option.getID()) {
      case options::OPT_INPUT: result_.inputs.push_back(classify(value, language_)); return;
      case options::OPT_x: language_ = value; return;
      case options::OPT_o: result_.output = value; return;
      case options::OPT_c: stopAt(Goal::Object, result_); return;
      case options::OPT_S: stopAt(Goal::Assembly, result_); return;
      case options::OPT_E: stopAt(Goal::Preprocess, result_); return;
      case options::OPT_fsyntax_only: stopAt(Goal::Check, result_); return;
      case options::OPT_v: result_.isVerbose = true; return;
      case options::OPT_D:
      case options::OPT_U:
        result_.macros.push_back({value, option.matches(options::OPT_D)});
        return;
      case options::OPT_include: llvm::append_range(result_.sourceFlags, words); return;
      case options::OPT_std_EQ: setStandard(value); return;
      case options::OPT_MF: result_.dependencyFile = value; return;
      case options::OPT_mllvm: return;  // for the vendor's back end
      case options::OPT_fsanitize_EQ:
      case options::OPT_fno_sanitize_EQ: addSanitizers(argument); return;
      default: break;
    }
    if (option.getKind() == llvm::opt::Option::UnknownClass ||
        option.hasFlag(options::Unsupported)) {
      throw DriverError(fmt::format("unknown option '{}'; see --help", words.front()));
    }
    if (option.matches(options::OPT_g_Group)) hasDebugInfo_ = !option.matches(options::OPT_g0);
    if (option.matches(options::OPT_O_Group))
      asksForSpeed_ = words.front() != "-O0" && words.front() != "-Og";
    result_.target.isForDebugger = hasDebugInfo_ && !asksForSpeed_;
    if (option.matches(options::OPT_M_Group)) {
      addDependencyFlag(option, words);
    } else if (option.hasFlag(options::LinkerInput)) {
      for (const std::string& word : words)
        result_.inputs.push_back({Input::Kind::LinkerFlag, word});
    } else {
      llvm::append_range(result_.flags, words);
      if (!changesArithmetic(option, value)) {
        llvm::append_range(result_.bangFlags,
                           option.matches(options::OPT_Ofast) ? Arguments{"-O3"} : words);
      }
    }
  }

 private:
  void addSanitizers(const llvm::opt::Arg& argument) {
    const bool enables = argument.getOption().matches(options::OPT_fsanitize_EQ);
    for (const std::string_view name : argument.getValues()) {
      if (name == "bang" || (name == "all" && !enables)) {
        result_.target.isSanitized = enables;
        result_.target.recovers = !enables;
      }
      if (name == "bang") continue;
      result_.flags.push_back(argument.getSpelling().str().append(name));
      result_.bangFlags.push_back(result_.flags.back());
    }
  }

  // Our headers need C++11.
  void setStandard(const std::string& standard) {
    if (standard.find("++") == std::string::npos) {
      throw DriverError(fmt::format("-std={} is not a C++ standard", standard));
    }
    result_.standard = standard.ends_with("98") || standard.ends_with("03") ? "gnu++11" : standard;
  }

  void addDependencyFlag(const llvm::opt::Option& option, const Arguments& words) {
    if (option.matches(options::OPT_M) || option.matches(options::OPT_MM))
      stopAt(Goal::Dependencies, result_);
    if (option.matches(options::OPT_MT) || option.matches(options::OPT_MQ))
      result_.namesDependencyTarget = true;
    llvm::append_range(result_.dependencyFlags, words);
  }

  CommandLine& result_;
  std::string language_;
  bool hasDebugInfo_ = false;
  bool asksForSpeed_ = false;
};

// Sorts the compiler's flags into the result, and returns the words that are for the app.
Arguments takeCompilerFlags(llvm::ArrayRef<std::string> arguments, const CLI::App& app,
                            CommandLine& result) {
  std::vector<const char*> pointers;
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());
  const llvm::opt::InputArgList list(pointers.data(), pointers.data() + pointers.size());
  const auto count = static_cast<unsigned>(arguments.size());

  Arguments own;
  CompilerFlags flags(result);
  for (unsigned next = 0; next < count;) {
    const unsigned first = next;
    const llvm::StringRef word = arguments[first];
    const CLI::Option* ours =
        word.starts_with("-") ? app.get_option_no_throw(word.split('=').first.str()) : nullptr;
    if (ours != nullptr) {
      const int values = ours->get_items_expected_min();
      next += 1 + values - (values != 0 && word.contains('=') ? 1 : 0);
      if (next <= count) llvm::append_range(own, arguments.slice(first, next - first));
    } else if (word == "-Xbang-cnas") {
      next += 2;  // for the vendor's assembler
    } else if (word.empty() || word == "-fbang-instrument-kernels") {
      ++next;
    } else if (const auto argument = clang::getDriverOptTable().ParseOneArg(
                   list, next, llvm::opt::Visibility(options::ClangOption))) {
      flags.add(*argument, arguments.slice(first, next - first).vec());
    }
    if (next > count)
      throw DriverError(fmt::format("'{}' needs {}", word.str(),
                                    word == "--compare" ? "two profiles" : "a value"));
  }
  return own;
}

}  // namespace

std::string versionText() {
  // Scripts compare the second word with the cncc releases whose flags they know.
  return "cncc v4.15.5 compatible: bangcc " BANGCC_VERSION ", clang version " BANGCC_CLANG_VERSION;
}

std::optional<CommandLine> parseCommandLine(const Arguments& arguments) {
  CommandLine result;
  Arguments architectures;
  bool has64Lanes = false;
  bool runs = false;

  CLI::App app("Builds BANG C programs for this machine's processor.", "bangcc");
  app.footer(compilerFlagsHelp);
  app.set_version_flag("--version", versionText());
  app.add_flag_callback("--print-cache-folder", [] {
    fmt::print("{}\n", cacheFolder());
    throw CLI::Success();
  }, "Print where the header cache is, or an empty line");
  app.add_option_function<Arguments>("--compare",
                                     [](const Arguments& paths) {
    fmt::print("{}", compareProfiles(paths[0], paths[1]));
    throw CLI::Success();
  }, "Print what changed between two profiles")
      ->expected(2)
      ->type_name("OLD NEW");
  app.add_option("--bang-mlu-arch,--bang-arch", architectures,
                 "MLU220, MLU270 (the default), MLU290, mtp_372, mtp_592, or compute_20, _30, _50")
      ->type_name("CHIP")
      ->allow_extra_args(false);
  app.add_flag("--bang-device-only", result.target.isDeviceOnly,
               "Export kernels under the old cncc's symbol names");
  app.add_flag("--export-kernels", result.target.exportsKernels,
               "Export a table of the kernels and their signatures, for bangcc.load");
  app.add_flag("--bang-wram-align64", has64Lanes, "Lay WRAM out in 64 lanes");
  app.add_flag_callback("--emit-cpp", [&] { stopAt(Goal::EmitCpp, result); },
                        "Only translate to C++");
  app.add_flag_callback("--editor-flags", [&] { stopAt(Goal::EditorFlags, result); },
                        "Only write the flags with which clangd can read the file");
  app.add_option("--compiler-launcher", result.launcher,
                 "Start the C++ compiler through this program, such as ccache")
      ->type_name("WORD")
      ->envname("BANGCC_LAUNCHER")
      ->allow_extra_args(false);
  app.add_flag("--run", runs, "Build in a temporary folder and run, with the arguments after --");
  // These tell the vendor's toolkit about itself.
  app.add_option("--neuware-path")->group("");
  app.add_flag("--no-neuware-version-check")->group("");
  app.add_flag("--bang-stack-on-ldram", result.target.hasStackInLdram)->group("");

  const auto ownEnd = llvm::find(arguments, "--");
  Arguments own = takeCompilerFlags(
      llvm::ArrayRef(arguments).take_front(ownEnd - arguments.begin()), app, result);
  try {
    std::ranges::reverse(own);  // as CLI11 wants them
    app.parse(own);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  }

  if (runs && (result.goal != Goal::Link || !result.output.empty())) {
    throw DriverError("--run keeps no output, so it cannot go with -o, -c, -S, -E or --emit-cpp");
  }
  if (runs) result.goal = Goal::Run;
  if (ownEnd != arguments.end()) {
    if (!runs) throw DriverError("the arguments after -- are for a program that --run starts");
    result.programArguments.assign(ownEnd + 1, arguments.end());
  }
  // The emitted file is for reading.
  if (result.goal == Goal::EmitCpp && result.target.recovers) result.target.isSanitized = false;
  const auto targetFor = [&, common = result.target](const Chip* chip, bool isBuilt) {
    Target target = common;
    target.chip = chip;
    target.wramLanes = has64Lanes ? 64 : chip->generation.wramLanes;
    target.isBuilt = isBuilt;
    return target;
  };
  const std::vector<const Chip*> chosen = chooseChips(architectures);
  result.target = targetFor(chosen.front(), true);
  for (const Chip* chip : llvm::drop_begin(chosen))
    result.otherTargets.push_back(targetFor(chip, false));
  return result;
}

}  // namespace bangcc
