// Slow, plain arithmetic to compare the runtime with. It shares no code with the runtime.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <random>
#include <vector>

#include <bang.h>

namespace oracle {

inline half halfFromBits(unsigned bits) {
  return half(half::Bits{static_cast<std::uint16_t>(bits)});
}

inline double valueOf(float value) { return value; }
inline double valueOf(half value) {
  const int exponent = (value.bits >> 10) & 31;
  const int fraction = value.bits & 1023;
  const double sign = value.bits >> 15 != 0 ? -1 : 1;
  if (exponent == 31) return fraction == 0 ? sign * HUGE_VAL : std::nan("");
  return sign * std::ldexp(exponent == 0 ? fraction : 1024 + fraction, std::max(exponent, 1) - 25);
}

// The nearest T, or for a half the next one toward zero.
template <class T>
double rounded(long double exact, bool saturates, bool truncates = false) {
  const double largest = std::is_same_v<T, half> ? 65504 : FLT_MAX;
  double result = static_cast<float>(exact);
  if (std::is_same_v<T, half> && std::isfinite(exact) && exact != 0) {
    const long double step = std::ldexp(1.0L, std::max(std::ilogb(exact), -14) - 10);
    result = static_cast<double>(
        step * (truncates ? std::trunc(exact / step) : std::nearbyint(exact / step)));
    if (std::abs(result) > largest) result = std::copysign(truncates ? largest : HUGE_VAL, result);
  }
  if (!saturates) return result;
  return std::isnan(result) ? largest : std::clamp(result, -largest, largest);
}

inline testing::AssertionResult same(double actual, double expected) {
  if ((actual == expected && std::signbit(actual) == std::signbit(expected)) ||
      (std::isnan(actual) && std::isnan(expected))) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << actual << " is not " << expected;
}

// Any bit patterns, with plenty of NaN, Inf, zeros, subnormals and extremes.
template <class T>
std::vector<T> anyValues(std::size_t count, std::mt19937& random) {
  constexpr std::uint32_t special[] = {0, 0x7f800000, 0x7fc00000, 0x7f7fffff,
                                       1, 0x7c00,     0x7e00,     0x7bff};
  std::vector<T> values(count);
  for (T& value : values) {
    auto bits = static_cast<std::uint32_t>(random());
    if (random() % 4 == 0) bits = special[random() % 8] | (bits & (1U << ((8 * sizeof(T)) - 1)));
    std::memcpy(static_cast<void*>(&value), &bits, sizeof value);
  }
  return values;
}

// Multiples of 1/8, so that any sum of them is exact in float.
template <class T>
std::vector<T> tameValues(std::size_t count, std::mt19937& random) {
  std::vector<T> values(count);
  for (T& value : values)
    value = static_cast<T>(static_cast<float>(static_cast<int>(random() % 2001) - 1000) / 8);
  return values;
}

inline unsigned between(unsigned least, unsigned most, std::mt19937& random) {
  return least + static_cast<unsigned>(random() % (most - least + 1));
}

}  // namespace oracle
