// Settings that change only the card's speed. They are checked and kept, so that they read back.
#include <atomic>
#include <mutex>

#include "cnrt/queue.h"
#include "cnrt/status.h"

using namespace bangcc;

namespace {

std::atomic<uint32_t> deviceFlags = cnrtDeviceScheduleSpin;

// Zero until set: the vendor does not publish the first values.
std::atomic<int64_t> printfFifoRecords;
std::atomic<int64_t> printfFifoSize;

std::atomic<int64_t>* printfSetting(cnrtDeviceConfig_t config) {
  if (config == cnrtDeviceConfigPrintfFifoNum) return &printfFifoRecords;
  return config == cnrtDeviceConfigPrintfFifoSize ? &printfFifoSize : nullptr;
}

struct AccessPolicy {
  std::mutex mutex;
  cnrtQueueAttrValue_t value;
};

template <class Use>
cnrtRet_t withPolicy(cnrtQueue_t handle, cnrtQueueAttrID_t attribute, const void* value, Use use) {
  const std::shared_ptr<Queue> queue = findQueue(handle);
  if (!queue || attribute != cnrtQueueAttributeAccessPolicyWindow || value == nullptr)
    return failWith(cnrtErrorArgsInvalid);
  auto& policy = queue->attachments.get<AccessPolicy>();
  const std::lock_guard lock(policy.mutex);
  use(policy.value);
  return cnrtSuccess;
}

}  // namespace

cnrtRet_t cnrtSetDeviceFlag(uint32_t flags) {
  if (flags >= cnrtDeviceFlagsMaxNum) return failWith(cnrtErrorArgsInvalid);
  deviceFlags = flags;
  return cnrtSuccess;
}

cnrtRet_t cnrtGetDeviceFlag(uint32_t* flags) {
  return give(flags, deviceFlags.load(), cnrtErrorArgsInvalid);
}

// A value is rounded to the nearest legal one, and the model has no cache.
cnrtRet_t cnrtDeviceSetConfig(cnrtDeviceConfig_t config, int64_t value) {
  if (config == cnrtDeviceConfigMaxPersistingL2CacheSize && value >= 0) return cnrtSuccess;
  std::atomic<int64_t>* setting = printfSetting(config);
  if (setting == nullptr || value <= 0) return failWith(cnrtErrorArgsInvalid);
  *setting = value;
  return cnrtSuccess;
}

cnrtRet_t cnrtDeviceGetConfig(int64_t* value, cnrtDeviceConfig_t config) {
  if (config == cnrtDeviceConfigMaxPersistingL2CacheSize)
    return give(value, 0, cnrtErrorArgsInvalid);
  const std::atomic<int64_t>* setting = printfSetting(config);
  if (setting == nullptr) return failWith(cnrtErrorArgsInvalid);
  if (*setting == 0) return failWith(cnrtErrorNotSupport);
  return give(value, setting->load(), cnrtErrorArgsInvalid);
}

cnrtRet_t cnrtDeviceResetPersistingL2Cache() { return cnrtSuccess; }

// The vendor's PyTorch backend asserts this range.
cnrtRet_t cnrtDeviceGetQueuePriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 7;
  if (greatest != nullptr) *greatest = 0;
  return cnrtSuccess;
}

cnrtRet_t cnrtQueueSetAttribute(cnrtQueue_t queue, cnrtQueueAttrID_t attribute,
                                const cnrtQueueAttrValue_t* value) {
  return withPolicy(queue, attribute, value, [&](auto& policy) { policy = *value; });
}

cnrtRet_t cnrtQueueGetAttribute(cnrtQueue_t queue, cnrtQueueAttrID_t attribute,
                                cnrtQueueAttrValue_t* value) {
  return withPolicy(queue, attribute, value, [&](const auto& policy) { *value = policy; });
}

cnrtRet_t cnrtQueueCopyAttributes(cnrtQueue_t dst, cnrtQueue_t src) {
  cnrtQueueAttrValue_t value;
  const cnrtRet_t result = cnrtQueueGetAttribute(src, cnrtQueueAttributeAccessPolicyWindow, &value);
  return result == cnrtSuccess
             ? cnrtQueueSetAttribute(dst, cnrtQueueAttributeAccessPolicyWindow, &value)
             : result;
}

// These tell the vendor's profiler when to record. Ours covers the whole run.
cnrtRet_t cnrtProfilerStart() { return cnrtSuccess; }
cnrtRet_t cnrtProfilerStop() { return cnrtSuccess; }
