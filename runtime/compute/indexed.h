// Work whose places come from a vector.
#pragma once

#include <cstddef>
#include <cstdint>

#include "bangcc/families/elementwise.h"
#include "compute/dispatch.h"

namespace bangcc::compute {

struct Offsets {
  const std::uint32_t* bytes;
  const std::uint8_t* mask;  // null if all are chosen
  std::size_t count;
};

// Of the chosen offsets. If there is none, min is above max.
struct OffsetRange {
  std::uint32_t min;
  std::uint32_t max;
  std::uint32_t anyBits;
};
extern Dispatched<OffsetRange(const Offsets& offsets)> rangeOf;

// Piece i is at its offset on one side, and at i * stride on the other. The sides are apart.
extern Dispatched<void(bool isGather, std::byte* dst, const std::byte* src, std::size_t size,
                       std::size_t stride, const Offsets& offsets)>
    copyPieces;

// Piece i is written repeats[i] times.
extern Dispatched<void(std::byte* dst, const std::byte* src, std::size_t size,
                       const std::uint32_t* repeats, std::size_t count)>
    repeatPieces;

constexpr Op updateOps[] = {Op::Add,    Op::Replace,   Op::MaxSecond, Op::MinSecond, Op::MaxNan,
                            Op::MinNan, Op::MaxNumber, Op::MinNumber, Op::Increment, Op::Decrement,
                            Op::BitAnd, Op::BitOr,     Op::BitXor};

struct ScatteredUpdate {
  Op op;  // one of updateOps
  ElementType type;
  void* old;
  std::byte* base;
  const void* operand;
  const std::uint64_t* expected;  // if not null, only elements that equal it are updated
};
// In order, and never saturating.
extern Dispatched<void(const ScatteredUpdate& task, const Offsets& offsets)> update;

// An index past the table leaves its element as it was.
extern Dispatched<void(std::size_t elementSize, std::size_t indexSize, void* dst,
                       const void* indices, std::size_t count, const void* table,
                       std::size_t tableLength)>
    lookUp;

}  // namespace bangcc::compute
