// The allocations of cnrtHostMalloc.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "device/fork_safe.h"
#include "device/region.h"
#include "sanitizer/order.h"
#include "sanitizer/origin.h"

namespace bangcc {

// As on the card, freeing does not wait for queued copies. The bytes stay until those are over.
class PinnedMemory {
 public:
  // A queued copy, for the sanitizer.
  struct Use {
    Position position;
    OriginId origin;
  };
  using Uses = std::map<std::uint32_t, Use>;  // the last of each queue
  struct Allocation {
    std::size_t size;
    std::function<bool()> isUnused = nullptr;  // once freed
    Uses lastUses = {};
  };

  // Null if the host has no room.
  void* allocate(std::size_t size);
  // Returns its last uses, or nothing unless a live allocation begins at the address. The bytes go
  // back to the host at a later call, when isUnused is true.
  std::optional<Uses> free(const void* address, std::function<bool()> isUnused);
  // The size of the live allocation around the address.
  std::optional<std::size_t> sizeAround(const void* address);
  // False if the address is in an allocation that was freed.
  bool noteUse(const void* address, Use use);

 private:
  Allocation* find(const void* address);
  void releaseUnused();

  ForkSafe<> mutex_;
  std::map<const std::byte*, Allocation> allocations_;
  std::deque<const std::byte*> freed_;  // in order
};

}  // namespace bangcc
