// Conversions to and from narrow floating-point formats in plain integer code: the meaning that
// every faster path must match. Nothing is reassigned, so that they are constant in C++11 too.
#ifndef BANGCC_NARROW_FLOAT_H
#define BANGCC_NARROW_FLOAT_H

#include <cstdint>

namespace bangcc {

enum class Rounding : std::uint8_t {
  NearestEven,
  TowardZero,
  Down,
  Up,
  AwayFromZero,
  NearestAway,
  NearestUp
};

// Whether a magnitude that was cut short by rest, out of 2 * tie, goes up by one.
constexpr bool roundsAway(Rounding mode, bool negative, bool odd, std::uint64_t rest,
                          std::uint64_t tie) {
  return mode == Rounding::NearestEven   ? rest > tie || (rest == tie && odd)
         : mode == Rounding::NearestAway ? rest >= tie
         : mode == Rounding::NearestUp   ? rest > tie || (rest == tie && !negative)
         : mode == Rounding::Down        ? rest != 0 && negative
         : mode == Rounding::Up          ? rest != 0 && !negative
                                         : rest != 0 && mode == Rounding::AwayFromZero;
}

template <int ExponentBits, int FractionBits>
struct NarrowFloat {
  static constexpr int bias = (1 << (ExponentBits - 1)) - 1;
  static constexpr std::uint32_t signBit = 1U << (ExponentBits + FractionBits);
  static constexpr std::uint32_t infinity = ((1U << ExponentBits) - 1) << FractionBits;
  static constexpr std::uint32_t largest = infinity - 1;
  static constexpr std::uint32_t quietNan = infinity | (1U << (FractionBits - 1));

  static constexpr std::uint32_t encode(double value, Rounding mode) {
    const auto bits = __builtin_bit_cast(std::uint64_t, value);
    const bool negative = (bits >> 63) != 0;
    const std::uint32_t sign = negative ? signBit : 0;
    const int exponent = static_cast<int>((bits >> 52) & 0x7ff) - 1023;
    const std::uint64_t fraction = bits & ((1ULL << 52) - 1);
    if (exponent == 1024) {
      const auto payload = static_cast<std::uint32_t>(fraction >> (52 - FractionBits));
      return sign | (fraction == 0 ? infinity : quietNan | payload);
    }
    if (exponent > bias)
      return sign | (roundsAway(mode, negative, true, 2, 1) ? infinity : largest);

    const int belowNormal = exponent < 1 - bias ? 1 - bias - exponent : 0;
    const int shift = belowNormal > FractionBits + 2 ? 55 : 52 - FractionBits + belowNormal;
    const std::uint64_t significand = exponent == -1023 ? fraction : fraction | (1ULL << 52);
    // The leading one of a normal number carries into the exponent field.
    const int field = belowNormal == 0 ? exponent + bias - 1 : 0;
    const std::uint32_t cut = (static_cast<std::uint32_t>(field) << FractionBits) +
                              static_cast<std::uint32_t>(significand >> shift);
    const bool up = roundsAway(mode, negative, (cut & 1) != 0, significand & ((1ULL << shift) - 1),
                               1ULL << (shift - 1));
    return sign | (cut + (up ? 1 : 0));
  }

  static constexpr float decode(std::uint32_t bits) {
    const std::uint32_t magnitude = bits & (signBit - 1);
    const std::uint32_t shifted = magnitude << (23 - FractionBits);
    const std::uint32_t sign = (bits & signBit) != 0 ? 0x80000000U : 0;
    if (magnitude > infinity) return __builtin_bit_cast(float, sign | 0x7fc00000U | shifted);
    if (magnitude == infinity) return __builtin_bit_cast(float, sign | 0x7f800000U);
    if (bias == 127 || (magnitude >> FractionBits) != 0) {
      return __builtin_bit_cast(float, sign | (shifted + ((127U - bias) << 23)));
    }
    const float unit = __builtin_bit_cast(float, (128U - bias - FractionBits) << 23);
    return static_cast<float>(magnitude) * (sign != 0 ? -unit : unit);
  }
};

using HalfFormat = NarrowFloat<5, 10>;
using Bfloat16Format = NarrowFloat<8, 7>;
using FloatFormat = NarrowFloat<8, 23>;

}  // namespace bangcc

#endif
