#include "memory/operand.h"

#include <cstring>

namespace bangcc {

std::optional<Bytes> firstShared(const Operand& a, const Operand& b) {
  if (a.segments() * b.rows > b.segments() * a.rows) return firstShared(b, a);
  // Tiles of one matrix that lie side by side.
  if (a.rows == 1 && b.rows == 1 && a.stride == b.stride && a.stride > 0) {
    const std::size_t column = (((b.data - a.data) % a.stride) + a.stride) % a.stride;
    if (column >= a.size && column + b.size <= static_cast<std::size_t>(a.stride))
      return std::nullopt;
  }
  const std::ptrdiff_t step = std::abs(b.stride);
  const auto size = static_cast<std::ptrdiff_t>(b.size);
  for (std::size_t row = 0; row < b.rows; ++row) {
    std::byte* lowest = b.segment(row * b.count) + std::min<std::ptrdiff_t>(0, b.lastInRow());
    for (std::size_t index = 0; index < a.segments(); ++index) {
      // The first of the row's segments that ends after this one begins.
      const Bytes own = a.bytesOf(index);
      const std::ptrdiff_t behind = own.begin - (lowest + size);
      if (behind >= std::abs(b.lastInRow())) continue;
      std::byte* other = lowest + (behind < 0 ? 0 : ((behind / step) + 1) * step);
      if (other < own.end)
        return Bytes{std::max(own.begin, other), std::min(own.end, other + size)};
    }
  }
  return std::nullopt;
}

bool keepsToLanes(Operand operand, const Region& region) {
  // Segments that step by whole lanes all sit at the same place in theirs.
  const bool stepsByLanes =
      operand.rows == 1 && operand.stride % static_cast<std::ptrdiff_t>(region.laneStride) == 0;
  for (std::size_t index = 0; index < (stepsByLanes ? 1 : operand.segments()); ++index) {
    const Bytes segment = operand.bytesOf(index);
    if (segment.end > region.laneAt(segment.begin).end) return false;
  }
  return true;
}

void copyWhatExists(const Operand& operand, const Region& region, std::byte* out) {
  for (std::size_t index = 0; index < operand.segments(); ++index, out += operand.size) {
    const Bytes segment = operand.bytesOf(index);
    const Bytes lane = region.laneAt(segment.begin);
    if (!lane.contains(segment)) std::memset(out, undefinedByte, operand.size);
    if (!lane.meets(segment)) continue;
    const Bytes existing = segment.within(lane);
    std::memcpy(out + (existing.begin - segment.begin), existing.begin, existing.size());
  }
}

}  // namespace bangcc
