// Selection works on bit masks: one bit for each element, with element 0 in the lowest.
#pragma once

#include <cstddef>
#include <cstdint>

#include "bangcc/families/elementwise.h"
#include "compute/dispatch.h"

namespace bangcc::compute {

constexpr std::size_t maskBytes(std::size_t count) { return (count + 7) / 8; }
inline bool isSet(const std::uint8_t* mask, std::size_t index) {
  return ((mask[index / 8] >> (index % 8)) & 1) != 0;
}

// Minus zero is zero, and NaN is not. The rest of the last byte is cleared.
extern Dispatched<void(std::uint8_t* mask, ElementType type, const void* src, std::size_t count)>
    maskOfNonzero;
void maskWhere(std::uint8_t* mask, ElementType type, const void* src, std::size_t count,
               const Step& comparison);
extern Dispatched<std::size_t(const void* bytes, std::size_t size)> countSetBits;

// Gives integers that are 0 or 1.
extern Dispatched<void(void* dst, std::size_t elementSize, const std::uint8_t* mask,
                       std::size_t count)>
    expand;
// Needs room for count elements. Returns how many it kept.
extern Dispatched<std::size_t(void* dst, const void* src, std::size_t elementSize,
                              const std::uint8_t* mask, std::size_t count)>
    compress;
extern Dispatched<void(void* dst, const void* src, const std::uint8_t* mask, std::size_t count)>
    copyMaskedBytes;

}  // namespace bangcc::compute
