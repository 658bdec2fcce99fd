#pragma once

#include <string>
#include <vector>

#include "bangcc/chips.h"

namespace bangcc {

// Of the headers that programs are built with.
extern const unsigned interfaceHash;

struct Target {
  const Chip* chip = findChip(defaultArch);
  unsigned wramLanes = chip->generation.wramLanes;
  bool isDeviceOnly = false;
  bool exportsKernels = false;
  bool isSanitized = true;
  bool recovers = true;  // a race and the like is only a warning
  bool isForDebugger = false;
  bool hasStackInLdram = false;
  bool isBuilt = true;  // or else only the chip's rules are checked
};

// A -D or -U of the command line.
struct MacroSetting {
  std::string text;  // NAME or NAME=VALUE
  bool isDefinition;

  std::string name() const { return text.substr(0, text.find_first_of("=( ")); }
  std::string directive() const;
};

// See preamble.h.
struct Preamble {
  std::vector<std::string> includes = {};  // the directives
  std::vector<std::string> guards = {};    // of the user's headers that it runs through
  std::vector<MacroSetting> macros = {};   // in force before it

  std::string text() const {
    std::string lines;
    for (const MacroSetting& macro : macros) lines += macro.directive();
    for (const std::string& include : includes) lines += include;
    return lines;
  }
};

// One .mlu file, and everything that decides what it means.
struct Source {
  std::string path;
  Target target;
  std::vector<MacroSetting> macros;
  std::vector<std::string> clangCommand;  // the compiler and its flags, without the file
  Preamble preamble = {};
};

}  // namespace bangcc
