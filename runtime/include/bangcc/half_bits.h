// Scalar operations on the bits of a half, rounded as the running core rounds.
#ifndef BANGCC_HALF_BITS_H
#define BANGCC_HALF_BITS_H

#include <cstdint>

#include "narrow_float.h"
#include "registers.h"

#define BANGCC_INLINE __attribute__((always_inline)) inline
#define BANGCC_UNLIKELY(condition) __builtin_expect(static_cast<long>(condition), 0L)

namespace bangcc {

// HalfFormat's conversions, kept out of the user's loops.
BANGCC_API __attribute__((const)) float widenInSoftware(std::uint16_t bits) noexcept;
BANGCC_API __attribute__((const)) std::uint16_t narrowInSoftware(double value,
                                                                 Rounding mode) noexcept;

// The instructions are written as assembly because the choice is made at run time: the user's
// code is not compiled for a processor that has them.
#ifdef __x86_64__
using HalfRegister = std::uint16_t __attribute__((vector_size(16)));
#endif

BANGCC_INLINE float widen(std::uint16_t bits) {
  if (__builtin_constant_p(bits)) return HalfFormat::decode(bits);
#ifdef __x86_64__
  if (!BANGCC_UNLIKELY(!hasHalfInstructions)) {
    float value;
    __asm__ volatile("vcvtph2ps %1, %0" : "=x"(value) : "x"(HalfRegister{bits}));
    return value;
  }
#endif
  return widenInSoftware(bits);
}

template <Rounding Mode>
BANGCC_INLINE std::uint16_t narrow(float value) {
  static_assert(Mode == Rounding::NearestEven || Mode == Rounding::TowardZero, "no instruction");
  if (__builtin_constant_p(value)) return static_cast<std::uint16_t>(HalfFormat::encode(value, Mode));
#ifdef __x86_64__
  if (!BANGCC_UNLIKELY(!hasHalfInstructions)) {
    HalfRegister bits;
    __asm__ volatile("vcvtps2ph %2, %1, %0"
                     : "=x"(bits)
                     : "x"(value), "i"(Mode == Rounding::TowardZero ? 3 : 0));
    return bits[0];
  }
#endif
  return narrowInSoftware(value, Mode);
}

// Where the chip has no Inf or NaN, the largest number stands in for them.
BANGCC_INLINE std::uint16_t saturate(std::uint16_t bits) {
  if (BANGCC_UNLIKELY((~bits & HalfFormat::infinity) == 0) && read(Saturates) != 0) {
    const bool minusInfinity = bits == (HalfFormat::signBit | HalfFormat::infinity);
    return HalfFormat::largest | (minusInfinity ? HalfFormat::signBit : 0);
  }
  return bits;
}

// Rounding a product or quotient to float first never changes the half that it rounds to.
BANGCC_INLINE std::uint16_t roundResult(float value) {
  return saturate(read(TruncatesHalf) != 0 ? narrow<Rounding::TowardZero>(value)
                                           : narrow<Rounding::NearestEven>(value));
}

BANGCC_INLINE std::uint16_t roundSum(float a, float b) {
  const float sum = a + b;
  // Float can lose a tiny term altogether, yet that term takes a truncated sum one step down.
  // Only the larger term can do so, and only from 0.5 up.
  if (BANGCC_UNLIKELY(sum * sum >= 0.25F && (sum == a || sum == b)) && read(TruncatesHalf) != 0) {
    return saturate(narrowInSoftware(static_cast<double>(a) + b, Rounding::TowardZero));
  }
  return roundResult(sum);
}

}  // namespace bangcc

#endif
