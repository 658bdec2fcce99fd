#include "memory/pinned_memory.h"

#include <cstdlib>

namespace bangcc {
namespace {

constexpr std::size_t pinnedAlignment = 64;

}  // namespace

void* PinnedMemory::allocate(std::size_t size) {
  const std::lock_guard lock(mutex_);
  frees_.carryOutDue();
  void* block = nullptr;
  if (posix_memalign(&block, pinnedAlignment, size) != 0) return nullptr;
  allocations_.emplace(static_cast<std::byte*>(block), Allocation{size});
  return block;
}

std::optional<PinnedMemory::Allocation> PinnedMemory::free(const void* address,
                                                           std::function<bool()> isUnused) {
  const std::lock_guard lock(mutex_);
  const auto found = allocations_.find(static_cast<const std::byte*>(address));
  if (found == allocations_.end() || found->second.isFreed) return std::nullopt;
  frees_.add(std::move(isUnused), [this, found] {
    std::free(const_cast<std::byte*>(found->first));
    allocations_.erase(found);
  });
  found->second.isFreed = true;
  Allocation freed = found->second;
  frees_.carryOutDue();
  return freed;
}

std::optional<PinnedMemory::Allocation> PinnedMemory::find(const void* address) {
  const std::lock_guard lock(mutex_);
  const auto after = allocations_.upper_bound(static_cast<const std::byte*>(address));
  if (after == allocations_.begin()) return std::nullopt;
  const auto& [begin, allocation] = *std::prev(after);
  return address < begin + allocation.size ? std::optional(allocation) : std::nullopt;
}

}  // namespace bangcc
