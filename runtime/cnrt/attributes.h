// A chip in the host interfaces' terms. libcndrv uses these too.
#pragma once

#include <bit>
#include <climits>
#include <optional>

#include "bangcc/chips.h"
#include "bangcc/cnrt_types.h"
#include "bangcc/site.h"

namespace bangcc {

// taskDim is an int.
constexpr int maxTasks = INT_MAX;
constexpr unsigned maxDimension = 65535;

// In clusters.
inline int widestUnion(const Chip& chip) { return std::bit_floor(unsigned(chip.clusters)); }

cnrtDeviceProp_t propertiesOf(const Chip& chip);
BANGCC_API std::optional<int> attributeOf(const Chip& chip, cnrtDeviceAttr_t attribute);

}  // namespace bangcc
