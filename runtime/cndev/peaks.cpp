// The published peak figures, which programs divide their own by.
#include <cndev.h>

#include "cnrt/kernel_registry.h"

namespace {

// Fills in the result from the chip's speeds, if they are published.
template <class Result, class Fill>
cndevRet_t describe(Result* result, int device, Fill fill) {
  if (result == nullptr) return CNDEV_ERROR_INVALID_ARGUMENT;
  if (device != 0) return CNDEV_ERROR_INVALID_DEVICE_ID;
  const bangcc::Speeds& speeds = bangcc::deviceChip().speeds;
  if (speeds.clockMhz == 0) return CNDEV_ERROR_NOT_SUPPORTED;
  fill(speeds);
  return CNDEV_SUCCESS;
}

}  // namespace

cndevRet_t cndevInit(int /*flags*/) { return CNDEV_SUCCESS; }
cndevRet_t cndevRelease() { return CNDEV_SUCCESS; }

const char* cndevGetErrorString(cndevRet_t error) {
  switch (error) {
    case CNDEV_SUCCESS: return "success";
    case CNDEV_ERROR_INVALID_ARGUMENT: return "an argument is invalid";
    case CNDEV_ERROR_INVALID_DEVICE_ID: return "there is no such device";
    case CNDEV_ERROR_NOT_SUPPORTED: return "this figure is not published for the chip";
  }
  return "unknown error";
}

cndevRet_t cndevGetDDRInfo(cndevDDRInfo_t* info, int device) {
  return describe(info, device, [&](const bangcc::Speeds& speeds) {
    info->bandWidth = speeds.gdramMbPerSecond / 1000;
    info->bandWidthDecimal = speeds.gdramMbPerSecond % 1000 / 100;
  });
}

cndevRet_t cndevGetDeviceMaxPerformance(cndevDeviceMaxPerformance_t* performance, int device) {
  return describe(performance, device, [&](const bangcc::Speeds& speeds) {
    performance->fp16Vector = 2 * (speeds.vectorBytesPerCycle / 2);
    performance->fp32Vector = 2 * (speeds.vectorBytesPerCycle / 4);
  });
}
