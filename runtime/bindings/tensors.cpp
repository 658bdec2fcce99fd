// The device, and the memory of tensors, for torch_mlu.
#include <algorithm>
#include <functional>

#include "bangcc/bindings.h"
#include "cnrt/kernel_registry.h"
#include "exec/scheduler.h"
#include "memory/gdram.h"
#include "observers/races/host_access.h"
#include "support/deferred_frees.h"
#include "support/immortal.h"
#include "support/process_state.h"

using namespace bangcc;

namespace {

// A host that runs ahead of the device is held back at this much, or at 4,096 small tensors.
constexpr std::size_t maxWaitingBytes = std::size_t{256} << 20;
constexpr std::size_t minCountedBytes = maxWaitingBytes / 4096;

struct WaitingFrees {
  ForkSafe<> mutex;
  DeferredFrees frees;
  std::size_t bytes = 0;
};

}  // namespace

bool bangccSetDefaultChip(const char* name) {
  const Chip* chip =
      std::ranges::find_if(chips, [&](const Chip& each) { return each.isNamed(name); });
  if (chip != std::end(chips)) setDefaultChip(*chip);
  return chip != std::end(chips);
}

void* bangccAllocateTensor(size_t bytes, bool isOverwritten) {
  return immortal<Gdram>().allocateTensor(bytes, gdramCapacity(), isOverwritten);
}

bool bangccAdoptTensor(void* data, size_t bytes) {
  return immortal<Gdram>().adoptTensor(data, bytes, gdramCapacity());
}

void bangccLabelTensor(const void* data, const char* label) {
  immortal<Gdram>().setLabel(data, label);
}

size_t bangccFreeTensor(void* data, void (*release)(void*), void* owner) {
  if (isWorkLeftRunning) return 0;
  const auto free = [=] {
    const std::size_t size = immortal<Gdram>().freeTensor(data);
    if (release != nullptr) release(owner);
    return size;
  };
  auto& scheduler = immortal<Scheduler>();
  if (scheduler.busyQueues() == 0) return free();

  const std::size_t size = immortal<Gdram>().find(data).value_or(Region{}).size;
  const std::size_t counted = std::max(minCountedBytes, size);
  std::function<bool()> isDue = scheduler.watchAll();
  auto& waiting = immortal<WaitingFrees>();
  const std::lock_guard lock(waiting.mutex);
  waiting.bytes += counted;
  waiting.frees.add(std::move(isDue), [=, &waiting] {
    free();
    waiting.bytes -= counted;
  });
  return size;
}

bool bangccReclaimTensors() {
  auto& waiting = immortal<WaitingFrees>();
  const std::lock_guard lock(waiting.mutex);
  waiting.frees.carryOutDue();
  return waiting.bytes > maxWaitingBytes;
}

void bangccNoteHostAccess(const void* data, size_t bytes, bool isWrite) {
  if (!isSanitizing || bytes == 0) return;
  checkHostAccess({"a PyTorch operator", {}, false}, issueOnHost(),
                  isWrite ? Access::Write : Access::Read, data, bytes);
}
