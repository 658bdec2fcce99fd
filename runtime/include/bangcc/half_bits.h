// Scalar operations on the bits of a half, rounded as the running core rounds.
#ifndef BANGCC_HALF_BITS_H
#define BANGCC_HALF_BITS_H

#include <cstdint>

#include "narrow_float.h"
#include "registers.h"

// A build of libcnrt that need not be fast defines this as nothing.
#ifndef BANGCC_ALWAYS_INLINE
#define BANGCC_ALWAYS_INLINE __attribute__((always_inline))
#endif
#define BANGCC_INLINE BANGCC_ALWAYS_INLINE inline
#define BANGCC_UNLIKELY(condition) __builtin_expect(static_cast<long>(condition), 0L)

namespace bangcc {

// A half in lane 0; the other lanes mean nothing. A chain of operations then stays in the vector
// registers, which cuts its latency.
using HalfRegister = std::uint16_t __attribute__((vector_size(16)));

// HalfFormat's conversions, kept out of the user's loops.
BANGCC_API __attribute__((const)) float widenInSoftware(HalfRegister bits) noexcept;
BANGCC_API __attribute__((const)) HalfRegister narrowInSoftware(double value,
                                                                Rounding mode) noexcept;
// The largest number, which stands in for Inf and NaN on some chips.
BANGCC_API __attribute__((const, cold)) HalfRegister
largestFor(HalfRegister infinityOrNan) noexcept;

// The instructions are written as assembly because the choice is made at run time: the user's
// code is not compiled for a processor that has them.
BANGCC_INLINE float widen(std::uint16_t bits) {
  if (__builtin_constant_p(bits)) return HalfFormat::decode(bits);
  const HalfRegister first = {bits};
#ifdef __x86_64__
  const HalfRegister lanes = __builtin_shufflevector(first, first, 0, -1, -1, -1, -1, -1, -1, -1);
  if (BANGCC_UNLIKELY(!hasHalfInstructions)) return widenInSoftware(lanes);
  float value;
  __asm__ volatile("vcvtph2ps %1, %0" : "=x"(value) : "x"(lanes));
  return value;
#else
  return widenInSoftware(first);
#endif
}

template <Rounding Mode>
BANGCC_INLINE HalfRegister narrow(float value) {
  static_assert(Mode == Rounding::NearestEven || Mode == Rounding::TowardZero, "no instruction");
  if (__builtin_constant_p(value))
    return HalfRegister{static_cast<std::uint16_t>(HalfFormat::encode(value, Mode))};
#ifdef __x86_64__
  if (!BANGCC_UNLIKELY(!hasHalfInstructions)) {
    HalfRegister bits;
    __asm__ volatile("vcvtps2ph %2, %1, %0"
                     : "=x"(bits)
                     : "x"(value), "i"(Mode == Rounding::TowardZero ? 3 : 0));
    return bits;
  }
#endif
  return narrowInSoftware(value, Mode);
}

BANGCC_INLINE std::uint16_t saturate(HalfRegister bits) {
  if (BANGCC_UNLIKELY((~bits[0] & HalfFormat::infinity) == 0) && read(Saturates) != 0)
    bits = largestFor(bits);
  return bits[0];
}

// Rounding a product or quotient to float first never changes the half that it rounds to.
BANGCC_INLINE HalfRegister roundResult(float value) {
  return read(TruncatesHalf) != 0 ? narrow<Rounding::TowardZero>(value)
                                  : narrow<Rounding::NearestEven>(value);
}

// Float can lose a tiny term of a sum altogether, yet that term can take a truncated sum one step
// down. Only terms whose exponents are far apart are at risk.
BANGCC_INLINE HalfRegister roundSum(float a, float b, std::uint16_t aBits, std::uint16_t bBits) {
  constexpr int far = 14 << 10;
  const int distance = (aBits & 0x7fff) - (bBits & 0x7fff);
  if (BANGCC_UNLIKELY(static_cast<unsigned>(distance + far) > 2 * far) && a * b < 0 &&
      read(TruncatesHalf) != 0) {
    return narrowInSoftware(static_cast<double>(a) + b, Rounding::TowardZero);
  }
  return roundResult(a + b);
}

}  // namespace bangcc

#endif
