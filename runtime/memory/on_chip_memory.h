// The variables of one core, or the SRAM variables of one cluster.
#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <vector>

#include "bangcc/kernel.h"
#include "bangcc/on_chip.h"
#include "memory/region.h"
#include "support/mapping.h"

namespace bangcc {

// A variable gets its place when it is first named, with a gap after it. The translator has already
// checked capacity. Each WRAM variable gets a whole WRAM's worth of addresses, because programs
// step from lane to lane by the chip's lane size.
class OnChipMemory {
 public:
  // Who computes the addresses decides how many are mapped at first. More are mapped on demand.
  enum class User : std::uint8_t { ComputeCore, MemoryCore };

  explicit OnChipMemory(User user);

  // Forgets the variables. Their bytes stay, as on the card.
  void clear();

  // Null if the variable does not fit. Valid until the next call.
  const Region* place(const Variable& variable, const Module& module);
  const Region* find(const void* address) const {
    for (const Bytes& extent : extents_) {
      if (extent.begin <= address && address < extent.end)
        return &placed_[&extent - extents_.data()];
    }
    return nullptr;
  }
  bool covers(const void* address) const {
    return first_.mapping.contains(address) ||
           std::ranges::any_of(further_,
                               [&](const Arena& each) { return each.mapping.contains(address); });
  }

 private:
  struct Arena {
    explicit Arena(std::size_t size);

    Mapping mapping;
    std::size_t room;  // a guard follows it
    std::size_t used = 0;
    std::size_t everUsed = 0;
  };

  Arena& arenaFor(std::size_t size);

  Arena first_;
  std::list<Arena> further_;
  std::vector<Region> placed_;
  std::vector<Bytes> extents_;  // of those, with their gaps
};

}  // namespace bangcc
