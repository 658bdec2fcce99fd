// A chip in the host interfaces' terms. libcndrv uses these too.
#pragma once

#include <optional>

#include "bangcc/chips.h"
#include "bangcc/cnrt_types.h"
#include "bangcc/site.h"

namespace bangcc {

cnrtDeviceProp_t propertiesOf(const Chip& chip);
BANGCC_API std::optional<int> attributeOf(const Chip& chip, cnrtDeviceAttr_t attribute);

}  // namespace bangcc
