// Writing results without harm to what is there already.
#pragma once

#include <string>

#include "bangcc/Driver/toolchain.h"

namespace bangcc {

// Tools replace the path that they write to, and remove it when they fail. So they are given the
// end of a link, and a temporary file in place of a pipe or a device.
class OutputFile {
 public:
  // "-" is standard output.
  OutputFile(const std::string& name, TemporaryFolder& temporary);

  const std::string& pathForTool() const { return path_; }
  bool isStream() const { return path_ == "-" || !stream_.empty(); }
  // Once the tool has succeeded.
  void deliver() const;

 private:
  std::string path_;
  std::string stream_;
};

// Replaces the file, whole or not at all. "-" is standard output.
void writeFile(const std::string& path, const std::string& text);

// Whether the path leads to a file with something in it that no run of the compiler has written.
bool holdsUsersText(const std::string& path);

// These throw if writing the output would destroy the input, or what looks like a source file.
void protectInput(const std::string& input, const std::string& output);
void protectSourceNamed(const std::string& output);

}  // namespace bangcc
