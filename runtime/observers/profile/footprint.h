// Which bytes of its on-chip buffers a kernel uses: those that it writes.
#pragma once

#include <array>
#include <map>
#include <string>

#include "bangcc/on_chip.h"
#include "memory/core_memory.h"
#include "memory/operand.h"
#include "support/interval_map.h"

namespace bangcc {

// Of one variable, over all tasks. Offsets in WRAM are within a lane.
struct Footprint {
  struct Part {
    int line;
    std::string name;

    auto operator<=>(const Part&) const = default;
  };

  void add(const Footprint& other);
  // Of two names for one part, the first in the source counts.
  void addPart(std::size_t offset, int line, const char* name);
  std::size_t bytesBetween(std::size_t begin, std::size_t end) const;

  Space space;
  std::size_t size;
  std::size_t lanes;
  std::string name;
  std::string file;
  int line;
  IntervalSet<std::size_t> touched = {};
  std::map<std::size_t, Part> parts = {};  // the carvings, by offset
};

using Footprints = std::map<const Variable*, Footprint>;

// One task's.
class TouchedBytes {
 public:
  void clear();
  // The hint is the caller's, and lets it skip the search when it comes again.
  void add(const Operand& operand, Bytes& hint) {
    if (!isOffChip(operand.space) && !hint.contains(operand.hull())) addNew(operand, hint);
  }
  void add(Bytes inNram, Bytes& hint) {
    if (!hint.contains(inNram)) addNew({.data = inNram.begin, .size = inNram.size()}, hint);
  }
  void addTo(Footprints& footprints, CoreMemory& memory, bool seesScalarStores) const;

 private:
  struct Strided {
    const std::byte* data;
    std::size_t size;
    std::size_t count;
    std::ptrdiff_t stride;

    bool operator==(const Strided&) const = default;
  };

  void addNew(const Operand& operand, Bytes& hint);

  IntervalSet<std::byte*> touched_;
  std::array<Strided, 16> lately_{};
};

}  // namespace bangcc
