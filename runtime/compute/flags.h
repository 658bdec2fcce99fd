// Selection works on flags: one byte, 0 or 1, for each element.
#pragma once

#include <cstddef>
#include <cstdint>

#include "bangcc/element_type.h"

namespace bangcc::compute {

// Minus zero is zero, and NaN is not.
void flagNonzero(std::uint8_t* flags, ElementType type, const void* src, std::size_t count);
// Element 0 is the lowest bit.
void flagBits(std::uint8_t* flags, const void* bits, std::size_t count);
// The count is a multiple of 8.
void packFlags(void* bits, const std::uint8_t* flags, std::size_t count);
std::size_t countSetBits(const void* bytes, std::size_t size);
// Needs room for one element more than it keeps. Returns how many it kept.
std::size_t compress(void* dst, const void* src, std::size_t elementSize, const std::uint8_t* flags,
                     std::size_t count);

}  // namespace bangcc::compute
