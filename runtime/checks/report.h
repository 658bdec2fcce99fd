// Telling the author about a mistake: in compiler form, once per place.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bangcc/site.h"

namespace bangcc {

enum class Check : std::uint8_t {
  Capacity,
  BadLaunch,
  WrongSpace,
  OutOfBounds,
  Misaligned,
  BadSize,
  Overlap,
  Barrier,
  Unsupported,
  Assert,
  Range
};

// Checks throw this. It is caught before control returns to the user's code.
struct Report {
  Check check;
  Site site;
  std::string message;
  std::vector<std::string> notes = {};
  bool isWarning = false;
  const char* directory = nullptr;  // what the site's path starts from, if known
};

// Prints the report, or counts it if its place has had one. An error also makes the process fail.
void emit(const Report& report);

// For a mistake that leaves nothing to return to.
[[noreturn]] void emitAndExit(const Report& report);

// "file:line"
std::string describe(Site site);

}  // namespace bangcc
