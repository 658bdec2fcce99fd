#pragma once

#include "ops/invocation.h"

namespace bangcc {

constexpr unsigned wramAddressMultiple = 8;

struct Direction {
  Space from;
  Space to;

  // Rejects a number that is no direction.
  static BANGCC_INLINE Direction of(Invocation invocation, mluMemcpyDirection_t number) {
    const Direction direction = {static_cast<Space>(number / 8), static_cast<Space>(number % 8)};
    invocation.require(
        number >= 0 && number <= GDRAM2GDRAM && number % 8 < std::ssize(spaceNames) &&
            (direction.from != Space::Wram || direction.to != Space::Wram),
        Check::WrongSpace, "the direction of {} is {}, which names no pair of spaces", int{number});
    return direction;
  }

  bool isForMemoryCore() const {
    return (from == Space::Sram && (to == Space::Sram || isOffChip(to))) ||
           (to == Space::Sram && isOffChip(from));
  }
  Pipeline pipeline() const {
    return isOffChip(from) || isOffChip(to) ? Pipeline::Io : Pipeline::Move;
  }

  BANGCC_INLINE Operand destination(const void* data, std::size_t size) const {
    return Operand::of("destination", Access::Write, to, data, size, addressMultipleIn(to));
  }
  BANGCC_INLINE Operand source(const void* data, std::size_t size) const {
    return Operand::of("source", Access::Read, from, data, size, addressMultipleIn(from))
        .with(Flow::Elementwise);
  }
  static unsigned addressMultipleIn(Space space) {
    return space == Space::Wram ? wramAddressMultiple : 1;
  }
};

// Whether the calling core carries out work that is, or is not, the memory core's.
BANGCC_INLINE bool isCallersWork(Invocation invocation, bool isForMemoryCore, const char* what) {
  invocation.require(
      !isForMemoryCore || !invocation.core().grid().isBlock, Check::BadLaunch,
      "{1} is done by the memory core, which a BLOCK launch lacks; launch as UNION1 or wider",
      what);
  if (isForMemoryCore)
    invocation.core().executor().notify(&Observer::reachMemoryCoreWork, invocation.call());
  return isForMemoryCore == invocation.core().isMemoryCore();
}

}  // namespace bangcc
