// The installation that this program is part of, and the tools that it starts.
#pragma once

#include <filesystem>
#include <string>

#include "bangcc/Driver/command_line.h"

namespace bangcc {

// What NEUWARE_HOME would be.
const std::filesystem::path& installPrefix();

// The Clang that matches our parser.
std::string compilerPath();

// Returns the exit status. Standard input is the file, if one is named.
int runProgram(const Arguments& command, const std::string& input = "");

// Throws if the tool fails.
void runTool(const Arguments& command, bool isVerbose, const std::string& input = "");

// A path that no tool takes for a flag or a response file.
std::string asOperand(const std::string& path);

// A folder that only the user can enter, and that is removed with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  // A path that has not been given out before.
  std::string newFile(const std::string& name);

 private:
  std::filesystem::path path_;
  unsigned files_ = 0;
};

}  // namespace bangcc
