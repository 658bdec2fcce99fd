// The bytes that one argument of an intrinsic or a host copy stands for, and their check.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "checks/report.h"
#include "device/region.h"

namespace bangcc {

enum class Access : std::uint8_t { Read, Write };

// Count segments of size bytes each, stride bytes apart.
struct Operand {
  const char* role;  // "source", "destination", ...
  Access access;
  Space space;
  std::byte* data;
  std::size_t size;
  std::size_t count = 1;
  std::ptrdiff_t stride = 0;
  std::size_t addressMultiple = 1;  // a power of two
  // The size of the buffer or allocation, once checked.
  std::size_t regionSize = 0;

  std::ptrdiff_t lastSegment() const { return static_cast<std::ptrdiff_t>(count - 1) * stride; }
  // The extent, relative to data.
  std::ptrdiff_t low() const { return std::min<std::ptrdiff_t>(0, lastSegment()); }
  std::ptrdiff_t high() const {
    return std::max<std::ptrdiff_t>(0, lastSegment()) + static_cast<std::ptrdiff_t>(size);
  }
};

inline std::byte* asBytes(const void* address) {
  return static_cast<std::byte*>(const_cast<void*>(address));
}

// Whether the operand keeps to the lanes of a WRAM buffer that it lies within.
bool keepsToLanes(const Operand& operand, const Region& region);

inline bool isInPlace(const Operand& operand, const Region* region) {
  if (region == nullptr || region->space != operand.space || region->freed) return false;
  const std::ptrdiff_t offset = region->offsetOf(operand.data);
  return offset + operand.low() >= 0 &&
         offset + operand.high() <= static_cast<std::ptrdiff_t>(region->span()) &&
         (region->laneStride == 0 || keepsToLanes(operand, *region));
}

// Explains an operand that is not in place. It is a warning only for a read that starts inside.
Report explainMisplaced(const Call& call, const Operand& operand, const Region* region);

// Copies a read's segments side by side, with undefined bytes for those outside the region.
void copyWhatExists(const Operand& operand, const Region& region, std::byte* out);

// "'name' is 64 bytes of NRAM, declared at file:line", or the like for an allocation.
std::string describe(const Region& region);

}  // namespace bangcc
