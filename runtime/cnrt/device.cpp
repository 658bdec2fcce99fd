#include <algorithm>
#include <cstdio>
#include <optional>
#include <string_view>
#include <tuple>

#include "cnrt/attributes.h"
#include "cnrt/kernel_registry.h"
#include "cnrt/status.h"

using namespace bangcc;

namespace {

constexpr cnrtDev_t deviceHandle = 1;

std::optional<cnrtCoreVersion_t> coreVersionOf(const Chip& chip) {
  switch (chip.arch) {
    case 220: return CNRT_MLU220;
    case 270: return CNRT_MLU270;
    case 290: return CNRT_MLU290;
    case 372: return CNRT_MLU370;
    default: return std::nullopt;  // newer than the old interface
  }
}

cnrtRet_t giveVersion(int* major, int* minor, int* patch, std::tuple<int, int, int> version) {
  if (major == nullptr || minor == nullptr || patch == nullptr)
    return failWith(cnrtErrorArgsInvalid);
  std::tie(*major, *minor, *patch) = version;
  return cnrtSuccess;
}

}  // namespace

cnrtRet_t cnrtInit(unsigned flags) {
  return flags == 0 ? cnrtSuccess : failWith(CNRT_RET_ERR_UNSUPPORTED);
}

cnrtRet_t cnrtGetLibVersion(int* major, int* minor, int* patch) {
  return giveVersion(major, minor, patch,
                     {CNRT_MAJOR_VERSION, CNRT_MINOR_VERSION, CNRT_PATCH_VERSION});
}

// The one that the vendor's operator library asks for.
cnrtRet_t cnrtDriverGetVersion(int* major, int* minor, int* patch) {
  return giveVersion(major, minor, patch, {6, 0, 3});
}

cnrtRet_t cnrtGetDeviceCount(unsigned* count) { return give(count, 1U, cnrtErrorArgsInvalid); }

cnrtRet_t cnrtGetDeviceHandle(cnrtDev_t* device, int ordinal) {
  return ordinal == 0 ? cnrtGetCurrentDevice(device) : failWith(CNRT_RET_ERR_NODEV);
}

cnrtRet_t cnrtSetCurrentDevice(cnrtDev_t device) {
  return device == deviceHandle ? cnrtSuccess : failWith(CNRT_RET_ERR_INVALID);
}

cnrtRet_t cnrtGetCurrentDevice(cnrtDev_t* device) {
  return give(device, deviceHandle, CNRT_RET_ERR_INVALID);
}

// The channel decides where memory lies on the card, which no program can observe.
cnrtRet_t cnrtSetCurrentChannel(cnrtChannelType_t channel) {
  return channel >= CNRT_CHANNEL_TYPE_DUPLICATE && channel <= CNRT_CHANNEL_TYPE_3
             ? cnrtSuccess
             : failWith(CNRT_RET_ERR_INVALID);
}

cnrtRet_t cnrtGetDeviceInfo(cnrtDeviceInfo_t* info, int ordinal) {
  if (ordinal != 0) return failWith(CNRT_RET_ERR_NODEV);
  const Chip& chip = deviceChip();
  const std::optional<cnrtCoreVersion_t> version = coreVersionOf(chip);
  if (!version) return failWith(CNRT_RET_ERR_UNSUPPORTED);
  cnrtDeviceInfo_t result = {{}, *version, chip.clusters * coresPerCluster};
  std::snprintf(result.device_name, sizeof result.device_name, "%s", chip.product);
  return give(info, result, CNRT_RET_ERR_INVALID);
}

cnrtRet_t cnrtSetDevice(int ordinal) {
  return ordinal == 0 ? cnrtSuccess : failWith(cnrtErrorDeviceInvalid);
}

cnrtRet_t cnrtGetDevice(int* ordinal) { return give(ordinal, 0, cnrtErrorArgsInvalid); }

cnrtRet_t cnrtDeviceGetAttribute(int* value, cnrtDeviceAttr_t attribute, int ordinal) {
  if (ordinal != 0) return failWith(cnrtErrorDeviceInvalid);
  const std::optional<int> known = attributeOf(deviceChip(), attribute);
  return known ? give(value, *known, cnrtErrorArgsInvalid) : failWith(cnrtErrorNoAttribute);
}

cnrtRet_t cnrtGetDeviceProperties(cnrtDeviceProp_t* properties, int ordinal) {
  if (ordinal != 0) return failWith(cnrtErrorDeviceInvalid);
  return give(properties, propertiesOf(deviceChip()), cnrtErrorArgsInvalid);
}
BANGCC_ALIAS(cnrtGetDeviceProperties_V2, cnrtGetDeviceProperties);
BANGCC_ALIAS(cnrtGetDeviceProperties_V3, cnrtGetDeviceProperties);

cnrtRet_t cnrtDeviceGetPCIBusId(char* text, int size, int ordinal) {
  if (ordinal != 0) return failWith(cnrtErrorDeviceInvalid);
  if (text == nullptr || size <= 0) return failWith(cnrtErrorArgsInvalid);
  std::snprintf(text, size, "0000:00:00.0");
  return cnrtSuccess;
}

// The form is [domain:]bus:device[.function], in hexadecimal.
cnrtRet_t cnrtDeviceGetByPCIBusId(int* ordinal, const char* text) {
  const std::string_view address = text == nullptr ? "" : text;
  const auto hasOnly = [&](const char* characters) {
    return address.find_first_not_of(characters) == std::string_view::npos;
  };
  if (std::ranges::count(address, ':') == 0 || !hasOnly("0123456789abcdefABCDEF:."))
    return failWith(cnrtErrorArgsInvalid);
  return hasOnly("0:.") ? cnrtGetDevice(ordinal) : failWith(cnrtErrorDeviceInvalid);
}

cnrtRet_t cnrtGetPeerAccessibility(unsigned* canAccess, int ordinal, int peerOrdinal) {
  if (ordinal != 0 || peerOrdinal != 0) return failWith(cnrtErrorDeviceInvalid);
  return give(canAccess, 1U, cnrtErrorArgsInvalid);
}

// Kernels are host code here, and take none of the device's memory.
cnrtRet_t cnrtDeviceQueryKernelMemoryUsage(size_t* bytes) {
  return give(bytes, 0, cnrtErrorArgsInvalid);
}
