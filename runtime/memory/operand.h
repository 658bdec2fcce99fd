// The bytes that one argument of an intrinsic or a host copy stands for.
#pragma once

#include <cstdint>
#include <optional>

#include "bangcc/half_bits.h"
#include "memory/region.h"

namespace bangcc {

enum class Access : std::uint8_t { Read, Write, Update };

// Where a source's undefined bytes go in the result.
enum class Flow : std::uint8_t {
  Whole,        // everywhere if all of it is undefined, and otherwise nowhere
  Elementwise,  // to the same elements
  Cyclic,       // the same, again and again
  Custom,       // as the command's own function says
  ToScalar,     // to scalar code, which must not get any
  None,
};

// What becomes of a source that shares bytes with a destination.
enum class Overlap : std::uint8_t {
  ReadFirst,    // all of it is read before anything is written
  InOrder,      // the same, but computing copes with one that starts where the destination does
  Elementwise,  // the same, if it also has the destination's size
  Apart,        // it is read first here, but the manual forbids the overlap
  Forbidden,    // the card's result is not defined
};

// Rows of count segments each. A segment is size bytes.
//
// Every member is inlined, or the fast path could not keep an operand in registers.
struct Operand {
  const char* role = nullptr;  // "source", "destination", ...; null if the call has no such operand
  Access access = Access::Read;
  Space space = Space::Nram;
  std::byte* data = nullptr;
  std::size_t size = 0;
  std::size_t count = 1;
  std::ptrdiff_t stride = 0;
  std::size_t rows = 1;
  std::ptrdiff_t rowStride = 0;
  unsigned addressMultiple = 1;  // a power of two
  Flow flow = Flow::Whole;
  Overlap overlap = Overlap::ReadFirst;
  bool isAtomic = false;
  bool isSparse = false;  // only some of these bytes are used
  // A read that strays from the buffer at this address is an over-read of that buffer.
  const void* base = nullptr;
  const Region* region = nullptr;  // the executor finds it, unless it is another cluster's

  static BANGCC_INLINE Operand of(const char* role, Access access, Space space, const void* data,
                                  std::size_t size, unsigned addressMultiple = 1) {
    return {role, access, space, asBytes(data), size, 1, 0, 1, 0, addressMultiple};
  }

  BANGCC_INLINE bool isPresent() const { return role != nullptr; }
  BANGCC_INLINE bool reads() const { return access != Access::Write; }
  BANGCC_INLINE bool writes() const { return access != Access::Read; }
  BANGCC_INLINE unsigned misalignment() const {
    return reinterpret_cast<std::uintptr_t>(data) & (addressMultiple - 1);
  }
  BANGCC_INLINE bool isAligned() const { return misalignment() == 0; }
  BANGCC_INLINE Operand with(Flow newFlow, Overlap newOverlap = Overlap::ReadFirst) const {
    Operand changed = *this;
    changed.flow = newFlow;
    changed.overlap = newOverlap;
    return changed;
  }
  BANGCC_INLINE Operand elementwise() const {
    return with(Flow::Elementwise, Overlap::Elementwise);
  }
  // Its segments lie side by side there.
  BANGCC_INLINE void moveTo(std::byte* copy) {
    data = copy;
    stride = static_cast<std::ptrdiff_t>(size);
    rowStride = static_cast<std::ptrdiff_t>(size * count);
  }

  BANGCC_INLINE std::size_t segments() const { return count * rows; }
  BANGCC_INLINE std::size_t totalSize() const { return size * segments(); }
  // Whether its segments follow each other without a gap.
  BANGCC_INLINE bool isDense() const {
    return (count == 1 || stride == static_cast<std::ptrdiff_t>(size)) &&
           (rows == 1 || rowStride == static_cast<std::ptrdiff_t>(size * count));
  }
  // These three are relative to data.
  BANGCC_INLINE std::ptrdiff_t offsetOf(std::size_t segment) const {
    if (rows == 1) return static_cast<std::ptrdiff_t>(segment) * stride;
    return (static_cast<std::ptrdiff_t>(segment % count) * stride) +
           (static_cast<std::ptrdiff_t>(segment / count) * rowStride);
  }
  BANGCC_INLINE std::ptrdiff_t low() const {
    return std::min<std::ptrdiff_t>(0, lastInRow()) + std::min<std::ptrdiff_t>(0, lastRow());
  }
  BANGCC_INLINE std::ptrdiff_t high() const {
    return std::max<std::ptrdiff_t>(0, lastInRow()) + std::max<std::ptrdiff_t>(0, lastRow()) +
           static_cast<std::ptrdiff_t>(size);
  }
  BANGCC_INLINE std::byte* segment(std::size_t index) const { return data + offsetOf(index); }
  BANGCC_INLINE Bytes bytesOf(std::size_t index) const {
    return {segment(index), segment(index) + size};
  }
  BANGCC_INLINE Bytes hull() const {
    return count == 1 && rows == 1 ? Bytes{data, data + size} : Bytes{data + low(), data + high()};
  }

  BANGCC_INLINE std::ptrdiff_t lastInRow() const {
    return static_cast<std::ptrdiff_t>(count - 1) * stride;
  }
  BANGCC_INLINE std::ptrdiff_t lastRow() const {
    return static_cast<std::ptrdiff_t>(rows - 1) * rowStride;
  }
};

inline Operand operandOf(Bytes bytes, const Region& region) {
  Operand operand = {"access", Access::Read, region.space, bytes.begin, bytes.size()};
  operand.region = &region;
  return operand;
}

// Some bytes that both have, if there are any.
std::optional<Bytes> firstShared(const Operand& a, const Operand& b);

// Whether writing the destination from front to back overwrites some of the source before it is
// read.
bool overtakes(const Operand& dst, const Operand& source, std::size_t readAhead);

// Whether the operand keeps to the lanes of a WRAM buffer that it lies within.
bool keepsToLanes(Operand operand, const Region& region);

BANGCC_INLINE bool isInPlace(const Operand& operand, const Region* region) {
  if (region == nullptr || region->space != operand.space || region->freed ||
      (region->isConstant && operand.writes()))
    return false;
  const std::ptrdiff_t offset = region->offsetOf(operand.data);
  return offset + operand.low() >= 0 &&
         offset + operand.high() <= static_cast<std::ptrdiff_t>(region->span()) &&
         (region->laneStride == 0 || keepsToLanes(operand, *region));
}

// Copies a read's segments side by side, with undefined bytes for those outside the region.
void copyWhatExists(const Operand& operand, const Region& region, std::byte* out);

}  // namespace bangcc
