#include "device/on_chip_memory.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "sanitizer/history.h"

namespace bangcc {
namespace {

constexpr std::size_t addressSpace = std::size_t{256} << 20;
// Not a multiple of the page size, so that equal buffers do not compete for the same cache sets.
constexpr std::size_t gapBefore = 1024 + 320;
constexpr std::size_t leastGapAfter = 1024;
constexpr std::size_t mostGapAfter = std::size_t{1} << 20;

}  // namespace

OnChipMemory::OnChipMemory() : mapping_(addressSpace) {}

void OnChipMemory::clear() {
  placed_.clear();
  used_ = 0;
  std::fill_n(nram_.begin(), std::exchange(nramCount_, 0), Extent{});
}

void OnChipMemory::noteNram(const Region& region) {
  if (nramCount_ == nram_.size()) return;
  const auto begin = reinterpret_cast<std::uintptr_t>(region.begin);
  const std::size_t first = begin / granule % lastPlacedAt_.size();
  const std::size_t count =
      std::min((((begin % granule) + region.size) / granule) + 1, lastPlacedAt_.size());
  const std::size_t beforeWrap = std::min(count, lastPlacedAt_.size() - first);
  std::fill_n(lastPlacedAt_.begin() + first, beforeWrap, nramCount_);
  std::fill_n(lastPlacedAt_.begin(), count - beforeWrap, nramCount_);
  nram_[nramCount_++] = {begin, region.size};
}

const Region* OnChipMemory::place(const Variable& variable, const Module& module) {
  for (const Region& placed : placed_) {
    if (placed.variable == &variable) return &placed;
  }

  const std::size_t offset =
      roundUp(used_ + gapBefore, std::max(variable.alignment, onChipAlignment));
  Region region{.space = variable.space,
                .begin = mapping_.begin() + offset,
                .size = variable.size,
                .name = variable.name,
                .site = variable.site,
                .gapBefore = offset - used_,
                .gapAfter = std::clamp(variable.size, leastGapAfter, mostGapAfter),
                .variable = &variable,
                .elementSize = variable.elementSize};
  if (variable.space == Space::Wram) {
    region.lanes = module.wramLanes;
    region.laneStride = findChip(module.arch)->capacity(Space::Wram) / module.wramLanes;
  }
  const std::size_t end = offset + region.span() + region.gapAfter;
  if (end > mapping_.size()) return nullptr;

  used_ = end;
  if (everUsed_ < used_) {
    std::memset(mapping_.begin() + everUsed_, undefinedByte, used_ - everUsed_);
    everUsed_ = used_;
  }
  if (variable.initialValue != nullptr) {
    std::memcpy(region.begin, const_cast<const void*>(variable.initialValue), variable.size);
  }
  const bool isUndefined = variable.isSanitized && variable.initialValue == nullptr;
  if (module.isSanitized && variable.space == Space::Sram) {
    region.history = std::make_shared<History>(region, isUndefined);
  } else if (module.isSanitized) {
    undefined().set({region.begin, region.begin + region.span()}, isUndefined);
  }
  if (variable.space == Space::Nram) noteNram(region);
  return &placed_.emplace_back(std::move(region));
}

const Region* OnChipMemory::find(const void* address) const {
  for (const Region& placed : placed_) {
    if (placed.accountsFor(address)) return &placed;
  }
  return nullptr;
}

}  // namespace bangcc
