// The allocations of cnrtHostMalloc.
#pragma once

#include <map>
#include <optional>

#include <cstdlib>
#include "support/attachments.h"
#include "support/deferred_frees.h"
#include "support/fork_safe.h"

namespace bangcc {

// As on the card, freeing does not wait for queued copies. The bytes stay until those are over.
class PinnedMemory {
 public:
  struct Allocation {
    std::size_t size;
    bool isFreed = false;
    std::shared_ptr<Attachments> attachments = std::make_shared<Attachments>();
  };

  // Null if the host has no room.
  void* allocate(std::size_t size) {
    const std::lock_guard lock(mutex_);
    frees_.carryOutDue();
    void* block = nullptr;
    if (posix_memalign(&block, 64, size) != 0) return nullptr;
    allocations_.emplace(static_cast<std::byte*>(block), Allocation{size});
    return block;
  }
  // Nothing unless a live allocation begins at the address. The bytes go back to the host at a
  // later call, when isUnused is true.
  std::optional<Allocation> free(const void* address, std::function<bool()> isUnused) {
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
  std::optional<Allocation> find(const void* address) {
    const std::lock_guard lock(mutex_);
    const auto after = allocations_.upper_bound(static_cast<const std::byte*>(address));
    if (after == allocations_.begin()) return std::nullopt;
    const auto& [begin, allocation] = *std::prev(after);
    return address < begin + allocation.size ? std::optional(allocation) : std::nullopt;
  }

 private:
  ForkSafe<> mutex_;
  std::map<const std::byte*, Allocation> allocations_;
  DeferredFrees frees_;
};

}  // namespace bangcc
