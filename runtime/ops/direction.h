#pragma once

#include "ops/invocation.h"

namespace bangcc {

constexpr unsigned wramAddressMultiple = 8;

struct Direction {
  Space from;
  Space to;

  // Rejects a number that is no direction.
  static Direction of(Invocation invocation, mluMemcpyDirection_t number) {
    const Direction direction = {static_cast<Space>(number / 8), static_cast<Space>(number % 8)};
    if (number < 0 || number > GDRAM2GDRAM || number % 8 >= std::ssize(spaceNames) ||
        (direction.from == Space::Wram && direction.to == Space::Wram))
      reject(invocation, number);
    return direction;
  }
  [[noreturn]] static void reject(Invocation invocation, int number);

  bool isForMemoryCore() const {
    return (from == Space::Sram && (to == Space::Sram || isOffChip(to))) ||
           (to == Space::Sram && isOffChip(from));
  }
  Pipeline pipeline() const {
    return isOffChip(from) || isOffChip(to) ? Pipeline::Io : Pipeline::Move;
  }

  BANGCC_INLINE Operand destination(const void* data, std::size_t size) const {
    return side("destination", Access::Write, to, data, size);
  }
  BANGCC_INLINE Operand source(const void* data, std::size_t size) const {
    return side("source", Access::Read, from, data, size).with(Flow::Elementwise);
  }

 private:
  static BANGCC_INLINE Operand side(const char* role, Access access, Space space, const void* data,
                                    std::size_t size) {
    return {.role = role,
            .access = access,
            .space = space,
            .data = asBytes(data),
            .size = size,
            .addressMultiple = space == Space::Wram ? wramAddressMultiple : 1};
  }
};

[[noreturn]] void rejectInBlock(Invocation invocation, const char* what);

// Whether the calling core carries out work that is, or is not, the memory core's.
inline bool isCallersWork(Invocation invocation, bool isForMemoryCore, const char* what) {
  if (isForMemoryCore && invocation.core().grid().isBlock) rejectInBlock(invocation, what);
  return isForMemoryCore == invocation.core().isMemoryCore();
}

}  // namespace bangcc
