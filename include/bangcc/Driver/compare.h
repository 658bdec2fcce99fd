// bangcc --compare
#pragma once

#include <string>

namespace bangcc {

// Says what has changed between two profiles, of any release. Throws a DriverError.
std::string compareProfiles(const std::string& oldPath, const std::string& newPath);

}  // namespace bangcc
