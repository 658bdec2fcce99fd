#include "observers/profile/footprint.h"

#include "support/hash.h"

namespace bangcc {

void Footprint::add(const Footprint& other) {
  for (const auto& each : other.touched.all()) touched.assign(each.begin, each.end);
  for (const auto& [offset, part] : other.parts) addPart(offset, part.line, part.name.c_str());
}

void Footprint::addPart(std::size_t offset, int partLine, const char* partName) {
  const auto [known, isNew] = parts.try_emplace(offset);
  if (isNew || partLine < known->second.line ||
      (partLine == known->second.line && partName < known->second.name))
    known->second = {partLine, partName};
}

std::size_t Footprint::bytesBetween(std::size_t begin, std::size_t end) const {
  std::size_t bytes = 0;
  for (const auto& each : touched.within(begin, end))
    bytes += std::min(end, each.end) - std::max(begin, each.begin);
  return std::min(size, bytes * lanes);
}

void TouchedBytes::clear() {
  touched_.clear();
  lately_ = {};
}

void TouchedBytes::addNew(const Operand& operand, Bytes& hint) {
  const auto [begin, end] = operand.hull();
  // Gaps this narrow are of no use for anything else.
  if (operand.hull().size() <= operand.segments() * (operand.size + onChipAlignment)) {
    if (!touched_.covers(begin, end)) touched_.assign(begin, end);
    const auto& around = touched_.within(begin, end);
    if (!around.empty()) hint = {around.front().begin, around.front().end};
    return;
  }
  const Strided strided = {operand.data, operand.size, operand.segments(), operand.stride};
  const std::size_t hash = hashCombine(0, reinterpret_cast<std::uintptr_t>(begin)) >> 32;
  if (std::exchange(lately_[hash % lately_.size()], strided) == strided) return;
  for (std::size_t index = 0; index < operand.segments(); ++index) {
    const Bytes piece = operand.bytesOf(index);
    if (!touched_.covers(piece.begin, piece.end)) touched_.assign(piece.begin, piece.end);
  }
}

void TouchedBytes::addTo(Footprints& footprints, CoreMemory& memory, bool seesScalarStores) const {
  for (const auto& [variable, address] : memory.variables()) {
    if (isOffChip(variable->space)) continue;
    const Region& region = *memory.find(address);
    auto known = footprints.find(variable);
    if (known == footprints.end()) {
      known = footprints.emplace_hint(known, variable,
                                      Footprint{region.space, region.size, region.lanes,
                                                region.name, region.site.file, region.site.line});
    }
    Footprint& footprint = known->second;
    const std::size_t period = region.span() / region.lanes;
    const auto touch = [&](std::size_t first, std::size_t size) {
      const std::size_t end = first + size;
      if (end > period) first = 0;
      if (!footprint.touched.covers(first, std::min(end, region.laneSize())))
        footprint.touched.assign(first, std::max(first, std::min(end, region.laneSize())));
    };
    const auto written = touched_.within(region.bytes().begin, region.bytes().end);
    if (variable->initialValue != nullptr ||
        (written.empty() && !seesScalarStores && region.space == Space::Nram))
      touch(0, region.laneSize());
    for (const auto& each : written) {
      const Bytes bytes = region.bytes().within({each.begin, each.end});
      touch((bytes.begin - region.begin) % period, bytes.size());
    }
    for (const Carving& carving : memory.carvings.all()) {
      if (!carving.hasMoved && region.begin <= carving.begin &&
          carving.begin < region.begin + region.laneSize())
        footprint.addPart(carving.begin - region.begin, carving.site.line, carving.name);
    }
  }
}

}  // namespace bangcc
