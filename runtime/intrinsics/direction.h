#pragma once

#include "intrinsics/operation.h"

namespace bangcc {

constexpr std::size_t wramAddressMultiple = 8;

struct Direction {
  Space from;
  Space to;

  // Rejects a number that is no direction.
  static Direction of(const Operation& operation, mluMemcpyDirection_t number);

  bool isForMemoryCore() const;
  Pipeline pipeline() const;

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

// Whether the calling core carries out work that is, or is not, the memory core's.
bool isCallersWork(const Operation& operation, bool isForMemoryCore, const char* what);

}  // namespace bangcc
