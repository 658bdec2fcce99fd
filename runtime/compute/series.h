#pragma once

#include <cstddef>
#include <cstdint>
#include <random>

#include "bangcc/element_type.h"
#include "compute/dispatch.h"

namespace bangcc::compute {

// 0, 1, 2, ... Integers wrap, and floats round to nearest.
extern Dispatched<void(ElementType type, void* dst, std::size_t count)> countUp;

// Bits 8 to 23 of the generator's next numbers. The count is a multiple of 64.
extern Dispatched<void(std::minstd_rand& generator, std::uint16_t* dst, std::size_t count)>
    drawRandom;

}  // namespace bangcc::compute
