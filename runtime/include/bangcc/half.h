// The type half. cncc has it built in, and so does the translator's parse; in translated code it
// is a trivial class that follows the same conversion rules.
#ifndef BANGCC_HALF_H
#define BANGCC_HALF_H

#include <cstdint>
#include <type_traits>

#ifdef __BANGCC_PARSE__

typedef __fp16 half;

#else

#include "half_bits.h"

struct half;

namespace bangcc {

template <class T>
struct IsWhole
    : std::integral_constant<bool,
                             std::is_integral<T>::value ||
                                 (std::is_enum<T>::value && std::is_convertible<T, int>::value)> {};
template <class T>
struct IsNumber
    : std::integral_constant<bool, IsWhole<T>::value || std::is_floating_point<T>::value> {};
template <bool Condition, class T = int>
using If = typename std::enable_if<Condition, T>::type;

// The type that an operator works in when one operand is a half and the other a T.
template <class T>
using WithHalf = typename std::conditional<std::is_floating_point<T>::value, T, half>::type;

template <class T>
constexpr BANGCC_INLINE std::uint16_t convertToHalf(T value) {
  return __builtin_is_constant_evaluated()
             ? static_cast<std::uint16_t>(
                   HalfFormat::encode(static_cast<double>(value), Rounding::NearestEven))
             : saturate(std::is_floating_point<T>::value && sizeof(T) > sizeof(float) &&
                                value != static_cast<T>(static_cast<float>(value))
                            ? narrowInSoftware(static_cast<double>(value), Rounding::NearestEven)
                            : narrow<Rounding::NearestEven>(static_cast<float>(value)));
}

}  // namespace bangcc

// Operators are friends: at file scope they would compete in every expression with an enum.
#define BANGCC_HALF_WITH_NUMBER(op, Result)                                            \
  template <class T, bangcc::If<bangcc::IsNumber<T>::value> = 0>                       \
  friend constexpr BANGCC_INLINE Result operator op(half a, T b) {                     \
    return static_cast<bangcc::WithHalf<T>>(a) op static_cast<bangcc::WithHalf<T>>(b); \
  }                                                                                    \
  template <class T, bangcc::If<bangcc::IsNumber<T>::value> = 0>                       \
  friend constexpr BANGCC_INLINE Result operator op(T a, half b) {                     \
    return static_cast<bangcc::WithHalf<T>>(a) op static_cast<bangcc::WithHalf<T>>(b); \
  }

#define BANGCC_HALF_COMPARISON(op)                                  \
  friend constexpr BANGCC_INLINE bool operator op(half a, half b) { \
    return static_cast<float>(a) op static_cast<float>(b);          \
  }                                                                 \
  BANGCC_HALF_WITH_NUMBER(op, bool)

#define BANGCC_HALF_ARITHMETIC(op, rounded)                                                   \
  friend constexpr BANGCC_INLINE half operator op(half left, half right) {                    \
    const float a = left;                                                                     \
    const float b = right;                                                                    \
    return __builtin_is_constant_evaluated() ? half(a op b)                                   \
                                             : half(Bits{bangcc::saturate(bangcc::rounded)}); \
  }                                                                                           \
  BANGCC_HALF_WITH_NUMBER(op, bangcc::WithHalf<T>)                                            \
  template <class T>                                                                          \
  friend constexpr BANGCC_INLINE half& operator op##=(half & a, T b) {                        \
    return a = a op b;                                                                        \
  }                                                                                           \
  template <class T>                                                                          \
  friend void operator op##=(volatile half& a, T b) {                                         \
    a = half(a) op b;                                                                         \
  }                                                                                           \
  template <class T, bangcc::If<std::is_integral<T>::value> = 0>                              \
  friend constexpr T& operator op##=(T & a, half b) {                                         \
    return a = static_cast<T>(a op b);                                                        \
  }

struct half {
  struct Bits {
    std::uint16_t value;
  };

  std::uint16_t bits;

  half() = default;
  constexpr explicit half(Bits raw) : bits(raw.value) {}
  template <class T, bangcc::If<bangcc::IsNumber<T>::value> = 0>
  constexpr BANGCC_INLINE half(T value) : bits(bangcc::convertToHalf(value)) {}

  // Templates, because a real copy constructor or assignment would make the type non-trivial.
  template <class = void>
  half(const volatile half& other) : bits(other.bits) {}
  template <class = void>
  void operator=(const half& other) volatile {  // NOLINT(misc-unconventional-assign-operator)
    bits = other.bits;
  }
  template <class T, bangcc::If<std::is_same<T, half>::value> = 0>
  half& operator=(const volatile T& other) {
    bits = other.bits;
    return *this;
  }

  constexpr BANGCC_INLINE operator float() const {
    return __builtin_is_constant_evaluated() ? bangcc::HalfFormat::decode(bits)
                                             : bangcc::widen(bits);
  }
  operator float() const volatile { return bangcc::widen(bits); }

  friend constexpr half operator+(half a) { return a; }
  friend constexpr half operator-(half a) {
    return half(Bits{static_cast<std::uint16_t>(a.bits ^ bangcc::HalfFormat::signBit)});
  }

  BANGCC_HALF_COMPARISON(==)
  BANGCC_HALF_COMPARISON(!=)
  BANGCC_HALF_COMPARISON(<)
  BANGCC_HALF_COMPARISON(<=)
  BANGCC_HALF_COMPARISON(>)
  BANGCC_HALF_COMPARISON(>=)
  BANGCC_HALF_ARITHMETIC(+, roundSum(a, b, left.bits, right.bits))
  BANGCC_HALF_ARITHMETIC(-, roundSum(a, -b, left.bits, right.bits))
  BANGCC_HALF_ARITHMETIC(*, roundResult(a* b))
  BANGCC_HALF_ARITHMETIC(/, roundResult(a / b))

  friend half& operator++(half& a) { return a += 1; }
  friend half& operator--(half& a) { return a -= 1; }
  friend half operator++(half& a, int) {
    const half before = a;
    ++a;
    return before;
  }
  friend half operator--(half& a, int) {
    const half before = a;
    --a;
    return before;
  }
};

#undef BANGCC_HALF_ARITHMETIC
#undef BANGCC_HALF_COMPARISON
#undef BANGCC_HALF_WITH_NUMBER

// What the translator wraps around the places where a class cannot act as a built-in type.
// Each leaves other types alone, because one template serves many.
namespace bangcc {

// A half in one arm of ?:. Conversions go one way only, so the other arm decides the type.
struct HalfArm {
  half value;

  constexpr explicit HalfArm(half arm) : value(arm) {}
  template <class T, If<IsWhole<T>::value> = 0>
  constexpr HalfArm(T whole) : value(whole) {}
  template <class T, If<std::is_floating_point<T>::value || std::is_same<T, half>::value> = 0>
  constexpr operator T() const {
    return value;
  }
};

template <class T>
constexpr T arm(T value) {
  return value;
}
constexpr HalfArm arm(half value) { return HalfArm(value); }

template <class T>
constexpr T chosen(T value) {
  return value;
}
constexpr half chosen(HalfArm arm) { return arm.value; }

template <class T>
constexpr T vararg(T value) {
  return value;
}
constexpr double vararg(half value) { return value; }

// A literal such as 3.14h.
constexpr half halfLiteral(double value) {
  return half(
      half::Bits{static_cast<std::uint16_t>(HalfFormat::encode(value, Rounding::NearestEven))});
}

}  // namespace bangcc

#endif
#endif
