// Follows marked bytes from a command's sources to its result.
#pragma once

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

// Adds the bytes of the result that the source's taint reaches, as its Flow says.
void propagate(Core& core, const Command& command, const Operand& source, const Taint& taint,
               std::vector<Bytes>& reached);

}  // namespace bangcc
