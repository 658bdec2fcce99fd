#include "memory/on_chip_memory.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace bangcc {
namespace {

constexpr std::size_t largestVariable = std::size_t{256} << 20;
constexpr std::size_t minArena = std::size_t{8} << 20;
// Kernels index a buffer by coreId, and the memory core's is 128. With slices of up to a third of
// the largest NRAM, its scalar code then comes this far, and does no harm on the card.
constexpr std::size_t memoryCoreArena = std::size_t{40} << 20;
constexpr std::size_t guardSize = std::size_t{1} << 20;
// Not a multiple of the page size, so that equal buffers do not compete for the same cache sets.
constexpr std::size_t gapBefore = 1024 + 320;
constexpr std::size_t minGapAfter = 1024;
constexpr std::size_t maxGapAfter = std::size_t{1} << 20;

}  // namespace

OnChipMemory::Arena::Arena(std::size_t size) : mapping(size + guardSize), room(size) {
  mapping.forbid(size, guardSize);
}

OnChipMemory::OnChipMemory(User user)
    : first_(user == User::MemoryCore ? memoryCoreArena : minArena) {}

OnChipMemory::Arena& OnChipMemory::arenaFor(std::size_t size) {
  const auto fits = [&](const Arena& arena) { return arena.used + size <= arena.room; };
  if (fits(first_)) return first_;
  const auto found = std::ranges::find_if(further_, fits);
  return found != further_.end() ? *found
                                 : further_.emplace_back(std::max(minArena, std::bit_ceil(size)));
}

void OnChipMemory::clear() {
  placed_.clear();
  extents_.clear();
  first_.used = 0;
  for (Arena& arena : further_) arena.used = 0;
}

const Region* OnChipMemory::place(const Variable& variable, const Module& module) {
  for (const Region& placed : placed_) {
    if (placed.variable == &variable) return &placed;
  }

  if (variable.size > largestVariable) return nullptr;
  Region region{.space = variable.space,
                .size = variable.size,
                .name = variable.name,
                .site = variable.site,
                .gapAfter = std::clamp(variable.size, minGapAfter, maxGapAfter),
                .variable = &variable,
                .elementSize = variable.elementSize,
                .serial = placed_.size(),
                .startsUndefined = variable.isSanitized && variable.initialValue == nullptr};
  if (variable.space == Space::Wram) {
    region.lanes = module.wramLanes;
    region.laneStride = findChip(module.arch)->capacity(Space::Wram) / module.wramLanes;
  }
  const std::size_t alignment = std::max(variable.alignment, onChipAlignment);
  Arena& arena = arenaFor(gapBefore + alignment + region.span() + region.gapAfter);
  const std::size_t offset = roundUp(arena.used + gapBefore, alignment);
  region.begin = arena.mapping.begin() + offset;
  region.gapBefore = offset - arena.used;

  arena.used = offset + region.span() + region.gapAfter;
  if (arena.everUsed < arena.used) {
    std::memset(arena.mapping.begin() + arena.everUsed, undefinedByte, arena.used - arena.everUsed);
    arena.everUsed = arena.used;
  }
  if (variable.initialValue != nullptr) {
    std::memcpy(region.begin, const_cast<const void*>(variable.initialValue), variable.size);
  }
  if (module.isSanitized && variable.space == Space::Sram)
    region.attachments = std::make_shared<Attachments>();
  extents_.reserve(placed_.size() + 1);
  placed_.push_back(std::move(region));
  extents_.push_back(placed_.back().withGaps());
  return &placed_.back();
}

}  // namespace bangcc
