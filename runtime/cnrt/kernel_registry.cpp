#include "cnrt/kernel_registry.h"

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <unordered_map>

#include "report/report.h"
#include "support/immortal.h"
#include "support/process_state.h"

namespace bangcc {
namespace {

struct Registration {
  const KernelAddress* owner;
  const Kernel* kernel;
  const void* sameAs;
};

// Several libraries can register one address, when the loader merges their copies of a kernel.
struct Registry {
  ForkSafe<> mutex;
  std::unordered_multimap<const void*, Registration> kernels;
  std::size_t kernelCount = 0;
  std::atomic<int> arch = defaultArch;

  void add(const void* address, const Registration& registration) {
    const std::lock_guard lock(mutex);
    if (registration.kernel != nullptr && kernelCount++ == 0) {
      arch = registration.kernel->source.module->arch;
    }
    kernels.emplace(address, registration);
    hasNewUnloader = true;
  }
};

}  // namespace

KernelAddress::KernelAddress(const void* address, const Kernel& kernel) : address_(address) {
  // The numbers of operations change between versions, so it would compute something else.
  if (kernel.source.module->interface != BANGCC_INTERFACE_HASH) {
    emit({Check::BadLaunch, kernel.source.site,
          std::string(kernel.source.name) +
              " was built by another version of bangcc than this libcnrt; rebuild it"});
    std::_Exit(EXIT_FAILURE);
  }
  if (kernel.source.module->isSanitized) isSanitizing = true;
  if (!kernel.source.module->recovers) hostRecovers = false;
  immortal<Registry>().add(address, {this, &kernel, nullptr});
}

KernelAddress::KernelAddress(const void* address, const void* sameAs) : address_(address) {
  immortal<Registry>().add(address, {this, nullptr, sameAs});
}

KernelAddress::~KernelAddress() {
  if (!prepareToUnload()) return;
  auto& registry = immortal<Registry>();
  const std::lock_guard lock(registry.mutex);
  auto entry = registry.kernels.equal_range(address_).first;
  while (entry->second.owner != this) ++entry;
  if (entry->second.kernel != nullptr) --registry.kernelCount;
  registry.kernels.erase(entry);
}

const Kernel* findKernel(const void* address) {
  auto& registry = immortal<Registry>();
  const std::lock_guard lock(registry.mutex);
  auto entry = registry.kernels.find(address);
  if (entry != registry.kernels.end() && entry->second.kernel == nullptr) {
    entry = registry.kernels.find(entry->second.sameAs);
  }
  return entry == registry.kernels.end() ? nullptr : entry->second.kernel;
}

const Chip& deviceChip() { return *findChip(immortal<Registry>().arch); }

void setDefaultChip(const Chip& chip) {
  auto& registry = immortal<Registry>();
  const std::lock_guard lock(registry.mutex);
  if (registry.kernelCount == 0) registry.arch = chip.arch;
}

}  // namespace bangcc
