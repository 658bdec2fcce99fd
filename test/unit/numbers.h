// Elements of any type as exact numbers, so that one oracle serves every type.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include <bangcc/element_type.h>

namespace oracle {

using bangcc::ElementType;
using bangcc::Rounding;
using Number = long double;  // holds any element exactly
using Bytes = std::vector<std::uint8_t>;

Number elementAt(ElementType type, const void* data, std::size_t index);
Number minOf(ElementType type);
Number maxOf(ElementType type);

Number roundToInteger(Number exact, Rounding mode);
// To a floating-point type.
Number roundTo(ElementType type, Number exact, Rounding mode, bool saturates);
// The distance between neighbouring values of a floating-point type, near this one.
Number lastPlace(ElementType type, Number value);
// The low bits, as an integer type reads them.
Number wrapTo(ElementType type, __int128 exact);

// Any bit patterns, with plenty of small numbers, NaN, Inf, zeros, subnormals and extremes.
Bytes anyElements(ElementType type, std::size_t count, std::mt19937& random);

}  // namespace oracle
