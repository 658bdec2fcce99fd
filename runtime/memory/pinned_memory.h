// The allocations of cnrtHostMalloc.
#pragma once

#include <map>
#include <optional>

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
  void* allocate(std::size_t size);
  // Nothing unless a live allocation begins at the address. The bytes go back to the host at a
  // later call, when isUnused is true.
  std::optional<Allocation> free(const void* address, std::function<bool()> isUnused);
  std::optional<Allocation> find(const void* address);

 private:
  ForkSafe<> mutex_;
  std::map<const std::byte*, Allocation> allocations_;
  DeferredFrees frees_;
};

}  // namespace bangcc
