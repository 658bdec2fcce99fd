// observers/ has the checks that remember earlier accesses, and the profile. Each is a Tool.
#pragma once

#include "exec/observer.h"

namespace bangcc {

extern const Tool hazardTool, undefinedDataTool, outOfRangeTool, nonfiniteTool, clobberTool,
    memoryCoreTool, sramInBlockTool, filterLayoutTool, raceTool, profileTool;

// They hear of each event in this order. Races come after whatever may throw, because they publish
// a store while it runs, and after undefined data, because a store that they record is defined.
inline constexpr const Tool* allTools[] = {
    &hazardTool,     &undefinedDataTool, &outOfRangeTool,   &nonfiniteTool, &clobberTool,
    &memoryCoreTool, &sramInBlockTool,   &filterLayoutTool, &raceTool,      &profileTool};

}  // namespace bangcc
