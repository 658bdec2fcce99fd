// What the translator wraps around the places where the classes half and bfloat16_t cannot act as
// built-in types. Each leaves other types alone, because one template serves many.
#ifndef BANGCC_HALF_REWRITES_H
#define BANGCC_HALF_REWRITES_H

#include <type_traits>
#include <utility>

#include "half.h"

namespace bangcc {

// One operand of ?:. Conversions go one way only, so the other operand decides the type.
template <class T>
struct Arm {
  T value;

  constexpr explicit Arm(T operand) : value(operand) {}
  template <class Integer, If<IsInteger<Integer>::value> = 0>
  constexpr Arm(Integer integer) : value(integer) {}
  template <class Float,
            If<std::is_floating_point<Float>::value || std::is_same<Float, T>::value> = 0>
  constexpr operator Float() const {
    return value;
  }
};

// Has a type if A or B is a class of ours, and the other is a different number.
template <class A, class B, class = void>
struct MixedType {};
template <class A, class B>
struct MixedType<A, B,
                 If<!std::is_same<A, B>::value && (IsFloat16<A>::value || IsFloat16<B>::value) &&
                        (IsFloat16<A>::value || IsNumber<A>::value) &&
                        (IsFloat16<B>::value || IsNumber<B>::value),
                    void>> {
  using type = decltype(std::declval<A>() + std::declval<B>());
};

template <class Other, class T>
constexpr typename MixedType<typename std::decay<T>::type, typename std::decay<Other>::type>::type
convertForChoice(T&& operand, int /*preferred*/) {
  return operand;
}
template <class Other, class T>
constexpr T convertForChoice(T&& operand, long /*otherwise*/) {
  return static_cast<T&&>(operand);
}

}  // namespace bangcc

// NOLINTBEGIN(bugprone-std-namespace-modification): the standard allows these
namespace std {
template <class Kind, class T>
struct common_type<bangcc::builtin::Float16<Kind>, T>
    : conditional<
          is_same<typename decay<T>::type, bangcc::builtin::Float16<Kind>>::value, decay<T>,
          bangcc::MixedType<bangcc::builtin::Float16<Kind>, typename decay<T>::type>>::type {};
template <class T, class Kind>
struct common_type<T, bangcc::builtin::Float16<Kind>>
    : common_type<bangcc::builtin::Float16<Kind>, typename decay<T>::type> {};
template <class A, class B>
struct common_type<bangcc::builtin::Float16<A>, bangcc::builtin::Float16<B>>
    : conditional<is_same<A, B>::value, bangcc::builtin::Float16<A>, float> {};
}  // namespace std
// NOLINTEND(bugprone-std-namespace-modification)

// c ? a : b  ->  __bangcc_chosen(c ? __bangcc_arm(a) : b)
template <class T>
constexpr typename std::conditional<bangcc::IsFloat16<T>::value, bangcc::Arm<T>, T>::type
__bangcc_arm(T value) {
  return typename std::conditional<bangcc::IsFloat16<T>::value, bangcc::Arm<T>, T>::type(value);
}
template <class T>
constexpr T __bangcc_chosen(T value) {
  return value;
}
template <class T>
constexpr T __bangcc_chosen(bangcc::Arm<T> arm) {
  return arm.value;
}

// The same where the result may be an lvalue. It repeats the operands, so it is not for long
// chains.
template <class Other, class T>
constexpr auto __bangcc_operand(T&& operand)
    -> decltype(bangcc::convertForChoice<Other>(static_cast<T&&>(operand), 0)) {
  return bangcc::convertForChoice<Other>(static_cast<T&&>(operand), 0);
}
#define BANGCC_CHOOSE(condition, a, b) \
  (condition ? __bangcc_operand<decltype(b)> a : __bangcc_operand<decltype(a)> b)

template <class T>
constexpr typename std::conditional<bangcc::IsFloat16<T>::value, double, T>::type __bangcc_vararg(
    T value) {
  return value;
}

// They keep the layout of a struct as it is with built-in types.
#define BANGCC_PACKED __attribute__((__packed__))
#define BANGCC_PAD_TO(alignment) char : 0 __attribute__((__aligned__(alignment)));

// A literal such as 3.14h.
constexpr half __bangcc_half(double value) {
  return half(half::Bits{static_cast<std::uint16_t>(
      bangcc::HalfFormat::encode(value, bangcc::Rounding::NearestEven))});
}

#endif
