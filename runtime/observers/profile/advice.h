#pragma once

#include <string>
#include <vector>

#include "observers/profile/summary.h"

namespace bangcc {

struct Advice {
  const char* kind;
  Site site;
  std::string message;
};

std::vector<Advice> adviseOn(const Summary& summary);

}  // namespace bangcc
