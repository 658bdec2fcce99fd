// The element types besides half that C++ lacks.
#ifndef BANGCC_NARROW_TYPES_H
#define BANGCC_NARROW_TYPES_H

#include <cstdint>
#include <type_traits>

#include "half.h"
#include "narrow_float.h"

// NOLINTBEGIN(readability-identifier-naming): the vendor's names

// Two signed 4-bit integers; the first is in the low bits.
struct int4x2_t {
  unsigned char value;
};

// Scalar code computes on it as a float.
struct bfloat16_t {
  std::uint16_t value;

  bfloat16_t() = default;
  template <class T,
            typename std::enable_if<std::is_arithmetic<T>::value || std::is_same<T, half>::value,
                                    int>::type = 0>
  constexpr bfloat16_t(T number)
      : value(static_cast<std::uint16_t>(bangcc::Bfloat16Format::encode(
            static_cast<double>(number), bangcc::Rounding::NearestEven))) {}
  constexpr operator float() const { return bangcc::Bfloat16Format::decode(value); }
};

// NOLINTEND(readability-identifier-naming)

#endif
