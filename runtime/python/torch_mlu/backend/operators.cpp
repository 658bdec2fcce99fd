// Built-in operators. Each waits for the current stream, and then PyTorch's CPU fallback runs it on
// CPU tensors that share the device's memory.
#include "backend.h"

#include <ATen/EmptyTensor.h>
#include <ATen/native/CPUFallback.h>
#include <bangcc/bindings.h>
#include <c10/core/CPUAllocator.h>
#include <c10/util/ScopeExit.h>

namespace torch_mlu {
namespace {

using c10::DispatchKey;
using c10::OperatorHandle;
using torch::jit::Stack;

// Whether a CPU tensor that goes to the device is an operator's result, which nothing else holds.
thread_local bool isInBuiltIn = false;

bool isOnDevice(const at::Tensor& tensor) { return tensor.defined() && tensor.is_privateuseone(); }

c10::Storage storageOf(c10::DataPtr data, std::size_t bytes, c10::Allocator* allocator) {
  return {c10::Storage::use_byte_size_t(), bytes, std::move(data), allocator, true};
}

at::Tensor sameView(const at::Tensor& tensor, c10::Storage storage, DispatchKey key) {
  at::Tensor view = at::detail::make_tensor<c10::TensorImpl>(
      std::move(storage), c10::DispatchKeySet(key), tensor.dtype());
  view.unsafeGetTensorImpl()->set_sizes_and_strides(tensor.sizes(), tensor.strides(),
                                                    tensor.storage_offset());
  view._set_conj(tensor.is_conj());
  view._set_neg(tensor.is_neg());
  return view;
}

at::Tensor onHost(const at::Tensor& tensor) {
  if (!isOnDevice(tensor)) return tensor;
  const c10::Storage& storage = tensor.storage();
  return sameView(tensor,
                  storageOf({storage.mutable_data(), c10::Device(c10::kCPU)}, storage.nbytes(),
                            c10::GetCPUAllocator()),
                  DispatchKey::CPU);
}

// A write with gaps counts for the gaps too, since a false report of undefined data would be worse.
void noteAccess(const at::Tensor& tensor, bool isWrite) {
  if (!isOnDevice(tensor) || tensor.numel() == 0 ||
      (!isWrite && !tensor.is_non_overlapping_and_dense()))
    return;
  bangccNoteHostAccess(
      tensor.const_data_ptr(),
      at::detail::computeStorageNbytes(tensor.sizes(), tensor.strides(), tensor.itemsize()),
      isWrite);
}

// What PyTorch asks of every backend.

void checkOptions(std::optional<at::Layout> layout, std::optional<Device> device,
                  std::optional<bool> isPinned) {
  checkDevice(device.value_or(theDevice));
  TORCH_CHECK(layout.value_or(at::kStrided) == at::kStrided && !isPinned.value_or(false),
              "a tensor on mlu must be strided, and cannot be pinned");
}

at::Tensor labelled(at::TensorBase tensor) {
  label(tensor);
  return at::Tensor(std::move(tensor));
}

at::Tensor empty(at::IntArrayRef sizes, std::optional<at::ScalarType> type,
                 std::optional<at::Layout> layout, std::optional<Device> device,
                 std::optional<bool> isPinned, std::optional<at::MemoryFormat> format) {
  checkOptions(layout, device, isPinned);
  return labelled(at::detail::empty_generic(sizes, &deviceAllocator(),
                                            c10::DispatchKeySet(DispatchKey::PrivateUse1),
                                            c10::dtype_or_default(type), format));
}

at::Tensor emptyStrided(at::IntArrayRef sizes, at::IntArrayRef strides,
                        std::optional<at::ScalarType> type, std::optional<at::Layout> layout,
                        std::optional<Device> device, std::optional<bool> isPinned) {
  checkOptions(layout, device, isPinned);
  return labelled(at::detail::empty_strided_generic(sizes, strides, &deviceAllocator(),
                                                    c10::DispatchKeySet(DispatchKey::PrivateUse1),
                                                    c10::dtype_or_default(type)));
}

at::Tensor& makeEmpty(at::Tensor& self) {
  return self.set_(storageOf(deviceAllocator().allocate(0), 0, &deviceAllocator()), 0, {0}, {});
}

at::Tensor& copy(at::Tensor& self, const at::Tensor& source, bool /*isNonBlocking*/) {
  getCurrentMLUStream().synchronize();
  noteAccess(source, false);
  noteAccess(self, true);
  at::Tensor destination = onHost(self);
  at::native::copy_(destination, onHost(source), false);
  checkCall(cnrtSuccess, "");
  return self;
}

// A freed tensor waits for the work of every stream anyway.
void recordStream(at::Tensor& /*self*/, at::Stream /*stream*/) {}

// The fallback's ways to the CPU and back.

std::vector<at::Tensor> toCpu(at::TensorList tensors) {
  getCurrentMLUStream().synchronize();
  std::vector<at::Tensor> views;
  // Operators find overlapping arguments by their storage.
  std::unordered_map<const c10::StorageImpl*, std::size_t> firstWith;
  for (const at::Tensor& tensor : tensors) {
    noteAccess(tensor, false);
    const std::size_t first =
        !isOnDevice(tensor)
            ? views.size()
            : firstWith.try_emplace(tensor.storage().unsafeGetStorageImpl(), views.size())
                  .first->second;
    views.push_back(first == views.size()
                        ? onHost(tensor)
                        : sameView(tensor, views[first].storage(), DispatchKey::CPU));
  }
  return views;
}

at::Tensor copyFromAndResize(const at::Tensor& result, const at::Tensor& self) {
  const c10::Storage& storage = self.storage();
  if (c10::DataPtr data = storage.nbytes() == 0 ? adopt(result.storage()) : c10::DataPtr()) {
    storage.set_data_ptr_noswap(std::move(data));
    storage.set_nbytes(result.storage().nbytes());
  }
  if (result.storage().data() != storage.data()) {
    const Overwriting overwriting;
    return self.resize_(result.sizes()).copy_(result);
  }
  if (result.sizes() != self.sizes() || result.strides() != self.strides()) {
    self.unsafeGetTensorImpl()->set_sizes_and_strides(result.sizes(), result.strides(),
                                                      result.storage_offset());
    label(self);
  }
  noteAccess(self, true);
  return self;
}

// The fallback would take these, but a card does not. Indices and lengths may be on the CPU.
void checkSameDevice(const OperatorHandle& op, const Stack& stack) {
  const auto check = [&](const at::Tensor& tensor) {
    TORCH_CHECK(!tensor.defined() || isOnDevice(tensor) || tensor.dim() == 0 ||
                    (op.schema().name() == "aten::cat" && tensor.numel() == 0) ||
                    op.schema().name().find("ctc_loss") != std::string::npos,
                "Expected all tensors to be on the same device, but ", op.schema().name(),
                " found at least two devices, mlu:0 and ", tensor.device());
  };
  for (const c10::IValue& value : torch::jit::last(stack, op.schema().arguments().size())) {
    if (value.isTensor()) check(value.toTensor());
    if (!value.isTensorList()) continue;
    for (const at::Tensor& tensor : value.toTensorVector()) check(tensor);
  }
}

void moveLast(std::size_t count, Stack& stack, Device device) {
  for (std::size_t index = stack.size() - count; index < stack.size(); ++index) {
    c10::IValue& value = stack[index];
    if (value.isTensor() && value.toTensor().defined() && value.toTensor().device() != device)
      value = value.toTensor().to(device);
    if (!value.isTensorList()) continue;
    std::vector<at::Tensor> tensors = value.toTensorVector();
    for (at::Tensor& tensor : tensors) tensor = tensor.defined() ? tensor.to(device) : tensor;
    value = tensors;
  }
}

// Boxed kernels, each for many operators.

void fallBack(const OperatorHandle& op, Stack* stack) {
  checkSameDevice(op, *stack);
  const bool wasInBuiltIn = std::exchange(isInBuiltIn, op.schema().name().rfind("aten::", 0) == 0);
  const auto restore = c10::make_scope_exit([&] { isInBuiltIn = wasInBuiltIn; });
  at::native::cpu_fallback(op, stack, true);
  // It goes by the first tensor, which may be a scalar on the CPU.
  moveLast(op.schema().returns().size(), *stack, theDevice);
  checkCall(cnrtSuccess, "");
}

// For what touches no element, or leaves that to other operators.
void runAsOnCpu(const OperatorHandle& op, Stack* stack) {
  op.redispatchBoxed(c10::DispatchKeySet(DispatchKey::CPU), stack);
}

void createWritten(const OperatorHandle& op, Stack* stack) {
  const Overwriting overwriting;
  runAsOnCpu(op, stack);
}

void toCopy(const OperatorHandle& op, Stack* stack) {
  const std::size_t count = op.schema().arguments().size();
  const at::Tensor self = torch::jit::peek(*stack, 0, count).toTensor();
  c10::DataPtr data =
      isInBuiltIn && self.is_cpu() && self.has_storage() ? adopt(self.storage()) : c10::DataPtr();
  if (!data) return createWritten(op, stack);
  torch::jit::drop(*stack, count);
  stack->emplace_back(labelled(
      sameView(self, storageOf(std::move(data), self.storage().nbytes(), &deviceAllocator()),
               DispatchKey::PrivateUse1)));
}

void resize(const OperatorHandle& op, Stack* stack) {
  const at::Tensor self = torch::jit::peek(*stack, 0, op.schema().arguments().size()).toTensor();
  const std::size_t kept = self.storage().nbytes();
  if (kept != 0) getCurrentMLUStream().synchronize();
  runAsOnCpu(op, stack);
  if (self.storage().nbytes() == kept) return;
  bangccNoteHostAccess(self.storage().data(), kept, true);
  label(self);
}

// For these PyTorch would call a fused kernel that the CPU lacks. They run above autograd, which
// then records the copies and the CPU's steps.
void runOnCopies(const OperatorHandle& op, Stack* stack) {
  moveLast(op.schema().arguments().size(), *stack, c10::kCPU);
  op.callBoxed(stack);
  moveLast(op.schema().returns().size(), *stack, theDevice);
}

template <c10::KernelFunction::BoxedKernelFunction* Kernel>
void implement(torch::Library& library, std::initializer_list<const char*> names) {
  for (const char* name : names)
    library.impl(name, torch::CppFunction::makeFromBoxedFunction<Kernel>());
}

// PyTorch's operators stay registered until the process ends.
torch::Library& newLibrary(const char* space, DispatchKey key) {
  return *new torch::Library(torch::Library::IMPL, space, key, __FILE__, __LINE__);
}

bool isView(const c10::FunctionSchema& schema) {
  return std::any_of(schema.returns().begin(), schema.returns().end(), [](const auto& result) {
    return result.alias_info() != nullptr && !result.alias_info()->isWrite();
  });
}

}  // namespace

void registerOperators() {
  newLibrary("_", DispatchKey::PrivateUse1)
      .fallback(torch::CppFunction::makeFromBoxedFunction<fallBack>());
  torch::Library& aten = newLibrary("aten", DispatchKey::PrivateUse1);
  aten.impl("empty.memory_format", empty);
  aten.impl("empty_strided", emptyStrided);
  aten.impl("set_", makeEmpty);
  aten.impl("copy_", copy);
  aten.impl("record_stream", recordStream);
  aten.impl("_to_cpu", toCpu);
  aten.impl("_copy_from_and_resize", copyFromAndResize);
  implement<toCopy>(aten, {"_to_copy"});
  implement<resize>(aten, {"resize_"});
  implement<runAsOnCpu>(aten, {"set_.source_Storage", "set_.source_Storage_storage_offset",
                               "set_.source_Tensor", "is_set_to"});
  implement<createWritten>(
      aten, {"clone", "zeros", "zeros_like", "ones", "ones_like", "full", "full_like"});
  implement<fallBack>(aten, {"convolution", "convolution_backward"});
  for (const DispatchKey key : {DispatchKey::AutogradPrivateUse1, DispatchKey::PrivateUse1}) {
    implement<runOnCopies>(newLibrary("aten", key), {"lstm.input", "lstm.data", "lstm_cell",
                                                     "gru.input", "gru.data", "gru_cell"});
  }

  // Many would otherwise get a generic kernel, which fills a new tensor and then writes it again.
  c10::Dispatcher& dispatcher = c10::Dispatcher::singleton();
  for (const c10::OperatorName& name : dispatcher.getAllOpNames()) {
    const std::optional<OperatorHandle> op = dispatcher.findSchema(name);
    if (!op || name.getNamespace() != "aten" || !op->hasKernelForDispatchKey(DispatchKey::CPU) ||
        op->hasKernelForDispatchKey(DispatchKey::PrivateUse1))
      continue;
    const std::string spelled = c10::toString(name);
    isView(op->schema()) ? implement<runAsOnCpu>(aten, {spelled.c_str()})
                         : implement<fallBack>(aten, {spelled.c_str()});
  }
}

}  // namespace torch_mlu
