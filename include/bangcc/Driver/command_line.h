#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "bangcc/Frontend/target.h"

namespace bangcc {

using Arguments = std::vector<std::string>;

// Ends the run with a message, or with none if a tool has already printed one.
struct DriverError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The last step to take. Of several, the earliest wins.
enum class Goal : std::uint8_t {
  EditorFlags,
  Dependencies,
  Check,
  EmitCpp,
  Preprocess,
  Assembly,
  Object,
  Link,
  Run
};

struct Input {
  enum class Kind : std::uint8_t { Bang, Host, LinkerFile, LinkerFlag };

  Kind kind;
  std::string text;           // a path, or a word for the linker
  std::string language = {};  // of a host source, as -x spells it
};

struct CommandLine {
  Goal goal = Goal::Link;
  std::vector<Input> inputs;
  std::string output;
  Target target;
  std::vector<Target> otherTargets;  // named too, but not built
  std::vector<MacroSetting> macros;
  std::string standard = "gnu++17";
  Arguments flags;            // for host sources and the linker
  Arguments bangFlags;        // the same for .mlu files, without those that change arithmetic
  Arguments sourceFlags;      // only for reading the user's sources
  Arguments dependencyFlags;  // -MD and the like, but for the next two
  std::string dependencyFile;
  bool namesDependencyTarget = false;
  Arguments launcher;  // goes before the compiler
  bool isVerbose = false;
  Arguments programArguments;  // for --run
};

// Nothing, if it has printed the help or the version.
std::optional<CommandLine> parseCommandLine(const Arguments& arguments);

// From the values of --bang-mlu-arch and --bang-arch, in order, and BANGCC_ARCH. The first is
// built.
std::vector<const Chip*> chooseChips(const Arguments& names);

std::string versionText();

}  // namespace bangcc
