#pragma once

#include <string>
#include <vector>

namespace bangcc {

// Runs as bangcc, cncc or cnas, according to the first word. Returns the exit status.
int runDriver(const std::vector<std::string>& command);

}  // namespace bangcc
