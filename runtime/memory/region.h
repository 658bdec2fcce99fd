// memory/ holds the device's memories, and finds the region at an address.
//
// A region is a declared buffer or an allocation: what accesses are checked against.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "bangcc/chips.h"
#include "bangcc/site.h"
#include "support/attachments.h"
#include "support/bytes.h"

namespace bangcc {

// Memory that nothing has written reads as NaN in every floating-point type.
constexpr int undefinedByte = 0xff;

struct Variable;

struct Region {
  Space space = Space::Gdram;
  std::byte* begin = nullptr;
  std::size_t size = 0;
  const char* name = nullptr;  // null for an allocation
  Site site{};
  // In WRAM the bytes are spread evenly over lanes that lie laneStride apart.
  std::size_t lanes = 1;
  std::size_t laneStride = 0;
  // The unused addresses on either side, where a stray pointer is put down to this region.
  std::size_t gapBefore = 0;
  std::size_t gapAfter = 0;
  const Variable* variable = nullptr;  // on chip
  std::size_t elementSize = 1;
  std::uint64_t serial = 0;  // counts the allocations, or the variables of a task
  bool startsUndefined = false;
  std::shared_ptr<Attachments> attachments = nullptr;  // of memory that cores share
  bool isConstant = false;
  bool isProtected = false;  // with its gaps, from host code
  bool freed = false;
  Site freedAt{};
  bool wasReset = false;                               // freed by cnrtDeviceReset
  bool isTensor = false;                               // Python's, which CNRT may not free
  bool isAdopted = false;                              // a tensor whose memory is still Python's
  std::shared_ptr<const std::string> label = nullptr;  // of a tensor

  std::size_t laneSize() const { return roundUp(size, lanes) / lanes; }
  std::size_t span() const { return laneStride == 0 ? size : lanes * laneStride; }
  Bytes withGaps() const { return {begin - gapBefore, begin + span() + gapAfter}; }
  Bytes bytes() const { return {begin, begin + span()}; }
  // What an address is measured against: the nearest lane, or the whole.
  Bytes laneAt(const void* address) const {
    if (laneStride == 0 || laneStride == laneSize()) return bytes();
    const std::size_t lane = std::max<std::ptrdiff_t>(0, offsetOf(address)) / laneStride;
    std::byte* start = begin + (std::min(lane, lanes - 1) * laneStride);
    return {start, start + laneSize()};
  }
  std::ptrdiff_t offsetOf(const void* address) const {
    return static_cast<std::ptrdiff_t>(reinterpret_cast<std::uintptr_t>(address) -
                                       reinterpret_cast<std::uintptr_t>(begin));
  }
  bool accountsFor(const void* address) const {
    return static_cast<std::size_t>(offsetOf(address)) + gapBefore < gapBefore + span() + gapAfter;
  }
};

}  // namespace bangcc
