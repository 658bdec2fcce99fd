// The PrivateUse1 backend. Device memory is the host's, so PyTorch's CPU operators work on it where
// it lies.
//
// Each source includes this first.
#pragma once

#include <torch/extension.h>
#include <torch_mlu/tensor.h>

namespace torch_mlu {

constexpr c10::DeviceType deviceType = c10::DeviceType::PrivateUse1;
inline const c10::Device theDevice(deviceType, 0);

// device.cpp

void checkDevice(c10::Device device);
// The Python function that raises reports.
void deliverReportsTo(pybind11::function deliver);

// memory.cpp

c10::Allocator& deviceAllocator();
c10::Allocator& pinnedAllocator();

// While it lives, this thread's new tensors are about to be written in full, and need no filling.
class Overwriting {
 public:
  Overwriting();
  Overwriting(const Overwriting&) = delete;
  Overwriting& operator=(const Overwriting&) = delete;
  ~Overwriting();
};

// The host's storage as device memory, without a copy. Null if it is small, shared or not its own.
c10::DataPtr adopt(const c10::Storage& host);
// Names the tensor's allocation in reports.
void label(const at::TensorBase& tensor);

std::size_t allocatedBytes();
std::size_t peakBytes();
void resetPeak();

// operators.cpp

void registerOperators();

}  // namespace torch_mlu
