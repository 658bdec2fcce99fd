#pragma once

#include <string>
#include <vector>

#include "bangcc/chips.h"

namespace bangcc {

struct Target {
  const Chip* chip = findChip(defaultArch);
  unsigned wramLanes = chip->generation.wramLanes;
  bool isDeviceOnly = false;
  bool isSanitized = false;
  bool isForDebugger = false;
};

// A -D or -U of the command line.
struct MacroSetting {
  std::string text;  // NAME or NAME=VALUE
  bool isDefinition;
};

// One .mlu file, and everything that decides what it means.
struct Source {
  std::string path;
  Target target;
  std::vector<MacroSetting> macros;
  std::vector<std::string> clangCommand;  // the compiler and its flags, without the file
};

}  // namespace bangcc
