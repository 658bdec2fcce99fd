// For what can be measured only in a process of its own.
#pragma once

#include <filesystem>

#include "comparison.h"

// The numbers that a command prints. It runs in this program's folder, so that it needs no path.
inline std::vector<double> numbersFrom(const std::string& command) {
  std::filesystem::current_path(std::filesystem::canonical("/proc/self/exe").parent_path());
  FILE* output = popen(command.c_str(), "r");
  if (output == nullptr) fail(command);
  std::vector<double> numbers;
  for (double number = 0; std::fscanf(output, "%lf", &number) == 1;) numbers.push_back(number);
  require(pclose(output) == 0, command);
  return numbers;
}
