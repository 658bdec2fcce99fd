#pragma once

#include "observers/shadow/shadow_memory.h"

namespace bangcc {

// The element size is that of the access, where it has one.
Report explainRace(const Call& call, Access access, std::size_t elementSize, const Region& region,
                   const Visit& visit);

}  // namespace bangcc
