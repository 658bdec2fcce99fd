#pragma once

#include <array>
#include <utility>
#include <vector>

#include "memory/carvings.h"
#include "memory/gdram.h"
#include "memory/on_chip_memory.h"
#include "memory/sram.h"
#include "support/immortal.h"

namespace bangcc {

// All memory as one task sees it: its own, its cluster's and the device's. What it has learnt about
// the shared ones is remembered, so that the usual look-up takes no lock.
class CoreMemory {
 public:
  static constexpr std::size_t maxOperands = 10;

  explicit CoreMemory(OnChipMemory::User user) : own_(user) {}

  void beginTask(const Module& module, Sram& sram);
  void endTask();
  // So that an idle core does not keep the attachments of freed memory alive.
  void forgetShared();

  // For a variable that the task has not named before. Null if it does not fit.
  const Region* place(const Variable& variable);
  // Null if the address is not the device's. It stays valid while a command's other operands are
  // found.
  const Region* find(const void* address) {
    if (own_.covers(address)) return own_.find(address);
    if (gdram_.version() == gdramVersion_) {
      for (const Region* region : shared_) {
        if (region->accountsFor(address)) return region;
      }
    }
    return learnShared(address);
  }
  const Region* findOwn(const void* address) const { return own_.find(address); }
  bool isOwn(const void* address) const { return own_.covers(address); }
  bool isInSram(const void* address) const { return sram_->covers(address); }
  // Those that the task has named, with their addresses.
  const auto& variables() const { return addresses_; }

  // Working space, until scratchUsed is set back to what it was.
  std::byte* scratch(std::size_t size) {
    const std::size_t slot = scratchUsed++;
    if (slot >= scratch_.size() || scratch_[slot].size() < size) growScratch(slot, size);
    return scratch_[slot].data();
  }
  std::size_t scratchUsed = 0;

  Carvings carvings;

 private:
  static constexpr std::size_t maxRemembered = 32;

  void growScratch(std::size_t slot, std::size_t size);
  const Region* remember(Region region);
  const Region* learnShared(const void* address);

  const Module* module_ = nullptr;
  Sram* sram_ = nullptr;
  OnChipMemory own_;
  std::vector<std::pair<const Variable*, std::byte*>> addresses_;
  const Gdram& gdram_ = immortal<Gdram>();
  std::vector<const Region*> shared_;
  // Those point into this ring, which is long enough that one command cannot go round it.
  std::array<Region, maxRemembered + (2 * maxOperands)> learnt_;
  std::size_t learntCount_ = 0;
  std::uint64_t gdramVersion_ = 0;
  std::vector<std::vector<std::byte>> scratch_;
};

}  // namespace bangcc
