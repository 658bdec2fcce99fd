#pragma once

#include <cstddef>
#include <cstdint>
#include <random>

#include "bangcc/element_type.h"

namespace bangcc::compute {

// 0, 1, 2, ... Integers wrap, and floats round to nearest.
void countUp(ElementType type, void* dst, std::size_t count);

// Bits 8 to 23 of the generator's next numbers. The count is a multiple of 64.
void drawRandom(std::minstd_rand& generator, std::uint16_t* dst, std::size_t count);

}  // namespace bangcc::compute
