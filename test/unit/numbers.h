// Elements of any type as exact numbers, so that one oracle serves every type.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include <bangcc/element_type.h>

namespace oracle {

using bangcc::ElementType;
using bangcc::Rounding;
using Real = long double;  // holds any element exactly
using Bytes = std::vector<std::uint8_t>;

Real elementAt(ElementType type, const void* data, std::size_t index);
Real leastOf(ElementType type);
Real mostOf(ElementType type);

Real roundWhole(Real exact, Rounding mode);
// To a floating-point type.
Real roundTo(ElementType type, Real exact, Rounding mode, bool saturates);
// The distance between neighbouring values of a floating-point type, near this one.
Real lastPlace(ElementType type, Real value);
// The low bits, as an integer type reads them.
Real wrapTo(ElementType type, __int128 exact);

// Any bit patterns, with plenty of small numbers, NaN, Inf, zeros, subnormals and extremes.
Bytes anyElements(ElementType type, std::size_t count, std::mt19937& random);

}  // namespace oracle
