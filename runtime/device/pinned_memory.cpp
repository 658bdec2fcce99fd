#include "device/pinned_memory.h"

#include <cstdlib>

namespace bangcc {
namespace {

constexpr std::size_t alignment = 64;

}  // namespace

void* PinnedMemory::allocate(std::size_t size) {
  const std::lock_guard lock(mutex_);
  releaseUnused();
  void* block = nullptr;
  if (posix_memalign(&block, alignment, size) != 0) return nullptr;
  allocations_.emplace(static_cast<std::byte*>(block), Allocation{size});
  return block;
}

std::optional<PinnedMemory::Uses> PinnedMemory::free(const void* address,
                                                     std::function<bool()> isUnused) {
  const std::lock_guard lock(mutex_);
  const auto found = allocations_.find(static_cast<const std::byte*>(address));
  if (found == allocations_.end() || found->second.isUnused) return std::nullopt;
  freed_.push_back(found->first);
  found->second.isUnused = std::move(isUnused);
  Uses uses = std::move(found->second.lastUses);
  releaseUnused();
  return uses;
}

std::optional<std::size_t> PinnedMemory::sizeAround(const void* address) {
  const std::lock_guard lock(mutex_);
  const Allocation* allocation = find(address);
  if (allocation == nullptr || allocation->isUnused) return std::nullopt;
  return allocation->size;
}

bool PinnedMemory::noteUse(const void* address, Use use) {
  const std::lock_guard lock(mutex_);
  Allocation* allocation = find(address);
  if (allocation == nullptr) return true;
  if (allocation->isUnused) return false;
  allocation->lastUses.insert_or_assign(use.position.queue, use);
  return true;
}

PinnedMemory::Allocation* PinnedMemory::find(const void* address) {
  const auto after = allocations_.upper_bound(static_cast<const std::byte*>(address));
  if (after == allocations_.begin()) return nullptr;
  auto& [begin, allocation] = *std::prev(after);
  return address < begin + allocation.size ? &allocation : nullptr;
}

// What was freed later waits for at least the same work.
void PinnedMemory::releaseUnused() {
  for (; !freed_.empty() && allocations_.at(freed_.front()).isUnused(); freed_.pop_front()) {
    allocations_.erase(freed_.front());
    std::free(const_cast<std::byte*>(freed_.front()));
  }
}

}  // namespace bangcc
