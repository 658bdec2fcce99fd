// The variables of one core, or the SRAM variables of one cluster.
#pragma once

#include <cstdint>
#include <optional>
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
  OnChipMemory();

  // Forgets the variables. Their bytes stay, as on the card.
  void clear();

  // Null if the variable does not fit. Valid until the next call.
  const Region* place(const Variable& variable, const Module& module);
  const Region* find(const void* address) const;
  bool covers(const void* address) const { return mapping_.contains(address); }
  // Of the variables that are not in SRAM.
  UndefinedBytes& undefined() { return undefined_ ? *undefined_ : undefined_.emplace(mapping_); }

 private:
  Mapping mapping_;
  std::optional<UndefinedBytes> undefined_;
  std::vector<Region> placed_;
  std::size_t used_ = 0;
  std::size_t everUsed_ = 0;
};

}  // namespace bangcc
