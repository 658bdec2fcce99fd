#pragma once

#include <string>
#include <vector>

#include "observers/profile/summary.h"

namespace bangcc {

struct Advice {
  const char* kind;
  Site site;
  std::string message;
  Picoseconds saving;  // of all launches, if this alone is followed
};

// The largest saving comes first.
std::vector<Advice> adviseOn(const Summary& summary);

}  // namespace bangcc
