#pragma once

#include "bangcc/Driver/command_line.h"

namespace bangcc {

// Translates, compiles, links and runs, as far as the goal. Returns the exit status.
int build(const CommandLine& commandLine);

// cnas: makes an object of what -S wrote.
int assembleObject(const Arguments& arguments);

// Throws if writing the output would destroy the input.
void protectInput(const std::string& input, const std::string& output);

}  // namespace bangcc
