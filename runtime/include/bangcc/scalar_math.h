// Scalar functions that cncc accepts and standard C++ finds ambiguous.
#ifndef BANGCC_SCALAR_MATH_H
#define BANGCC_SCALAR_MATH_H

#include <algorithm>
#include <cmath>

#include "half.h"

namespace bangcc {

template <class... Arguments>
struct HasFloat16 : std::false_type {};
template <class First, class... Rest>
struct HasFloat16<First, Rest...>
    : std::conditional<IsFloat16<First>::value, std::true_type, HasFloat16<Rest...>>::type {};

template <class T>
using Promoted = typename std::conditional<IsFloat16<T>::value, float, T>::type;

// Any standard overload is a better match than one that takes this.
struct AnyFloat {
  float value;

  template <class T, typename std::enable_if<
                         std::is_floating_point<T>::value || IsFloat16<T>::value, int>::type = 0>
  constexpr AnyFloat(T number) : value(static_cast<float>(number)) {}
};

}  // namespace bangcc

// A half or a bfloat16_t is passed as a float. Calls without one never get here.
#define BANGCC_ON_FLOAT16(name)                                                                    \
  namespace std {                                                                                  \
  template <class... Arguments,                                                                    \
            typename enable_if<bangcc::HasFloat16<Arguments...>::value, int>::type = 0>            \
  auto name(Arguments... arguments) -> decltype(name(bangcc::Promoted<Arguments>(arguments)...)) { \
    return name(bangcc::Promoted<Arguments>(arguments)...);                                        \
  }                                                                                                \
  }                                                                                                \
  using std::name;

// NOLINTBEGIN(bugprone-std-namespace-modification): programs call these as std::name
// clang-format off
BANGCC_ON_FLOAT16(abs) BANGCC_ON_FLOAT16(fabs) BANGCC_ON_FLOAT16(fmod) BANGCC_ON_FLOAT16(remainder)
BANGCC_ON_FLOAT16(remquo) BANGCC_ON_FLOAT16(fma) BANGCC_ON_FLOAT16(fmax) BANGCC_ON_FLOAT16(fmin)
BANGCC_ON_FLOAT16(fdim) BANGCC_ON_FLOAT16(exp) BANGCC_ON_FLOAT16(exp2) BANGCC_ON_FLOAT16(expm1)
BANGCC_ON_FLOAT16(log) BANGCC_ON_FLOAT16(log10) BANGCC_ON_FLOAT16(log2) BANGCC_ON_FLOAT16(log1p)
BANGCC_ON_FLOAT16(pow) BANGCC_ON_FLOAT16(sqrt) BANGCC_ON_FLOAT16(cbrt) BANGCC_ON_FLOAT16(hypot)
BANGCC_ON_FLOAT16(sin) BANGCC_ON_FLOAT16(cos) BANGCC_ON_FLOAT16(tan) BANGCC_ON_FLOAT16(asin)
BANGCC_ON_FLOAT16(acos) BANGCC_ON_FLOAT16(atan) BANGCC_ON_FLOAT16(atan2) BANGCC_ON_FLOAT16(sinh)
BANGCC_ON_FLOAT16(cosh) BANGCC_ON_FLOAT16(tanh) BANGCC_ON_FLOAT16(asinh) BANGCC_ON_FLOAT16(acosh)
BANGCC_ON_FLOAT16(atanh) BANGCC_ON_FLOAT16(erf) BANGCC_ON_FLOAT16(erfc) BANGCC_ON_FLOAT16(tgamma)
BANGCC_ON_FLOAT16(lgamma) BANGCC_ON_FLOAT16(ceil) BANGCC_ON_FLOAT16(floor) BANGCC_ON_FLOAT16(trunc)
BANGCC_ON_FLOAT16(round) BANGCC_ON_FLOAT16(lround) BANGCC_ON_FLOAT16(llround) BANGCC_ON_FLOAT16(nearbyint)
BANGCC_ON_FLOAT16(rint) BANGCC_ON_FLOAT16(lrint) BANGCC_ON_FLOAT16(llrint) BANGCC_ON_FLOAT16(frexp)
BANGCC_ON_FLOAT16(ldexp) BANGCC_ON_FLOAT16(modf) BANGCC_ON_FLOAT16(scalbn) BANGCC_ON_FLOAT16(scalbln)
BANGCC_ON_FLOAT16(ilogb) BANGCC_ON_FLOAT16(logb) BANGCC_ON_FLOAT16(copysign) BANGCC_ON_FLOAT16(fpclassify)
BANGCC_ON_FLOAT16(isfinite) BANGCC_ON_FLOAT16(isinf) BANGCC_ON_FLOAT16(isnan) BANGCC_ON_FLOAT16(isnormal)
BANGCC_ON_FLOAT16(signbit) BANGCC_ON_FLOAT16(isgreater) BANGCC_ON_FLOAT16(isgreaterequal) BANGCC_ON_FLOAT16(isless)
BANGCC_ON_FLOAT16(islessequal) BANGCC_ON_FLOAT16(islessgreater) BANGCC_ON_FLOAT16(isunordered)
    // clang-format on

    // The standard has these, but libstdc++ lacked them until GCC 14.
    namespace std {
  using ::acosf;
  using ::asinf;
  using ::atan2f;
  using ::atanf;
  using ::ceilf;
  using ::cosf;
  using ::coshf;
  using ::expf;
  using ::fabsf;
  using ::floorf;
  using ::fmodf;
  using ::log10f;
  using ::logf;
  using ::powf;
  using ::sinf;
  using ::sinhf;
  using ::sqrtf;
  using ::tanf;
  using ::tanhf;
}  // namespace std

// cncc takes two different floating-point types, and computes in float.
namespace std {
constexpr float min(bangcc::AnyFloat a, bangcc::AnyFloat b) {
  return b.value < a.value ? b.value : a.value;
}
constexpr float max(bangcc::AnyFloat a, bangcc::AnyFloat b) {
  return a.value < b.value ? b.value : a.value;
}
}  // namespace std
// NOLINTEND(bugprone-std-namespace-modification)

// cncc has these at file scope. Here device code finds them when the name means nothing else.
namespace bangcc {
template <class A, class B>
auto min(A a, B b) -> decltype(a + b) {
  return b < a ? static_cast<decltype(a + b)>(b) : static_cast<decltype(a + b)>(a);
}
template <class A, class B>
auto max(A a, B b) -> decltype(a + b) {
  return a < b ? static_cast<decltype(a + b)>(b) : static_cast<decltype(a + b)>(a);
}
}  // namespace bangcc

#undef BANGCC_ON_FLOAT16

#endif
