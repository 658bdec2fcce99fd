#include "cnrt/attributes.h"

#include <cstdio>

#include "cnrt/launch_limits.h"

namespace bangcc {

cnrtDeviceProp_t propertiesOf(const Chip& chip) {
  const auto bytes = [&](Space space) { return static_cast<int>(chip.capacity(space)); };
  cnrtDeviceProp_t properties = {.name = {},
                                 .totalMem = static_cast<int>(chip.gdramGib * 1024),
                                 .maxDim = {mostTasks, mostTasks, mostTasks},
                                 .major = chip.arch / 100,
                                 .minor = 0,
                                 .clusterCount = chip.clusters,
                                 .McorePerCluster = coresPerCluster,
                                 .ISAVersion = chip.arch,
                                 .NramSizePerMcore = bytes(Space::Nram),
                                 .WramSizePerMcore = bytes(Space::Wram),
                                 .SramSizePerMcore = bytes(Space::Sram),
                                 .ipuClockRate = static_cast<int>(chip.speeds.clockMhz * 1000)};
  std::snprintf(properties.name, sizeof properties.name, "%s", chip.product);
  return properties;
}

std::optional<int> attributeOf(const Chip& chip, cnrtDeviceAttr_t attribute) {
  const cnrtDeviceProp_t properties = propertiesOf(chip);
  switch (attribute) {
    case cnrtAttrComputeCapabilityMajor: return properties.major;
    case cnrtAttrComputeCapabilityMinor: return properties.minor;
    case cnrtAttrMaxDimX:
    case cnrtAttrMaxDimY:
    case cnrtAttrMaxDimZ: return mostTasks;
    case cnrtAttrMaxClusterCountPerUnionTask:
    case cnrtAttrMaxClusterPerUnionLimitTask: return widestUnion(chip);
    case cnrtAttrClusterCount: return properties.clusterCount;
    case cnrtAttrMcorePerCluster: return properties.McorePerCluster;
    case cnrtAttrISAVersion: return properties.ISAVersion;
    case cnrtAttrNramSizePerMcore: return properties.NramSizePerMcore;
    case cnrtAttrWramSizePerMcore: return properties.WramSizePerMcore;
    case cnrtAttrSramSizePerMcore: return properties.SramSizePerMcore;
    case cnrtAttrTotalMemSize: return properties.totalMem;
    case cnrtAttrIpuClockRate:
      return chip.speeds.clockMhz == 0 ? std::nullopt : std::optional(properties.ipuClockRate);
    // The model has no cache and no bus, and the vendor's library will not start without an answer.
    case cnrtAttrMaxL2CacheSize:
    case cnrtAttrMaxPersistingL2CacheSize:
    case cnrtAttrMemClockRate:
    case cnrtAttrGmemBusWidth: return 0;
    default: return std::nullopt;
  }
}

}  // namespace bangcc
