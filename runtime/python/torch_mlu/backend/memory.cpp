// Each storage is one allocation of the runtime's, so that the checks know its bounds.
#include "backend.h"

#include <bangcc/bindings.h>
#include <c10/core/CPUAllocator.h>
#include <torch/csrc/Dtype.h>
#include <torch/csrc/DynamicTypes.h>

#include <atomic>

namespace torch_mlu {
namespace {

// Adopted memory has no gaps around it for stray accesses to land in. So it is only for results
// whose copy would take a noticeable time.
constexpr std::size_t minAdopted = std::size_t{256} << 10;

thread_local int overwriting = 0;
std::atomic<std::size_t> allocated = 0;
std::atomic<std::size_t> peak = 0;

void count(std::size_t bytes) {
  const std::size_t now = allocated += bytes;
  for (std::size_t known = peak; known < now && !peak.compare_exchange_weak(known, now);) {
  }
}

// A failure is left for the next wait to raise.
void reclaim() {
  if (!bangccReclaimTensors()) return;
  cnrtQueueSync(getCurMLUStream());
  bangccReclaimTensors();
}

void freeAllocated(void* data) {
  if (data != nullptr) allocated -= bangccFreeTensor(data, nullptr, nullptr);
}

void freeAdopted(void* owner) {
  auto* storage = static_cast<c10::Storage*>(owner);
  allocated -= bangccFreeTensor(storage->mutable_data(),
                                [](void* held) { delete static_cast<c10::Storage*>(held); }, owner);
}

struct DeviceAllocator final : c10::Allocator {
  c10::DataPtr allocate(std::size_t bytes) override {
    if (bytes == 0) return {nullptr, nullptr, freeAllocated, theDevice};
    reclaim();
    void* data = bangccAllocateTensor(bytes, overwriting != 0);
    if (data == nullptr) {
      synchronize();
      bangccReclaimTensors();
      data = bangccAllocateTensor(bytes, overwriting != 0);
    }
    TORCH_CHECK_WITH(OutOfMemoryError, data != nullptr, "MLU out of memory: ", bytes,
                     " bytes do not fit beside the ", allocated.load(), " that tensors hold");
    count(bytes);
    return {data, data, freeAllocated, theDevice};
  }
  c10::DeleterFnPtr raw_deleter() const override { return freeAllocated; }
  void copy_data(void* to, const void* from, std::size_t bytes) const override {
    getCurrentMLUStream().synchronize();
    TORCH_CNRT_CHECK(cnrtMemcpy(to, const_cast<void*>(from), bytes, cnrtMemcpyDevToDev));
  }
};

struct PinnedAllocator final : c10::Allocator {
  c10::DataPtr allocate(std::size_t bytes) override {
    void* data = nullptr;
    if (bytes != 0) TORCH_CNRT_CHECK(cnrtHostMalloc(&data, bytes));
    return {data, data, raw_deleter(), c10::Device(c10::kCPU)};
  }
  c10::DeleterFnPtr raw_deleter() const override {
    return [](void* data) { cnrtFreeHost(data); };
  }
  void copy_data(void* to, const void* from, std::size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
};

const c10::AllocatorRegisterer<deviceType> registration(&deviceAllocator());

}  // namespace

// Tensors outlive static objects.
c10::Allocator& deviceAllocator() {
  static auto* const allocator = new DeviceAllocator;
  return *allocator;
}

c10::Allocator& pinnedAllocator() {
  static auto* const allocator = new PinnedAllocator;
  return *allocator;
}

Overwriting::Overwriting() { ++overwriting; }
Overwriting::~Overwriting() { --overwriting; }

c10::DataPtr adopt(const c10::Storage& host) {
  if (host.nbytes() < minAdopted || !host.unique() ||
      host.data_ptr().get_deleter() != c10::GetCPUAllocator()->raw_deleter())
    return {};
  reclaim();
  auto owner = std::make_unique<c10::Storage>(host);
  if (!bangccAdoptTensor(host.mutable_data(), host.nbytes())) return {};
  count(host.nbytes());
  return {host.mutable_data(), owner.release(), freeAdopted, theDevice};
}

void label(const at::TensorBase& tensor) {
  std::string text = "a tensor (";
  text.append(torch::getTHPDtype(tensor.scalar_type())->name).append(", shape [");
  for (const std::int64_t size : tensor.sizes())
    text.append(text.back() == '[' ? "" : ", ").append(std::to_string(size));
  bangccLabelTensor(tensor.storage().data(), text.append("])").c_str());
}

std::size_t allocatedBytes() { return allocated; }
std::size_t peakBytes() { return peak; }
void resetPeak() { peak = allocated.load(); }

}  // namespace torch_mlu
