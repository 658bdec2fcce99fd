// Device memory: allocations, and file-scope device variables.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <optional>
#include <shared_mutex>
#include <vector>

#include "memory/region.h"
#include "support/fork_safe.h"

namespace bangcc {

class Gdram {
 public:
  // Null if more than capacity would be in use, or the host has no room.
  void* allocate(std::size_t size, std::size_t capacity, Site site);
  // False unless a live allocation begins at the address.
  bool free(const void* address, Site site);
  // Frees every allocation but the tensors.
  void reset();

  // Tensors come and go all the time, so like PyTorch's allocator these use large blocks again.
  void* allocateTensor(std::size_t size, std::size_t capacity, bool isOverwritten);
  // The memory stays the caller's, and has no gaps around it. False if there is no room.
  bool adoptTensor(void* begin, std::size_t size, std::size_t capacity);
  // Returns its size.
  std::size_t freeTensor(const void* address);
  void setLabel(const void* address, std::string label);

  void add(Region region);
  void remove(const void* variable);

  // Also finds recently freed allocations.
  std::optional<Region> find(const void* address) const;
  // What cnrtMalloc has returned and the program still has, the oldest first.
  std::vector<Region> unfreed() const;
  std::size_t bytesInUse() const { return bytesInUse_; }
  // The serial of the latest region.
  std::uint64_t regionCount() const { return regionCount_; }
  // Changes whenever an earlier answer of find may have gone stale.
  std::uint64_t version() const { return version_.load(std::memory_order_acquire); }

 private:
  bool reserve(std::size_t size, std::size_t capacity);
  std::optional<Region> newBlock(std::size_t size, bool isProtected);
  std::optional<Region> takeCached(std::size_t size);
  void* open(std::optional<Region> block, std::size_t size, bool isOverwritten);
  Region* liveAt(const void* address);
  void markFreed(Region& region);
  void quarantine(const Region& region);
  void shrinkCache(std::size_t bytes);
  void shortenQuarantine(std::size_t length);

  mutable ForkSafe<std::shared_mutex> mutex_;
  std::map<const std::byte*, Region> regions_;  // by the start of the gap before each
  std::deque<const std::byte*> quarantine_;
  std::deque<const Region*> cache_;  // freed tensors that still have their pages, the oldest first
  std::size_t cachedBytes_ = 0;
  std::atomic<std::size_t> bytesInUse_ = 0;
  std::atomic<std::uint64_t> regionCount_ = 0;
  std::atomic<std::uint64_t> version_ = 0;
};

}  // namespace bangcc
