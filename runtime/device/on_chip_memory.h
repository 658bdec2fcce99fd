// The variables of one core, or the SRAM variables of one cluster.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <list>
#include <vector>

#include "bangcc/kernel.h"
#include "bangcc/on_chip.h"
#include "device/mapping.h"
#include "device/region.h"
#include "sanitizer/undefined_bytes.h"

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
  const Region* find(const void* address) const;
  // Needs no search, but may also be false for bytes that are within one NRAM variable.
  bool isSurelyNram(const std::byte* begin, std::size_t size) const {
    const auto address = reinterpret_cast<std::uintptr_t>(begin);
    const Extent& extent = nram_[lastPlacedAt_[address / granule % lastPlacedAt_.size()]];
    const std::size_t offset = address - extent.begin;
    return offset < extent.size && offset + size <= extent.size;
  }
  bool covers(const void* address) const {
    return first_.mapping.contains(address) ||
           std::ranges::any_of(further_,
                               [&](const Arena& each) { return each.mapping.contains(address); });
  }
  // Of the variables that are not in SRAM.
  UndefinedBytes& undefined() { return undefined_; }

 private:
  struct Extent {
    std::uintptr_t begin;
    std::size_t size;
  };
  struct Arena {
    explicit Arena(std::size_t size);

    Mapping mapping;
    std::size_t room;  // a guard follows it
    std::size_t used = 0;
    std::size_t everUsed = 0;
    bool hasShadow = false;
  };
  // The gap between two variables is wider.
  static constexpr std::size_t granule = 2048;

  Arena& arenaFor(std::size_t size);
  void noteNram(const Region& region);

  std::array<Extent, 256> nram_{};
  std::array<std::uint8_t, 2048> lastPlacedAt_{};  // indices of those, by granule
  std::size_t nramCount_ = 0;
  Arena first_;
  std::list<Arena> further_;
  UndefinedBytes undefined_;
  std::vector<Region> placed_;
};

}  // namespace bangcc
