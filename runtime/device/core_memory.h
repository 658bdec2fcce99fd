#pragma once

#include <utility>
#include <vector>

#include "device/gdram.h"
#include "device/immortal.h"
#include "device/on_chip_memory.h"
#include "device/sram.h"

namespace bangcc {

// All memory as one task sees it: its own, its cluster's and the device's. What it has learnt about
// the shared ones is remembered, so that the usual look-up takes no lock.
class CoreMemory {
 public:
  explicit CoreMemory(OnChipMemory::User user) : own_(user) {}

  void beginTask(const Module& module, Sram& sram);
  void endTask();
  // So that an idle core does not keep the history of freed memory alive.
  void forgetShared() { shared_.clear(); }

  // Null if the variable does not fit.
  std::byte* addressOf(const Variable& variable);
  // Null if the address is not the device's. Valid until the next call.
  const Region* find(const void* address) {
    if (own_.covers(address)) return own_.find(address);
    if (gdram_.version() == gdramVersion_) {
      for (const Region& region : shared_) {
        if (region.accountsFor(address)) return &region;
      }
    }
    return learnShared(address);
  }
  bool isSurelyNram(Bytes bytes) const { return own_.isSurelyNram(bytes.begin, bytes.size()); }
  bool isOwn(const void* address) const { return own_.covers(address); }
  // Those that the task has named, with their addresses.
  const auto& variables() const { return addresses_; }
  UndefinedBytes& undefined() { return own_.undefined(); }

  // Working space, until scratchUsed is set back to what it was.
  std::byte* scratch(std::size_t size) {
    const std::size_t slot = scratchUsed++;
    if (slot >= scratch_.size() || scratch_[slot].size() < size) growScratch(slot, size);
    return scratch_[slot].data();
  }
  std::size_t scratchUsed = 0;

 private:
  void growScratch(std::size_t slot, std::size_t size);
  const Region* learnShared(const void* address);

  const Module* module_ = nullptr;
  Sram* sram_ = nullptr;
  OnChipMemory own_;
  std::vector<std::pair<const Variable*, std::byte*>> addresses_;
  const Gdram& gdram_ = immortal<Gdram>();
  std::vector<Region> shared_;
  std::uint64_t gdramVersion_ = 0;
  std::vector<std::vector<std::byte>> scratch_;
};

}  // namespace bangcc
