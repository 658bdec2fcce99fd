// How scalar code skips the library for an access that the library has allowed in advance.
#ifndef BANGCC_SCALAR_WINDOW_H
#define BANGCC_SCALAR_WINDOW_H

#include <cstdint>

#include "registers.h"

namespace bangcc {

// The bits of a ScalarAccess.
constexpr unsigned scalarReads = 1;
constexpr unsigned scalarWrites = 2;
constexpr unsigned scalarUpdates = scalarReads | scalarWrites;
constexpr unsigned scalarSynchronises = 4;  // volatile or atomic
constexpr unsigned scalarMayHaveGaps = 8;   // a whole object, with padding or unused members

// The translator deals a file's accesses out to this many slots, in turn.
constexpr unsigned slotCount = 32;
// A slot has a window for loads, stores and updates, of 1, 2, 4 and 8 bytes.
constexpr unsigned noWindow = slotCount * 3 * 4;

// Tells a load from the others of its line.
constexpr int loadNumber(int line, unsigned slot) {
  return static_cast<int>((static_cast<unsigned>(line) * slotCount) + slot);
}

struct ScalarAccess {
  std::uint32_t size;
  std::uint16_t bits;
  std::uint16_t slot;

  constexpr bool reads() const { return (bits & scalarReads) != 0; }
  constexpr bool writes() const { return (bits & scalarWrites) != 0; }
  constexpr unsigned window() const {
    return bits > scalarUpdates || size > 8 || (size & (size - 1)) != 0
               ? noWindow
               : ((((bits - 1) * 4) + (size == 8 ? 3 : size / 2)) * slotCount) + slot;
  }
};

// It admits a range of addresses, or else a run of them with a constant stride.
struct ScalarWindow {
  std::uintptr_t begin = 0;
  std::uintptr_t size = 0;
  std::uint8_t* marks =
      nullptr;  // unless it is null, a byte for each element of the range, set on access
  std::uintptr_t next = 0;
  std::uintptr_t limit = 0;
  std::uintptr_t stride = 0;
  std::uintptr_t hits = 0;  // for the profile; a range counts only if it has marks

#ifdef __clang__
  __attribute__((__nodebug__))
#endif
  __attribute__((__always_inline__)) bool admits(std::uintptr_t address, unsigned elementSize) {
    if (address - begin < size) {
      if (marks == nullptr) return true;
      marks[(address - begin) / elementSize] = 1;
    } else {
      if (address != next || address == limit) return false;
      next = address + stride;
    }
    ++hits;
    return true;
  }
};

// The running core's. Those of the host admit everything.
extern BANGCC_API __thread ScalarWindow* BANGCC_SET_BY_RUNTIME scalarWindows
    __attribute__((tls_model("initial-exec")));

}  // namespace bangcc

#endif
