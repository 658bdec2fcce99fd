// The helpers that element_ops.def writes its semantics with. They are free of branches, so that
// the compiler can vectorise the loops around them.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>

#include "bangcc/half_bits.h"

namespace bangcc::compute {

template <class T>
constexpr T width = 8 * sizeof(T);

template <class T>
BANGCC_INLINE T onesIf(bool condition) {
  return static_cast<T>(-static_cast<int>(condition));
}

// In a type whose arithmetic cannot overflow.
template <class T>
BANGCC_INLINE auto wrapping(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::make_unsigned_t<decltype(+value)>>(value);
  } else {
    return value;
  }
}

template <class T>
BANGCC_INLINE auto widened(T value) {
  using Wide = std::conditional_t<sizeof(T) < 4, std::int32_t, std::int64_t>;
  return static_cast<Wide>(value);
}

template <class T, class Wide>
BANGCC_INLINE T clampTo(Wide value) {
  return static_cast<T>(
      std::clamp<Wide>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

template <class T>
BANGCC_INLINE auto highProduct(T a, T b) {
  return (wrapping(widened(a)) * wrapping(widened(b))) >> width<T>;
}

template <class T>
BANGCC_INLINE T magnitude(T a) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::fabs(a);
  } else {
    return a < T{0} ? static_cast<T>(-wrapping(a)) : a;
  }
}

// Padding may hold any divisor, so none may trap. Zero gives the bits of undefined memory.
template <class T>
BANGCC_INLINE T quotient(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return a / b;
  } else if constexpr (sizeof(T) == 8) {
    if (b == 0) return static_cast<T>(-1);
    return static_cast<T>(std::is_signed_v<T> && b == static_cast<T>(-1) ? -wrapping(a)
                                                                         : wrapping(a / b));
  } else {
    // Only floating-point division has vector instructions, and it is exact for these.
    using Exact = std::conditional_t<sizeof(T) < 4, float, double>;
    using Range = std::numeric_limits<T>;
    const Exact exact = static_cast<Exact>(a) / static_cast<Exact>(b);
    const bool fits = exact >= Range::min() && exact <= Range::max();
    return static_cast<T>(static_cast<T>(fits ? exact : Range::min()) | onesIf<T>(b == 0));
  }
}

template <class T>
BANGCC_INLINE T remainder(T a, T b) {
  return static_cast<T>(b == 0 ? -1 : wrapping(a) - (wrapping(quotient(a, b)) * wrapping(b)));
}

// Few processors count bits in vectors, but all find a float's exponent.
template <class T>
BANGCC_INLINE int leadingBits(T a) {
  if constexpr (sizeof(T) < 4) {
    const auto bits = static_cast<std::make_unsigned_t<T>>(a < T{0} ? ~a : a);
    return std::countl_zero(bits) - (std::is_signed_v<T> ? 1 : 0);
  } else {
    const auto bits = static_cast<std::int32_t>(a < T{0} ? ~a : a);
    // With the next bit cleared, rounding cannot carry into the highest.
    const int exponent = std::bit_cast<std::int32_t>(static_cast<float>(bits & ~(bits >> 1))) >> 23;
    return bits < 0 ? 0 : std::min(158 - exponent, 32) - (std::is_signed_v<T> ? 1 : 0);
  }
}

BANGCC_INLINE float hypotenuse(double a, double b) {
  return static_cast<float>(std::isinf(a) || std::isinf(b) ? HUGE_VAL
                                                           : std::sqrt((a * a) + (b * b)));
}

// Knuth's two-sum finds what rounding to nearest added.
BANGCC_INLINE float addTowardZero(float a, float b) {
  const float sum = a + b;
  const float partOfB = sum - a;
  const float lost = (a - (sum - partOfB)) + (b - partOfB);
  const bool overflowed = std::isinf(sum) && std::isfinite(a) && std::isfinite(b);
  const bool wentOutward = overflowed || (sum > 0 && lost < 0) || (sum < 0 && lost > 0);
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(sum) - (wentOutward ? 1 : 0));
}

// Softmax spends its time here, so it stays in float. Highway's version fuses multiplies where it
// can, which would make results depend on the processor.
BANGCC_INLINE float exponentialOfFloat(float x) {
  constexpr float wholeNumberShift = 0x1.8p23F;
  x = x < -104 ? -104 : x > 89 ? 89 : x;
  const float shifted = (x * std::numbers::log2e_v<float>)+wholeNumberShift;
  const float power = shifted - wholeNumberShift;
  // The first part of ln 2 is short, so its product is exact.
  const float rest = (x - (power * 0x1.62e4p-1F)) - (power * 0x1.7f7d1cp-20F);
  float series = 1.0F / 5040;
  for (const float factorial : {720.0F, 120.0F, 24.0F, 6.0F, 2.0F})
    series = (series * rest) + (1 / factorial);
  // In two steps, because a float cannot hold every power.
  const auto exponent = static_cast<std::int32_t>(std::bit_cast<std::uint32_t>(shifted) -
                                                  std::bit_cast<std::uint32_t>(wholeNumberShift));
  const auto twoTo = [](std::int32_t n) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(n + 127) << 23);
  };
  return (1 + (rest + (rest * rest * series))) * twoTo(exponent >> 1) *
         twoTo(exponent - (exponent >> 1));
}

// A loop around it vectorises if the mode is a constant.
template <class T>
BANGCC_INLINE T roundToInteger(Rounding mode, T value) {
  constexpr T justUnderHalf = T{0.5} - (std::numeric_limits<T>::epsilon() / 4);
  switch (mode) {
    case Rounding::NearestEven: return std::nearbyint(value);
    case Rounding::TowardZero: return std::trunc(value);
    case Rounding::Down: return std::floor(value);
    case Rounding::Up: return std::ceil(value);
    case Rounding::AwayFromZero: return std::copysign(std::ceil(std::fabs(value)), value);
    case Rounding::NearestAway: return std::trunc(value + std::copysign(justUnderHalf, value));
    case Rounding::NearestUp: {
      const T below = std::floor(value);
      return std::copysign(value - below >= T{0.5} ? below + 1 : below, value);
    }
  }
  __builtin_unreachable();
}

}  // namespace bangcc::compute

// Before a loop whose iterations are independent, even if its arrays are the same.
#ifdef __clang__
#define BANGCC_PRAGMA(text) _Pragma(#text)
#define BANGCC_INDEPENDENT \
  _Pragma("clang loop vectorize(assume_safety) interleave_count(1) unroll(disable)")
// The same, for a loop that is to become one vector operation.
#define BANGCC_AT_ONCE(lanes) BANGCC_INDEPENDENT BANGCC_PRAGMA(clang loop vectorize_width(lanes))
#else
#define BANGCC_AT_ONCE(lanes) BANGCC_INDEPENDENT
#define BANGCC_INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif
