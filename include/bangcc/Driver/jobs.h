#pragma once

#include "bangcc/Driver/command_line.h"

namespace bangcc {

// Translates, compiles, links and runs, as far as the goal. Returns the exit status.
int build(const CommandLine& commandLine);

// cnas: makes an object of what -S wrote.
int assembleObject(const Arguments& arguments);

}  // namespace bangcc
