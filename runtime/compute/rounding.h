// Rounding one float or double, free of branches so that loops around it vectorise.
#pragma once

#include "bangcc/element_type.h"
#include "compute/scalar_semantics.h"

namespace bangcc::compute {

// The bits that a float keeps as each type whose exponents it shares.
constexpr std::uint32_t keptBits(ElementType type) {
  return type == ElementType::Bfloat16 ? 0xffff0000 : type == ElementType::Tf32 ? 0xffffe000 : ~0U;
}

template <class T, int Bits = 8 * sizeof(T), class W>
BANGCC_INLINE T toInteger(Rounding mode, W value, bool nanGivesZero) {
  constexpr auto least = static_cast<W>(std::numeric_limits<T>::min() >> (width<T> - Bits));
  constexpr auto most = static_cast<W>(std::numeric_limits<T>::max() >> (width<T> - Bits));
  // A cast truncates by itself.
  if (mode != Rounding::TowardZero) value = roundToInteger(mode, value);
  const bool givesZero = nanGivesZero && std::isnan(value);
  if constexpr (Bits < std::numeric_limits<W>::digits) {
    value = value < most ? value : most;
    return static_cast<T>(givesZero ? 0
                                    : static_cast < std::conditional_t<Bits<32, int, T>>(
                                                        value > least ? value : least));
  } else {
    return givesZero      ? 0
           : value < most ? static_cast<T>(value > least ? value : least)
                          : std::numeric_limits<T>::max();
  }
}

// To the values that a floating-point type has.
template <ElementType To, class W>
BANGCC_INLINE W toFormat(Rounding mode, W value) {
  using Bits = std::conditional_t<sizeof(W) == 4, std::uint32_t, std::uint64_t>;
  const auto bits = std::bit_cast<Bits>(value);
  const bool isNegative = static_cast<std::make_signed_t<Bits>>(bits) < 0;
  if constexpr (sizeof(W) == 4 && To != ElementType::Half) {
    constexpr Bits unit = -keptBits(To);
    const auto goesOutAt = [&](int quarters) {
      return roundsAway(mode, isNegative, (bits & unit) != 0, quarters, 2);
    };
    const Bits carry = goesOutAt(1)   ? unit - 1
                       : goesOutAt(2) ? unit / 2
                       : goesOutAt(3) ? (unit / 2) - 1
                                      : 0;
    constexpr Bits quiet = 0x400000;
    return std::bit_cast<W>(std::isnan(value) ? bits | quiet : (bits + carry) & -unit);
  } else {
    // A multiple of the type's last place at that magnitude is a whole number of them.
    constexpr W lastPlace = To == ElementType::Half ? 0x1p-10 : -keptBits(To) * 0x1p-23;
    constexpr W minNormal = To == ElementType::Half ? 0x1p-14 : 0x1p-126;
    constexpr W largest = (2 - lastPlace) * (To == ElementType::Half ? 0x1p15 : 0x1p127);
    constexpr auto one = std::bit_cast<Bits>(W{1});
    constexpr auto exponentBits = std::bit_cast<Bits>(std::numeric_limits<W>::infinity());
    const Bits unit = std::max(bits & exponentBits, std::bit_cast<Bits>(minNormal)) -
                      (one - std::bit_cast<Bits>(lastPlace));
    const W rounded =
        roundToInteger(mode, value * std::bit_cast<W>((2 * one) - unit)) * std::bit_cast<W>(unit);
    // The next multiple becomes Inf as it is stored.
    const bool stopsAtLargest = !roundsAway(mode, isNegative, true, 2, 1) &&
                                std::fabs(value) > largest && !std::isinf(value);
    return stopsAtLargest ? std::copysign(largest, value) : rounded;
  }
}

}  // namespace bangcc::compute
