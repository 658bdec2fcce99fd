// Follows marked bytes from a command's sources to its result.
#pragma once

#include <cstring>
#include <vector>

#include "exec/core.h"
#include "support/interval_map.h"

namespace bangcc {

// Offsets that count through an operand's segments, as if they lay side by side.
using Taint = IntervalSet<std::size_t>;

// Calls list(segment, add) for each segment, which calls add(bytes) for what is marked there.
template <class List>
Taint taintOf(const Operand& source, List list) {
  Taint taint;
  for (std::size_t index = 0; index < source.segments(); ++index) {
    const Bytes segment = source.bytesOf(index);
    list(segment, [&](Bytes marked) {
      const std::size_t offset = (index * source.size) + (marked.begin - segment.begin);
      taint.assign(offset, offset + marked.size());
    });
  }
  return taint;
}

inline void addOffsets(const Operand& result, std::size_t begin, std::size_t end,
                       std::vector<Bytes>& reached) {
  while (begin < end) {
    const std::size_t within = begin % result.size;
    const std::size_t length = std::min(end - begin, result.size - within);
    std::byte* start = result.segment(begin / result.size) + within;
    reached.push_back({start, start + length});
    begin += length;
  }
}

inline void spreadByMask(Core& core, const Command& command, const CheckedOperand& operand,
                         const Taint& taint, std::vector<Bytes>& reached) {
  const std::size_t sourceSize = operand.totalSize();
  const std::size_t size = command.result().totalSize();
  std::byte* source = core.memory().scratch(sourceSize);
  std::byte* result = core.memory().scratch(size);
  std::memset(source, 0, sourceSize);
  std::memset(result, 0, size);
  for (const Taint::Entry& each : taint.all())
    std::memset(source + each.begin, 1, each.end - each.begin);
  command.spread(result, source, &operand - command.operands.data());
  const auto find = [&](std::size_t from, int value) -> std::size_t {
    const void* found = std::memchr(result + from, value, size - from);
    return found == nullptr ? size : asBytes(found) - result;
  };
  for (std::size_t begin = find(0, 1), end = 0; begin < size; begin = find(end, 1))
    addOffsets(command.result(), begin, end = find(begin, 0), reached);
}

// Adds the bytes of the result that the source's taint reaches, as its Flow says.
inline void propagate(Core& core, const Command& command, const CheckedOperand& source,
                      const Taint& taint, std::vector<Bytes>& reached) {
  const Operand& result = command.result();
  const std::size_t size = result.totalSize();
  const std::size_t sourceSize = source.totalSize();
  if (taint.empty() || !result.writes() || size == 0) return;
  if (source.flow == Flow::Whole && taint.covers(0, sourceSize))
    addOffsets(result, 0, size, reached);
  if (source.flow == Flow::Custom) spreadByMask(core, command, source, taint, reached);
  if (source.flow != Flow::Elementwise && source.flow != Flow::Cyclic) return;
  // The first source has as many elements as the result.
  const std::size_t period =
      source.flow == Flow::Cyclic ? sourceSize * size / command.operands[1].size : size;
  const auto scaled = [&](std::size_t offset) {
    return period == sourceSize ? offset : offset * period / sourceSize;
  };
  for (std::size_t start = 0; start < size; start += period) {
    for (const Taint::Entry& each : taint.all())
      addOffsets(result, start + scaled(each.begin), start + scaled(each.end), reached);
  }
}

}  // namespace bangcc
