// The device, its streams and events, and how PyTorch reaches them.
#include "backend.h"

#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <ATen/native/Resize.h>
#include <bangcc/bindings.h>

#include <array>
#include <atomic>

namespace torch_mlu {
namespace {

thread_local cnrtQueue_t currentQueue = nullptr;
// It is never destroyed, because Python ends first.
pybind11::handle deliverer;

// As in PyTorch's other backends, streams are handed out in turn and never destroyed.
const std::array<cnrtQueue_t, 32>& queuePool() {
  static const auto pool = [] {
    std::array<cnrtQueue_t, 32> queues{};
    for (cnrtQueue_t& queue : queues) TORCH_CHECK(cnrtQueueCreate(&queue) == cnrtSuccess);
    return queues;
  }();
  return pool;
}

// Whether the work is over.
bool checkQuery(cnrtRet_t result, const char* call) {
  checkCall(result == cnrtErrorNotReady ? cnrtSuccess : result, call);
  return result == cnrtSuccess;
}

// NOLINTBEGIN(modernize-use-override): not every release of PyTorch has all of these
#pragma clang diagnostic ignored "-Winconsistent-missing-override"
#pragma clang diagnostic ignored "-Wunused-member-function"
struct Guard final : c10::impl::DeviceGuardImplInterface {
  DeviceType type() const { return deviceType; }
  DeviceIndex deviceCount() const noexcept { return 1; }
  Device getDevice() const { return theDevice; }
  void setDevice(Device device) const { checkDevice(device); }
  void uncheckedSetDevice(Device /*device*/) const noexcept {}
  Device exchangeDevice(Device device) const {
    checkDevice(device);
    return theDevice;
  }
  void synchronizeDevice(DeviceIndex /*device*/) const { synchronize(); }

  c10::Stream getStream(Device /*device*/) const noexcept { return getCurrentMLUStream(); }
  c10::Stream getDefaultStream(Device /*device*/) const { return getDefaultMLUStream(); }
  c10::Stream getStreamFromGlobalPool(Device /*device*/, bool /*isHighPriority*/) const {
    return getStreamFromPool();
  }
  c10::Stream getNewStream(Device /*device*/, int /*priority*/) const {
    return getStreamFromPool();
  }
  c10::Stream exchangeStream(c10::Stream stream) const noexcept {
    return getStreamFromExternal(std::exchange(currentQueue, MLUStream(stream).stream()), 0);
  }
  bool queryStream(const c10::Stream& stream) const { return MLUStream(stream).query(); }
  void synchronizeStream(const c10::Stream& stream) const { MLUStream(stream).synchronize(); }

  static MLUEvent* asEvent(void* event) { return static_cast<MLUEvent*>(event); }
  void record(void** event, const c10::Stream& stream, DeviceIndex /*device*/,
              c10::EventFlag /*flag*/) const {
    if (*event == nullptr) *event = std::make_unique<MLUEvent>(CNRT_NOTIFIER_DEFAULT).release();
    asEvent(*event)->place(MLUStream(stream));
  }
  void block(void* event, const c10::Stream& stream) const {
    if (event != nullptr) asEvent(event)->wait(MLUStream(stream));
  }
  bool queryEvent(void* event) const { return event == nullptr || asEvent(event)->query(); }
  void synchronizeEvent(void* event) const {
    if (event != nullptr) asEvent(event)->synchronize();
  }
  double elapsedTime(void* start, void* end, DeviceIndex /*device*/) const {
    return asEvent(start)->elapsed_time(*asEvent(end));
  }
  void destroyEvent(void* event, DeviceIndex /*device*/) const noexcept { delete asEvent(event); }
};

struct Hooks final : at::PrivateUse1HooksInterface {
  bool isBuilt() const { return true; }
  bool isAvailable() const { return true; }
  bool hasPrimaryContext(DeviceIndex /*device*/) const { return true; }
  DeviceIndex deviceCount() const { return 1; }
  DeviceIndex getCurrentDevice() const { return 0; }
  Device getDeviceFromPtr(void* /*data*/) const { return theDevice; }
  at::Generator getNewGenerator(DeviceIndex /*device*/) const {
    TORCH_CHECK_NOT_IMPLEMENTED(false, "mlu uses the CPU's generators; pass a torch.Generator()");
  }
  c10::Allocator* getPinnedMemoryAllocator() const { return &pinnedAllocator(); }
  bool isPinnedPtr(const void* data) const {
    cnrtPointerAttributes_t attributes{};
    return cnrtPointerGetAttributes(&attributes, data) == cnrtSuccess &&
           attributes.type == cnrtMemTypeHost;
  }
  void resizePrivateUse1Bytes(const c10::Storage& storage, std::size_t bytes) const {
    getCurrentMLUStream().synchronize();
    const std::size_t kept = std::min(bytes, storage.nbytes());
    at::native::resize_bytes_cpu(storage.unsafeGetStorageImpl(), bytes);
    bangccNoteHostAccess(storage.data(), kept, true);
  }
};
// NOLINTEND(modernize-use-override)

const bool isRegistered = [] {
  static const c10::impl::DeviceGuardImplRegistrar guard(deviceType, new Guard);
  at::RegisterPrivateUse1HooksInterface(new Hooks);
  return true;
}();

}  // namespace

void deliverReportsTo(pybind11::function deliver) {
  deliverer = deliver.release();
  bangccCollectReports();
}

void checkCall(cnrtRet_t result, const char* call) {
  const char* reports = bangccTakeReports();
  if (reports == nullptr && result == cnrtSuccess) return;
  // The exception tells of the failure, and the program may go on after it.
  cnrtGetLastError();
  for (cnrtQueue_t queue : {currentQueue, cnrtQueue_t()}) bangccRecoverQueue(queue);
  for (cnrtQueue_t queue : queuePool()) bangccRecoverQueue(queue);
  if (reports != nullptr) {
    const pybind11::gil_scoped_acquire lock;
    deliverer(pybind11::bytes(reports));
  }
  TORCH_CHECK(result == cnrtSuccess, call, " has failed: ", cnrtGetErrorStr(result));
}

void checkDevice(Device device) {
  TORCH_CHECK(device.type() == deviceType, "expected an mlu device, but got ", device);
  TORCH_CHECK(device.index() <= 0, "there is no device ", device, "; bangcc has only mlu:0");
}

std::uint32_t getDeviceAttr(cnrtDeviceAttr_t attribute) {
  int value = 0;
  TORCH_CNRT_CHECK(cnrtDeviceGetAttribute(&value, attribute, 0));
  return static_cast<std::uint32_t>(value);
}

// The chip is settled only by the first kernel, so this asks each time.
DeviceProp* getDeviceProperties(std::int64_t device) {
  checkDevice({deviceType, static_cast<DeviceIndex>(device)});
  const auto ask = [](cnrtDeviceAttr_t attribute) {
    return static_cast<int>(getDeviceAttr(attribute));
  };
  cnrtDeviceProp_t described{};
  std::size_t free = 0;
  std::size_t total = 0;
  TORCH_CNRT_CHECK(cnrtGetDeviceProperties(&described, 0));
  TORCH_CNRT_CHECK(cnrtMemGetInfo(&free, &total));
  thread_local DeviceProp properties;
  properties = {described.name,
                ask(cnrtAttrComputeCapabilityMajor),
                ask(cnrtAttrComputeCapabilityMinor),
                static_cast<long>(total),
                ask(cnrtAttrClusterCount),
                ask(cnrtAttrMcorePerCluster),
                ask(cnrtAttrClusterCount) * ask(cnrtAttrMcorePerCluster),
                ask(cnrtAttrISAVersion),
                ask(cnrtAttrNramSizePerMcore)};
  return &properties;
}

void synchronize() { TORCH_CNRT_CHECK(cnrtSyncDevice()); }

bool MLUStream::query() const { return checkQuery(cnrtQueueQuery(stream()), "cnrtQueueQuery"); }

void MLUStream::synchronize() const {
  const cnrtRet_t result = cnrtQueueSync(stream());
  if (result != cnrtSuccess) bangccRecoverQueue(stream());  // it may be the program's own
  checkCall(result, "cnrtQueueSync");
}

MLUStream getStreamFromExternal(cnrtQueue_t queue, DeviceIndex device) {
  checkDevice({deviceType, device});
  const auto id = queue == cnrtQueueLegacy ? 0 : reinterpret_cast<c10::StreamId>(queue);
  return MLUStream(c10::Stream(c10::Stream::UNSAFE, theDevice, id));
}

MLUStream getStreamFromPool(int /*priority*/, DeviceIndex device) {
  static std::atomic<std::size_t> next = 0;
  return getStreamFromExternal(queuePool()[next++ % queuePool().size()], device);
}

MLUStream getCurrentMLUStream(DeviceIndex device) {
  return getStreamFromExternal(currentQueue, device);
}

void setCurrentMLUStream(MLUStream stream) { currentQueue = stream; }

MLUEvent::MLUEvent(unsigned flags) : notifier_(nullptr, cnrtNotifierDestroy) {
  cnrtNotifier_t notifier = nullptr;
  TORCH_CNRT_CHECK(cnrtNotifierCreateWithFlags(&notifier, flags));
  notifier_.reset(notifier);
}

void MLUEvent::place(const MLUStream& stream) const {
  TORCH_CNRT_CHECK(cnrtPlaceNotifier(event(), stream));
}

void MLUEvent::wait(const MLUStream& stream) const {
  TORCH_CNRT_CHECK(cnrtQueueWaitNotifier(event(), stream, 0));
}

bool MLUEvent::query() const { return checkQuery(cnrtQueryNotifier(event()), "cnrtQueryNotifier"); }

void MLUEvent::synchronize() const { TORCH_CNRT_CHECK(cnrtWaitNotifier(event())); }

float MLUEvent::elapsed_time(const MLUEvent& end) const { return hardware_time(end) / 1000; }

float MLUEvent::hardware_time(const MLUEvent& end) const {
  float microseconds = 0;
  checkCall(cnrtNotifierDuration(event(), end.event(), &microseconds),
            "timing two events, which must both be recorded and allow timing,");
  return microseconds;
}

}  // namespace torch_mlu
