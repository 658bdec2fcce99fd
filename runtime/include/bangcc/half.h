// The types half and bfloat16_t. The translator's parse has them built in; in translated code they
// are trivial classes that follow the same rules.
#ifndef BANGCC_HALF_H
#define BANGCC_HALF_H

#include <cstdint>
#include <type_traits>

#ifdef __BANGCC_PARSE__

typedef __fp16 half;
// Clang's own __bf16 does not convert to or from a half.
typedef _Float16 bfloat16_t;

#else

#include "half_bits.h"

// In C++11 a constexpr method is const.
#if __cplusplus >= 201402L
#define BANGCC_CONSTEXPR14 constexpr
#else
#define BANGCC_CONSTEXPR14
#endif

namespace bangcc {

template <class T>
struct IsInteger
    : std::integral_constant<bool,
                             std::is_integral<T>::value ||
                                 (std::is_enum<T>::value && std::is_convertible<T, int>::value)> {};
template <class T>
struct IsNumber
    : std::integral_constant<bool, IsInteger<T>::value || std::is_floating_point<T>::value> {};
template <bool Condition, class T = int>
using If = typename std::enable_if<Condition, T>::type;

// Argument-dependent lookup searches this namespace, so it must have no functions.
namespace builtin {

// Rounds and saturates as the running core does.
struct Half {
  using Format = HalfFormat;

  template <class T>
  static BANGCC_INLINE std::uint16_t encode(T value) {
    return saturate(std::is_floating_point<T>::value && sizeof(T) > sizeof(float) &&
                            value != static_cast<T>(static_cast<float>(value))
                        ? narrowInSoftware(static_cast<double>(value), Rounding::NearestEven)
                        : narrow<Rounding::NearestEven>(static_cast<float>(value)));
  }
  static BANGCC_INLINE float decode(std::uint16_t bits) { return widen(bits); }
  static BANGCC_INLINE std::uint16_t result(float value) { return saturate(roundResult(value)); }
  static BANGCC_INLINE std::uint16_t sum(float a, float b, std::uint16_t aBits,
                                         std::uint16_t bBits) {
    return saturate(roundSum(a, b, aBits, bBits));
  }
};

struct Bfloat16 {
  using Format = Bfloat16Format;

  template <class T>
  static BANGCC_INLINE std::uint16_t encode(T value) {
    return std::is_same<T, float>::value ? result(static_cast<float>(value))
                                         : static_cast<std::uint16_t>(Format::encode(
                                               static_cast<double>(value), Rounding::NearestEven));
  }
  static BANGCC_INLINE float decode(std::uint16_t bits) {
    return __builtin_bit_cast(float, std::uint32_t{bits} << 16);
  }
  static BANGCC_INLINE std::uint16_t result(float value) {
    const auto bits = __builtin_bit_cast(std::uint32_t, value);
    const bool isNan = (bits & ~FloatFormat::signBit) > FloatFormat::infinity;
    return static_cast<std::uint16_t>(
        (isNan ? bits | FloatFormat::quietNan : bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
  }
  static BANGCC_INLINE std::uint16_t sum(float a, float b, std::uint16_t /*aBits*/,
                                         std::uint16_t /*bBits*/) {
    return result(a + b);
  }
};

// Operators are friends: at file scope they would compete in every expression with an enum.
#define BANGCC_WITH_OTHER(op, Result)                                 \
  template <class T, If<IsNumber<T>::value || IsOther<T>::value> = 0> \
  friend constexpr BANGCC_INLINE Result operator op(Float16 a, T b) { \
    return static_cast<Common<T>>(a) op static_cast<Common<T>>(b);    \
  }                                                                   \
  template <class T, If<IsNumber<T>::value> = 0>                      \
  friend constexpr BANGCC_INLINE Result operator op(T a, Float16 b) { \
    return static_cast<Common<T>>(a) op static_cast<Common<T>>(b);    \
  }

#define BANGCC_COMPARE(op)                                                \
  friend constexpr BANGCC_INLINE bool operator op(Float16 a, Float16 b) { \
    return static_cast<float>(a) op static_cast<float>(b);                \
  }                                                                       \
  BANGCC_WITH_OTHER(op, bool)

// The compound forms are members, because GCC binds no reference to a packed field.
#define BANGCC_ARITHMETIC(op, rounded)                                                         \
  friend constexpr BANGCC_INLINE Float16 operator op(Float16 left, Float16 right) {            \
    const float a = left;                                                                      \
    const float b = right;                                                                     \
    return __builtin_is_constant_evaluated() ? Float16(a op b) : Float16(Bits{Kind::rounded}); \
  }                                                                                            \
  BANGCC_WITH_OTHER(op, Common<T>)                                                             \
  template <class T>                                                                           \
  BANGCC_CONSTEXPR14 BANGCC_INLINE Float16& operator op## = (T other) {                        \
    return *this = *this op other;                                                             \
  }                                                                                            \
  template <class T>                                                                           \
  Float16 operator op## = (T other) volatile {                                                 \
    return *this = Float16(*this) op other;                                                    \
  }                                                                                            \
  template <class T, class Same,                                                               \
            If<std::is_integral<T>::value && std::is_same<Same, Float16>::value> = 0>          \
  friend constexpr T& operator op## = (T & a, Same b) {                                        \
    a = static_cast<typename std::remove_cv<T>::type>(a op b);                                 \
    return a;                                                                                  \
  }

#define BANGCC_STEP(op, compound)                                        \
  BANGCC_CONSTEXPR14 Float16& operator op() { return *this compound 1; } \
  Float16 operator op() volatile { return *this compound 1; }            \
  BANGCC_CONSTEXPR14 Float16 operator op(int) {                          \
    const Float16 before = *this;                                        \
    *this compound 1;                                                    \
    return before;                                                       \
  }                                                                      \
  Float16 operator op(int) volatile {                                    \
    const Float16 before = *this;                                        \
    *this = op Float16(before);                                          \
    return before;                                                       \
  }

// NOLINTBEGIN(misc-unconventional-assign-operator): GCC warns of an unused volatile reference
// Being packed itself lets a packed struct pack it.
template <class Kind>
struct __attribute__((packed, aligned(2))) Float16 {
  using OtherKind =
      Float16<typename std::conditional<std::is_same<Kind, Half>::value, Bfloat16, Half>::type>;
  template <class T>
  using IsOther = std::is_same<T, OtherKind>;
  // The type that an operator works in when its other operand is a T.
  template <class T>
  using Common = typename std::conditional<
      std::is_floating_point<T>::value, T,
      typename std::conditional<IsOther<T>::value, float, Float16>::type>::type;
  struct Bits {
    std::uint16_t value;
  };

  std::uint16_t bits;

  Float16() = default;
  constexpr explicit Float16(Bits raw) : bits(raw.value) {}
  template <class T, If<IsNumber<T>::value> = 0>
  constexpr BANGCC_INLINE Float16(T value)
      : bits(__builtin_is_constant_evaluated()
                 ? static_cast<std::uint16_t>(
                       Kind::Format::encode(static_cast<double>(value), Rounding::NearestEven))
                 : Kind::encode(value)) {}
  template <class T, If<IsOther<T>::value> = 0>
  constexpr Float16(T other) : Float16(static_cast<float>(other)) {}
  template <class T, If<std::is_enum<T>::value && !IsInteger<T>::value> = 0>
  constexpr explicit Float16(T scoped) : Float16(static_cast<double>(scoped)) {}

  // Templates, because a real copy constructor or assignment would make the type non-trivial.
  template <class = void>
  Float16(const volatile Float16& other) : bits(other.bits) {}
  template <class = void>
  Float16 operator=(Float16 other) volatile {
    bits = other.bits;
    return other;
  }
  template <class T, If<std::is_same<T, Float16>::value> = 0>
  Float16& operator=(const volatile T& other) {
    bits = other.bits;
    return *this;
  }

  constexpr BANGCC_INLINE operator float() const {
    return __builtin_is_constant_evaluated() ? Kind::Format::decode(bits) : Kind::decode(bits);
  }
  operator float() const volatile { return Kind::decode(bits); }

  friend constexpr Float16 operator+(Float16 a) { return a; }
  friend constexpr Float16 operator-(Float16 a) {
    return Float16(Bits{static_cast<std::uint16_t>(a.bits ^ Kind::Format::signBit)});
  }

  BANGCC_COMPARE(==)
  BANGCC_COMPARE(!=)
  BANGCC_COMPARE(<)
  BANGCC_COMPARE(<=)
  BANGCC_COMPARE(>)
  BANGCC_COMPARE(>=)
  BANGCC_ARITHMETIC(+, sum(a, b, left.bits, right.bits))
  BANGCC_ARITHMETIC(-, sum(a, -b, left.bits, right.bits))
  BANGCC_ARITHMETIC(*, result(a* b))
  BANGCC_ARITHMETIC(/, result(a / b))
  BANGCC_STEP(++, +=)
  BANGCC_STEP(--, -=)
};
// NOLINTEND(misc-unconventional-assign-operator)

#undef BANGCC_STEP
#undef BANGCC_ARITHMETIC
#undef BANGCC_COMPARE
#undef BANGCC_WITH_OTHER

}  // namespace builtin
}  // namespace bangcc

#undef BANGCC_CONSTEXPR14

using half = bangcc::builtin::Float16<bangcc::builtin::Half>;
using bfloat16_t = bangcc::builtin::Float16<bangcc::builtin::Bfloat16>;

#endif

namespace bangcc {

template <class T>
struct IsFloat16
    : std::integral_constant<
          bool, std::is_same<typename std::remove_cv<T>::type, half>::value ||
                    std::is_same<typename std::remove_cv<T>::type, bfloat16_t>::value> {};

}  // namespace bangcc

#endif
