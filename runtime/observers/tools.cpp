#include "observers/tools.h"

namespace bangcc {

extern const Tool hazardTool, undefinedDataTool, outOfRangeTool, raceTool, profileTool;

// They hear of each event in this order. Races come after whatever may throw, because they publish
// a store while it runs, and after undefined data, because a store that they record is defined.
std::span<const Tool* const> allTools() {
  static constexpr const Tool* tools[] = {&hazardTool, &undefinedDataTool, &outOfRangeTool,
                                          &raceTool, &profileTool};
  return tools;
}

}  // namespace bangcc
