#pragma once

#include <string_view>

#include "memory/carvings.h"
#include "report/report.h"

namespace bangcc {

struct CallExtent {
  std::string_view call;
  Bytes bytes;
};

// Makes a bang-clobber of a report that two calls meet, if that is only because one of them runs a
// little way into the other's carved part.
void explainAsOverrun(const Carvings& carvings, const Region& region, CallExtent one,
                      CallExtent other, Report& report);

}  // namespace bangcc
