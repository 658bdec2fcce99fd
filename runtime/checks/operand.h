// The bytes that one argument of an intrinsic or a host copy stands for, and their check.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "bangcc/half_bits.h"
#include "checks/report.h"
#include "device/region.h"

namespace bangcc {

enum class Access : std::uint8_t { Read, Write };

// Rows of count segments each. A segment is size bytes.
struct Operand {
  const char* role;  // "source", "destination", ...
  Access access;
  Space space;
  std::byte* data;
  std::size_t size;
  std::size_t count = 1;
  std::ptrdiff_t stride = 0;
  std::size_t addressMultiple = 1;  // a power of two
  std::size_t rows = 1;
  std::ptrdiff_t rowStride = 0;
  // Of the buffer or allocation, once checked.
  const std::byte* regionBegin = nullptr;
  std::size_t regionSize = 0;
  History* history = nullptr;
  bool isAtomic = false;

  void placeIn(const Region& region) {
    regionBegin = region.begin;
    regionSize = region.size;
    history = region.history.get();
  }

  // Takes over what checking a copy of it has changed.
  void followMove(const Operand& checked) {
    data = checked.data;
    stride = checked.stride;
    rowStride = checked.rowStride;
    regionBegin = checked.regionBegin;
    regionSize = checked.regionSize;
    history = checked.history;
  }

  bool isAligned() const {
    return (reinterpret_cast<std::uintptr_t>(data) & (addressMultiple - 1)) == 0;
  }
  std::size_t segments() const { return count * rows; }
  // These three are relative to data.
  std::ptrdiff_t offsetOf(std::size_t segment) const {
    if (rows == 1) return static_cast<std::ptrdiff_t>(segment) * stride;
    return (static_cast<std::ptrdiff_t>(segment % count) * stride) +
           (static_cast<std::ptrdiff_t>(segment / count) * rowStride);
  }
  std::ptrdiff_t low() const {
    return std::min<std::ptrdiff_t>(0, lastInRow()) + std::min<std::ptrdiff_t>(0, lastRow());
  }
  std::ptrdiff_t high() const {
    return std::max<std::ptrdiff_t>(0, lastInRow()) + std::max<std::ptrdiff_t>(0, lastRow()) +
           static_cast<std::ptrdiff_t>(size);
  }
  std::byte* segment(std::size_t index) const { return data + offsetOf(index); }
  Bytes bytesOf(std::size_t index) const { return {segment(index), segment(index) + size}; }
  Bytes hull() const { return {data + low(), data + high()}; }

  std::ptrdiff_t lastInRow() const { return static_cast<std::ptrdiff_t>(count - 1) * stride; }
  std::ptrdiff_t lastRow() const { return static_cast<std::ptrdiff_t>(rows - 1) * rowStride; }
};

inline std::byte* asBytes(const void* address) {
  return static_cast<std::byte*>(const_cast<void*>(address));
}

// Some bytes that both have, if there are any.
std::optional<Bytes> firstShared(const Operand& a, const Operand& b);

// Whether the operand keeps to the lanes of a WRAM buffer that it lies within.
bool keepsToLanes(Operand operand, const Region& region);

BANGCC_INLINE bool isInPlace(const Operand& operand, const Region* region) {
  if (region == nullptr || region->space != operand.space || region->freed ||
      (region->isConstant && operand.access == Access::Write))
    return false;
  const std::ptrdiff_t offset = region->offsetOf(operand.data);
  return offset + operand.low() >= 0 &&
         offset + operand.high() <= static_cast<std::ptrdiff_t>(region->span()) &&
         (region->laneStride == 0 || keepsToLanes(operand, *region));
}

// Explains an operand that is not in place. It is a warning only for a read that starts inside.
Report explainMisplaced(const Call& call, const Operand& operand, const Region* region);

// Copies a read's segments side by side, with undefined bytes for those outside the region.
void copyWhatExists(const Operand& operand, const Region& region, std::byte* out);

// "'name'" or "an allocation"
std::string nameOf(const Region& region);

// "'name' is 64 bytes of NRAM, declared at file:line", or the like for an allocation.
std::string describe(const Region& region);

}  // namespace bangcc
