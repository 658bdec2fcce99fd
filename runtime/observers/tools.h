// observers/ has the checks that remember earlier accesses, and the profile. Each is a Tool.
#pragma once

#include <span>

#include "exec/observer.h"

namespace bangcc {

std::span<const Tool* const> allTools();

}  // namespace bangcc
