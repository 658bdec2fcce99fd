// For what can be measured only in a process of its own.
#pragma once

#include <filesystem>
#include <iterator>
#include <sstream>

#include "comparison.h"

// The numbers that a command prints. It runs in this program's folder, so that it needs no path.
inline std::vector<double> numbersFrom(const std::string& command) {
  std::filesystem::current_path(std::filesystem::canonical("/proc/self/exe").parent_path());
  // NOLINTNEXTLINE(bugprone-command-processor): the commands are the benchmarks' own
  FILE* output = popen(command.c_str(), "r");
  if (output == nullptr) fail(command);
  std::stringstream text;
  for (int character = 0; (character = std::fgetc(output)) != EOF;) text.put(character);
  require(pclose(output) == 0, command);
  return {std::istream_iterator<double>(text), std::istream_iterator<double>()};
}

inline int wholeNumber(const char* argument) {
  int number = 0;
  require(static_cast<bool>(std::istringstream(argument) >> number), "a whole number");
  return number;
}
