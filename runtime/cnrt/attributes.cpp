#include "cnrt/attributes.h"

#include <algorithm>
#include <cstdio>

namespace bangcc {

cnrtDeviceProp_t propertiesOf(const Chip& chip) {
  const auto bytes = [&](Space space) { return static_cast<int>(chip.capacity(space)); };
  const int generation = chip.arch / 100;
  cnrtDeviceProp_t all = {};
  std::snprintf(all.name, sizeof all.name, "%s", chip.product);
  all.totalMem = all.totalConstMem = all.availableGlobalMemorySize =
      static_cast<int>(chip.gdramGib * 1024);
  all.totalGlobalMemSize = chip.gdramGib << 30;
  std::ranges::fill(all.maxDim, maxDimension);
  all.ipuClockRate = static_cast<int>(chip.speeds.clockMhz * 1000);
  all.major = generation;
  all.ISAVersion = chip.arch;
  all.clusterCount = chip.clusters;
  all.McorePerCluster = coresPerCluster;
  all.maxClusterCountPerUnionTask = all.maxClusterPerUnionLimitTask = widestUnion(chip);
  all.NramSizePerMcore = bytes(Space::Nram);
  all.WramSizePerMcore = bytes(Space::Wram);
  all.SramSizePerMcore = bytes(Space::Sram);
  // As the vendor's driver reports them.
  all.queuePrioritiesSupported = all.isMultipleTensorProcessor = 1;
  all.FP16ComputingSupported = all.INT4ComputingSupported = all.INT8ComputingSupported = 1;
  all.BF16ComputingSupported = generation >= 3 ? 1 : 0;
  all.TF32ComputingSupported = all.sparseComputingSupported = generation >= 5 ? 1 : 0;
  return all;
}

std::optional<int> attributeOf(const Chip& chip, cnrtDeviceAttr_t attribute) {
  const cnrtDeviceProp_t all = propertiesOf(chip);
  switch (attribute) {
    case cnrtAttrComputeCapabilityMajor: return all.major;
    case cnrtAttrComputeCapabilityMinor: return all.minor;
    case cnrtAttrSparseComputingSupported: return all.sparseComputingSupported;
    case cnrtAttrFP16ComputingSupported: return all.FP16ComputingSupported;
    case cnrtAttrINT4ComputingSupported: return all.INT4ComputingSupported;
    case cnrtAttrINT8ComputingSupported: return all.INT8ComputingSupported;
    case cnrtAttrBF16ComputingSupported: return all.BF16ComputingSupported;
    case cnrtAttrTF32ComputingSupported: return all.TF32ComputingSupported;
    case cnrtAttrComputeMode: return all.computeMode;
    case cnrtAttrSupportQueuePriorities: return all.queuePrioritiesSupported;
    case cnrtAttrMaxDimX: return all.maxDim[0];
    case cnrtAttrMaxDimY: return all.maxDim[1];
    case cnrtAttrMaxDimZ: return all.maxDim[2];
    case cnrtAttrMaxClusterCountPerUnionTask: return all.maxClusterCountPerUnionTask;
    case cnrtAttrMaxClusterPerUnionLimitTask: return all.maxClusterPerUnionLimitTask;
    case cnrtAttrClusterCount: return all.clusterCount;
    case cnrtAttrMcorePerCluster: return all.McorePerCluster;
    case cnrtAttrISAVersion: return all.ISAVersion;
    case cnrtAttrIsMultipleTensorProcessor: return all.isMultipleTensorProcessor;
    case cnrtAttrNramSizePerMcore: return all.NramSizePerMcore;
    case cnrtAttrWramSizePerMcore: return all.WramSizePerMcore;
    case cnrtAttrSramSizePerMcore: return all.SramSizePerMcore;
    case cnrtAttrTotalMemSize: return all.totalMem;
    case cnrtAttrTotalConstMemorySize: return all.totalConstMem;
    case cnrtAttrAvailableGlobalMemorySize: return all.availableGlobalMemorySize;
    case cnrtAttrIpuClockRate:
      return all.ipuClockRate == 0 ? std::nullopt : std::optional(all.ipuClockRate);
    // Programs ask before they use these, and bangcc has none of them.
    case cnrtAttrTinyCoreSupported:
    case cnrtAttrCodecJPEGSupported:
    case cnrtAttrCodecH264Supported:
    case cnrtAttrCodecH265Supported:
    case cnrtAttrAIIspCoreSupported:
    case cnrtAttrIPCNotifierSupported:
    // The device's address is all zeros.
    case cnrtAttrPciDomainID:
    case cnrtAttrPciBusID:
    case cnrtAttrPciDeviceID:
    // The model has no cache and no bus, and the vendor's library will not start without an answer.
    case cnrtAttrMaxL2CacheSize:
    case cnrtAttrMaxPersistingL2CacheSize:
    case cnrtAttrMemClockRate:
    case cnrtAttrGmemBusWidth: return 0;
    default: return std::nullopt;
  }
}

}  // namespace bangcc
