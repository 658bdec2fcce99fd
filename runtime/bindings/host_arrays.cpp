// A launch on host arrays, for bangcc.load.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "bangcc/bindings.h"
#include "bindings/reports.h"
#include "cnrt/kernel_registry.h"
#include "cnrt/launch.h"
#include "cnrt/status.h"
#include "memory/gdram.h"
#include "support/immortal.h"

using namespace bangcc;

namespace {

struct Array {
  Bytes host;
  void* argument;
  const char* label;
  bool isCopiedBack;
  std::byte* device = nullptr;
};

class DeviceCopies : boost::noncopyable {
 public:
  ~DeviceCopies() {
    for (const void* allocation : allocations_) immortal<Gdram>().freeTensor(allocation);
  }

  // Arrays that overlap on the host share an allocation, so that a kernel can work in place.
  bool copyIn(std::span<Array> arrays) {
    std::ranges::sort(arrays, {}, [](const Array& array) { return array.host.begin; });
    while (!arrays.empty()) {
      Bytes whole = arrays.front().host;
      std::size_t count = 1;
      for (; count < arrays.size() && arrays[count].host.begin < whole.end; ++count)
        whole.end = std::max(whole.end, arrays[count].host.end);
      if (!copyIn(whole, arrays.first(count))) return false;
      arrays = arrays.subspan(count);
    }
    return true;
  }

 private:
  bool copyIn(Bytes whole, std::span<Array> parts) {
    auto* copy = static_cast<std::byte*>(bangccAllocateTensor(whole.size(), true));
    if (copy == nullptr) {
      emit({Check::Capacity, {}, fmt::format("GDRAM has no room for {}", parts.front().label)});
      return false;
    }
    allocations_.push_back(copy);
    std::copy(whole.begin, whole.end, copy);
    std::string label;
    for (Array& part : parts) {
      part.device = copy + (part.host.begin - whole.begin);
      std::memcpy(part.argument, static_cast<const void*>(&part.device), sizeof part.device);
      label.append(label.empty() ? "" : " with ").append(part.label);
    }
    immortal<Gdram>().setLabel(copy, std::move(label));
    return true;
  }

  std::vector<const void*> allocations_;
};

void run(const BangccHostLaunch& launch, const BangccArray* described, const char* packed,
         const char* labels) {
  LaunchRequest request{{}, launch.dim, launch.type, cnrtQueuePerThread, cnrtErrorArgsInvalid};
  const Kernel* kernel = request.resolve(launch.kernel);
  if (kernel == nullptr) return;
  request.site = kernel->source.site;

  std::vector<std::size_t> offsets;
  std::size_t size = 0;
  for (const Parameter& parameter : std::span(kernel->parameters, kernel->parameterCount))
    size = offsets.emplace_back(roundUp(size, parameter.alignment)) + parameter.size;
  std::string values(packed, size);
  std::vector<void*> arguments;
  arguments.reserve(offsets.size());
  for (const std::size_t offset : offsets) arguments.push_back(values.data() + offset);

  std::vector<Array> arrays;
  for (const BangccArray& each : std::span(described, launch.arrayCount)) {
    std::byte* host = nullptr;
    std::memcpy(static_cast<void*>(&host), arguments[each.parameter], sizeof host);
    arrays.push_back(
        {{host, host + each.bytes}, arguments[each.parameter], labels, each.isCopiedBack != 0});
    labels += std::strlen(labels) + 1;
  }

  DeviceCopies copies;
  if (!copies.copyIn(arrays) || request.submit(*kernel, arguments.data()) != cnrtSuccess) return;
  if (cnrtQueueSync(request.queue) != cnrtSuccess) return bangccRecoverQueue(request.queue);
  for (const Array& array : arrays) {
    if (array.isCopiedBack) std::copy_n(array.device, array.host.size(), array.host.begin);
  }
}

}  // namespace

const char* bangccRunOnHostArrays(const BangccHostLaunch* launch, const BangccArray* arrays,
                                  const char* arguments, const char* labels) {
  ReportList reports;
  const ReportScope scope(&reports);
  orNoMemory([&] {
    run(*launch, arrays, arguments, labels);
    return cnrtSuccess;
  });
  return asJson(reports);
}
