// The device, and the memory of tensors, for torch_mlu.
#include <strings.h>

#include <algorithm>
#include <deque>
#include <functional>

#include "bangcc/bindings.h"
#include "device/gdram.h"
#include "device/immortal.h"
#include "device/kernel_registry.h"
#include "device/unloading.h"
#include "sanitizer/host_transfer.h"
#include "scheduler/scheduler.h"

using namespace bangcc;

namespace {

// A host that runs ahead of the device is held back at this much, or at 4,096 small tensors.
constexpr std::size_t mostWaitingBytes = std::size_t{256} << 20;
constexpr std::size_t leastCountedBytes = mostWaitingBytes / 4096;

struct Free {
  void* data;
  void (*release)(void*);
  void* owner;
  std::size_t countedBytes = 0;
  std::function<bool()> isDue = nullptr;

  void carryOut() const {
    immortal<Gdram>().freeTensor(data);
    if (release != nullptr) release(owner);
  }
};

struct WaitingFrees {
  ForkSafe<> mutex;
  std::deque<Free> frees;
  std::size_t bytes = 0;
};

}  // namespace

bool bangccSetDefaultChip(const char* name) {
  const Chip* chip = std::ranges::find_if(chips, [&](const Chip& each) {
    return std::ranges::any_of(std::array{each.product, each.archName, each.generation.computeName},
                               [&](const char* own) { return strcasecmp(own, name) == 0; });
  });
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

void bangccFreeTensor(void* data, void (*release)(void*), void* owner) {
  if (isWorkLeftRunning) return;
  Free request = {data, release, owner};
  auto& scheduler = immortal<Scheduler>();
  if (scheduler.busyQueues() == 0) return request.carryOut();

  const std::optional<Region> region = immortal<Gdram>().find(data);
  request.countedBytes = std::max(leastCountedBytes, region ? region->size : 0);
  request.isDue = scheduler.watchAll();
  auto& waiting = immortal<WaitingFrees>();
  const std::lock_guard lock(waiting.mutex);
  waiting.bytes += request.countedBytes;
  waiting.frees.push_back(std::move(request));
}

bool bangccReclaimTensors() {
  auto& waiting = immortal<WaitingFrees>();
  const std::lock_guard lock(waiting.mutex);
  for (; !waiting.frees.empty() && waiting.frees.front().isDue(); waiting.frees.pop_front()) {
    waiting.frees.front().carryOut();
    waiting.bytes -= waiting.frees.front().countedBytes;
  }
  return waiting.bytes > mostWaitingBytes;
}

void bangccNoteHostAccess(const void* data, size_t bytes, bool isWrite) {
  if (!isSanitizing || bytes == 0) return;
  watchTransfer({"a PyTorch operator", {}, 0}, issueOnHost(),
                isWrite ? Access::Write : Access::Read, data, bytes);
}
