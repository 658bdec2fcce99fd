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

bool overtakes(const Operand& dst, const Operand& source, std::size_t readAhead) {
  constexpr std::size_t vectorBytes = 128;
  if (source.segments() != dst.segments()) return false;
  for (std::size_t index = 0; index < dst.segments(); ++index) {
    const Bytes written = dst.bytesOf(index);
    const Bytes read = source.bytesOf(index);
    if (written == read) continue;
    // A wider result catches up with its source. Within the last vector that harms nothing.
    const bool isAhead = source.flow == Flow::Cyclic
                             ? read.end < written.end
                             : written.begin > read.begin || written.end > read.end + vectorBytes;
    if (written.meets(read) && isAhead && written.size() > readAhead) return true;
    if (!written.meets(source.hull())) continue;
    for (std::size_t next = index + 1; next < source.segments();) {
      const Operand restOfRow = {.data = source.segment(next),
                                 .size = source.size,
                                 .count = source.count - (next % source.count),
                                 .stride = source.stride};
      if (firstShared({.data = written.begin, .size = dst.size}, restOfRow)) return true;
      next += restOfRow.count;
    }
  }
  return false;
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
