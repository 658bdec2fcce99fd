#pragma once

#include "intrinsics/operation.h"

namespace bangcc {

constexpr std::size_t wramAddressMultiple = 8;

struct Direction {
  Space from;
  Space to;

  // Rejects a number that is no direction.
  static Direction of(const Operation& operation, mluMemcpyDirection_t number) {
    const Direction direction = {static_cast<Space>(number / 8), static_cast<Space>(number % 8)};
    if (number < 0 || number > GDRAM2GDRAM || direction.to > Space::Gdram ||
        (direction.from == Space::Wram && direction.to == Space::Wram))
      reject(operation, number);
    return direction;
  }
  [[noreturn]] static void reject(Operation operation, int number);

  static bool isOffChip(Space space) { return space == Space::Gdram || space == Space::Ldram; }
  bool isForMemoryCore() const {
    return (from == Space::Sram && (to == Space::Sram || isOffChip(to))) ||
           (to == Space::Sram && isOffChip(from));
  }
  Pipeline pipeline() const {
    return isOffChip(from) || isOffChip(to) ? Pipeline::Io : Pipeline::Move;
  }

  Operand destination(const void* data, std::size_t size) const {
    return side("destination", Access::Write, to, data, size);
  }
  Operand source(const void* data, std::size_t size) const {
    return side("source", Access::Read, from, data, size);
  }

  static Operand side(const char* role, Access access, Space space, const void* data,
                      std::size_t size) {
    return {role, access, space, asBytes(data),
            size, 1,      0,     space == Space::Wram ? wramAddressMultiple : 1};
  }
};

[[noreturn]] void rejectInBlock(Operation operation, const char* what);

// Whether the calling core carries out work that is, or is not, the memory core's.
inline bool isCallersWork(const Operation& operation, bool isForMemoryCore, const char* what) {
  if (isForMemoryCore && operation.core().grid().isBlock) rejectInBlock(operation, what);
  return isForMemoryCore == operation.core().isMemoryCore();
}

}  // namespace bangcc
