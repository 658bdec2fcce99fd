// Scalar functions that cncc accepts and standard C++ finds ambiguous.
#ifndef BANGCC_SCALAR_MATH_H
#define BANGCC_SCALAR_MATH_H

#include <algorithm>
#include <cmath>

#include "half.h"

// A half is computed on as a float. Templates, so that no other argument converts to half.
#define BANGCC_MATH_ON_HALF(name)                                                \
  namespace std {                                                                \
  template <class T, typename enable_if<is_same<T, half>::value, int>::type = 0> \
  auto name(T x) -> decltype(name(0.0F)) {                                       \
    return name(static_cast<float>(x));                                          \
  }                                                                              \
  }                                                                              \
  using std::name;

// NOLINTBEGIN(bugprone-std-namespace-modification): programs call these as std::name
BANGCC_MATH_ON_HALF(abs)
BANGCC_MATH_ON_HALF(fabs)
BANGCC_MATH_ON_HALF(sqrt)
BANGCC_MATH_ON_HALF(exp)
BANGCC_MATH_ON_HALF(log)
BANGCC_MATH_ON_HALF(sin)
BANGCC_MATH_ON_HALF(cos)
BANGCC_MATH_ON_HALF(tanh)
BANGCC_MATH_ON_HALF(floor)
BANGCC_MATH_ON_HALF(ceil)
BANGCC_MATH_ON_HALF(round)
BANGCC_MATH_ON_HALF(log2)
BANGCC_MATH_ON_HALF(exp2)
BANGCC_MATH_ON_HALF(trunc)
BANGCC_MATH_ON_HALF(isfinite)
BANGCC_MATH_ON_HALF(isnan)
BANGCC_MATH_ON_HALF(isinf)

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
template <class A, class B>
using BangccIfMixed =
    typename enable_if<!is_same<A, B>::value &&
                           (is_floating_point<A>::value || is_same<A, half>::value) &&
                           (is_floating_point<B>::value || is_same<B, half>::value),
                       float>::type;
template <class A, class B>
BangccIfMixed<A, B> min(A a, B b) {
  return min(static_cast<float>(a), static_cast<float>(b));
}
template <class A, class B>
BangccIfMixed<A, B> max(A a, B b) {
  return max(static_cast<float>(a), static_cast<float>(b));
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

#undef BANGCC_MATH_ON_HALF

#endif
