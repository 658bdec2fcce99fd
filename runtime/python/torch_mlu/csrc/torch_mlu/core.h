// The device, streams, events and guards, under the vendor's names. Its headers in framework/core
// lead here.
#pragma once

#include <c10/core/DeviceGuard.h>
#include <c10/core/StreamGuard.h>
#include <cn_api.h>
#include <cnrt.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#define TORCH_MLU_API __attribute__((visibility("default")))
#define TORCH_CNRT_CHECK(call) ::torch_mlu::checkCall(call, #call)
#define TORCH_BANGC_CHECK(call) TORCH_CNRT_CHECK(call)
#define TORCH_BANGC_KERNEL_LAUNCH_CHECK() TORCH_CNRT_CHECK(cnrtGetLastError())

// NOLINTBEGIN(readability-identifier-naming, misc-unused-using-decls): these are the vendor's
using c10::Device;
using c10::DeviceIndex;
using c10::DeviceType;

namespace torch_mlu {

// Throws bangcc.KernelError if there is a report, and otherwise c10::Error if the call has failed.
TORCH_MLU_API void checkCall(cnrtRet_t result, const char* call);

struct DeviceProp {
  std::string name;
  int major;
  int minor;
  long total_memory;
  int cluster_count;
  int core_num_per_cluster;
  int multi_processor_count;
  int isa_version;
  int nram_size;
};

inline DeviceIndex device_count() { return 1; }
inline DeviceIndex current_device() { return 0; }
TORCH_MLU_API std::uint32_t getDeviceAttr(cnrtDeviceAttr_t attribute);
TORCH_MLU_API DeviceProp* getDeviceProperties(std::int64_t device);
TORCH_MLU_API void synchronize();

// Its id is its queue, or 0 for the default queue.
class TORCH_MLU_API MLUStream {
 public:
  explicit MLUStream(c10::Stream stream) : stream_(stream) {
    TORCH_CHECK(stream.device_type() == DeviceType::PrivateUse1, stream, " is not an MLU's");
  }

  operator cnrtQueue_t() const { return stream(); }
  operator c10::Stream() const { return stream_; }
  bool operator==(const MLUStream& other) const { return stream_ == other.stream_; }
  bool operator!=(const MLUStream& other) const { return stream_ != other.stream_; }

  cnrtQueue_t stream() const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return id() == 0 ? cnrtQueueLegacy : reinterpret_cast<cnrtQueue_t>(id());
  }
  cnrtQueue_t queue() const { return stream(); }
  c10::Stream unwrap() const { return stream_; }
  c10::StreamId id() const { return stream_.id(); }
  Device device() const { return stream_.device(); }
  DeviceIndex device_index() const { return stream_.device_index(); }
  DeviceType device_type() const { return stream_.device_type(); }
  bool query() const;
  void synchronize() const;

 private:
  c10::Stream stream_;
};

TORCH_MLU_API MLUStream getStreamFromExternal(cnrtQueue_t queue, DeviceIndex device);
TORCH_MLU_API MLUStream getStreamFromPool(int priority = 0, DeviceIndex device = -1);
TORCH_MLU_API MLUStream getCurrentMLUStream(DeviceIndex device = -1);
TORCH_MLU_API void setCurrentMLUStream(MLUStream stream);
inline MLUStream getDefaultMLUStream(DeviceIndex device = -1) {
  return getStreamFromExternal(nullptr, device);
}
inline cnrtQueue_t getCurMLUStream(DeviceIndex device = -1) { return getCurrentMLUStream(device); }

// The older names.
using Queue = MLUStream;
inline Queue getCurrentQueue(DeviceIndex device = -1) { return getCurrentMLUStream(device); }
inline Queue getDefaultQueue(DeviceIndex device = -1) { return getDefaultMLUStream(device); }
inline cnrtQueue_t getCurQueue(DeviceIndex device = -1) { return getCurMLUStream(device); }

class TORCH_MLU_API MLUEvent {
 public:
  MLUEvent(unsigned flags = CNRT_NOTIFIER_DISABLE_TIMING_ALL);

  cnrtNotifier_t event() const { return notifier_.get(); }
  void place(const MLUStream& stream = getCurrentMLUStream()) const;
  void wait(const MLUStream& stream) const;
  bool query() const;
  void synchronize() const;
  float elapsed_time(const MLUEvent& end) const;   // in milliseconds
  float hardware_time(const MLUEvent& end) const;  // in microseconds

 private:
  std::unique_ptr<std::remove_pointer_t<cnrtNotifier_t>, cnrtRet_t (*)(cnrtNotifier_t)> notifier_;
};

namespace mlu {

struct MLUGuard : c10::DeviceGuard {
  explicit MLUGuard(Device device) : DeviceGuard(device) {
    TORCH_CHECK(device.is_privateuseone(), "expected an mlu device, but got ", device);
  }
  explicit MLUGuard(DeviceIndex index) : MLUGuard(Device(DeviceType::PrivateUse1, index)) {}

  void set_device(Device device) { reset_device(device); }
};

struct OptionalMLUGuard : c10::OptionalDeviceGuard {
  explicit OptionalMLUGuard(std::optional<Device> device = std::nullopt) {
    if (device) set_device(*device);
  }
  explicit OptionalMLUGuard(DeviceIndex index) { set_index(index); }

  void set_device(Device device) { reset_device(MLUGuard(device).current_device()); }
  void set_index(DeviceIndex index) { set_device(Device(DeviceType::PrivateUse1, index)); }
};

using MLUStreamGuard = c10::StreamGuard;
using OptionalMLUStreamGuard = c10::OptionalStreamGuard;

}  // namespace mlu
}  // namespace torch_mlu
// NOLINTEND(readability-identifier-naming, misc-unused-using-decls)
