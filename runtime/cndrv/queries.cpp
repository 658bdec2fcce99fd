// The driver's queries.
#include <cn_api.h>
#include <cnrt.h>

#include <cstdio>

#include "cnrt/attributes.h"
#include "cnrt/kernel_registry.h"

struct CNcontext_st {};

namespace {

constexpr CNdev onlyDevice = 0;
CNcontext_st onlyContext;

template <class Result, class Value>
CNresult give(Result* result, Value value, bool isValid = true) {
  if (result == nullptr || !isValid) return CN_ERROR_INVALID_VALUE;
  *result = value;
  return CN_SUCCESS;
}

int attributeOrZero(cnrtDeviceAttr_t attribute) {
  return bangcc::attributeOf(bangcc::deviceChip(), attribute).value_or(0);
}

int widestTask() {
  return attributeOrZero(cnrtAttrMaxClusterCountPerUnionTask) *
         attributeOrZero(cnrtAttrMcorePerCluster);
}

}  // namespace

CNresult cnInit(unsigned flags) { return flags == 0 ? CN_SUCCESS : CN_ERROR_INVALID_VALUE; }

// The driver that goes with the CNRT version in cnrt.h.
CNresult cnGetLibVersion(int* major, int* minor, int* patch) {
  if (give(major, 2) != CN_SUCCESS || give(minor, CNRT_MINOR_VERSION) != CN_SUCCESS)
    return CN_ERROR_INVALID_VALUE;
  return give(patch, 0);
}

// The two interfaces number these errors alike.
CNresult cnGetErrorString(CNresult error, const char** text) {
  return give(text, cnrtGetErrorStr(static_cast<cnrtRet_t>(error)));
}

CNresult cnDeviceGetCount(int* count) { return give(count, 1); }
CNresult cnDeviceGet(CNdev* device, int ordinal) { return give(device, onlyDevice, ordinal == 0); }

CNresult cnDeviceGetName(char* name, unsigned size, CNdev device) {
  if (name == nullptr || size == 0 || device != onlyDevice) return CN_ERROR_INVALID_VALUE;
  std::snprintf(name, size, "%s", bangcc::deviceChip().product);
  return CN_SUCCESS;
}

CNresult cnDeviceGetAttribute(int* value, CNdevice_attribute attribute, CNdev device) {
  const std::optional<int> known =
      bangcc::attributeOf(bangcc::deviceChip(), static_cast<cnrtDeviceAttr_t>(attribute));
  return known ? give(value, *known, device == onlyDevice) : CN_OPS_ERROR_NOT_SUPPORTED;
}

CNresult cnCtxGetCurrent(CNcontext* context) { return give(context, &onlyContext); }
CNresult cnCtxGetDevice(CNdev* device) { return give(device, onlyDevice); }
CNresult cnSharedContextAcquire(CNcontext* context, CNdev device) {
  return give(context, &onlyContext, device == onlyDevice);
}
CNresult cnQueueGetContext(CNqueue /*queue*/, CNcontext* context) {
  return cnCtxGetCurrent(context);
}

CNresult cnGetCtxConfigParam(CNcontext context, CNctxConfigParamType type,
                             CNctxConfigParam* value) {
  const int clusters = attributeOrZero(cnrtAttrClusterCount);
  CNctxConfigParam result = {};
  switch (type) {
    case CN_CTX_CONFIG_VISIBLE_CLUSTER:
      result.visibleCluster = (uint64_t{1} << clusters) - 1;
      break;
    case CN_CTX_CONFIG_VISIBLE_CLUSTER_NUM: result.visibleClusterNumber = clusters; break;
    case CN_CTX_CONFIG_UNION_LIMIT:
      result.unionLimit = static_cast<KernelClass>(widestTask());
      break;
    default: return CN_ERROR_INVALID_VALUE;
  }
  return give(value, result, context == &onlyContext);
}

CNresult cnSetCtxConfigParam(CNcontext context, CNctxConfigParamType type,
                             const CNctxConfigParam* value) {
  CNctxConfigParam present;
  if (value == nullptr || cnGetCtxConfigParam(context, type, &present) != CN_SUCCESS)
    return CN_ERROR_INVALID_VALUE;
  const bool isSame = type == CN_CTX_CONFIG_UNION_LIMIT
                          ? value->unionLimit == present.unionLimit
                          : value->visibleCluster == present.visibleCluster;
  return isSame ? CN_SUCCESS : CN_OPS_ERROR_NOT_SUPPORTED;
}

CNresult cnGetCtxMaxParallelUnionTasks(CNcontext context, KernelClass type, int* count) {
  if (type < CN_KERNEL_CLASS_BLOCK) return CN_ERROR_INVALID_VALUE;
  const int cores =
      attributeOrZero(cnrtAttrClusterCount) * attributeOrZero(cnrtAttrMcorePerCluster);
  return give(count, type > widestTask() ? 0 : cores / type, context == &onlyContext);
}
