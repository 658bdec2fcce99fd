// The Wide operations of element_ops.def. They are worked out in double, so that the float is
// almost always the nearest one, with or without fused multiply-add.
#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/math.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "compute/semantics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

using Doubles = hn::ScalableTag<double>;
using Wide = hn::Vec<Doubles>;

HWY_INLINE Wide all(double value) { return hn::Set(Doubles(), value); }
HWY_INLINE Wide times(Wide x, double factor) { return hn::Mul(x, all(factor)); }

// Highway's functions know neither NaN nor the ends of their range.
HWY_INLINE Wide keepNan(Wide x, Wide result) { return hn::IfThenElse(hn::IsNaN(x), x, result); }

// Far enough for an exponential to overflow and underflow a float.
HWY_INLINE Wide limited(Wide x) { return hn::Clamp(x, all(-200), all(200)); }

// Highway's takes half as long again, to reach the ends of a double's range.
HWY_INLINE Wide exponential(Wide x) {
  const Wide wholeNumberShift = all(0x1.8p52);
  const Wide shifted = hn::MulAdd(limited(x), all(std::numbers::log2e), wholeNumberShift);
  const Wide power = hn::Sub(shifted, wholeNumberShift);
  // The first part of ln 2 is short, so its product is exact.
  const Wide rest = hn::NegMulAdd(power, all(0x1.a39ef35793c76p-33),
                                  hn::NegMulAdd(power, all(0x1.62e42feep-1), limited(x)));
  double factorial = 479001600;
  Wide series = all(1 / factorial);
#pragma GCC unroll 12
  for (int degree = 12; degree > 0; --degree)
    series = hn::MulAdd(series, rest, all(1 / (factorial /= degree)));
  const hn::RebindToUnsigned<Doubles> bits;
  return keepNan(x, hn::BitCast(Doubles(), hn::Add(hn::BitCast(bits, series),
                                                   hn::ShiftLeft<52>(hn::BitCast(bits, shifted)))));
}

// For arguments that are rare, and that the C library knows what to do with.
HWY_NOINLINE Wide byLibrary(double (*function)(double, double), Wide a, Wide b) {
  return lanewise(Doubles(), function, a, b);
}

// Gives a logarithm of x its values at and beyond the ends of its range.
HWY_INLINE Wide withPoles(Wide x, Wide result) {
  const auto isOrdinary = hn::And(hn::Gt(x, all(0)), hn::Lt(x, all(HUGE_VAL)));
  if (HWY_LIKELY(hn::AllTrue(Doubles(), isOrdinary))) return result;
  return hn::IfThenElse(isOrdinary, result,
                        hn::IfThenElse(hn::Eq(x, all(0)), all(-HUGE_VAL),
                                       hn::IfThenElse(hn::Lt(x, all(0)), all(NAN), x)));
}

HWY_INLINE Wide logarithm(Wide x) { return withPoles(x, hn::Log(Doubles(), x)); }

HWY_INLINE Wide log1p(Wide x) { return withPoles(hn::Add(x, all(1)), hn::Log1p(Doubles(), x)); }

template <bool IsSine>
HWY_INLINE Wide sinOrCos(Wide x) {
  const Doubles d;
  constexpr double highwayLimit = 39000;
  if (HWY_LIKELY(hn::AllFalse(d, hn::Gt(hn::Abs(x), all(highwayLimit))))) {
    return keepNan(x, IsSine ? hn::Sin(d, x) : hn::Cos(d, x));
  }
  return byLibrary([](double a, double) { return IsSine ? std::sin(a) : std::cos(a); }, x, x);
}

HWY_INLINE Wide tanh(Wide x) { return keepNan(x, hn::Tanh(Doubles(), x)); }

HWY_INLINE Wide sigmoid(Wide x) {
  return hn::Div(all(1), hn::Add(all(1), exponential(hn::Neg(x))));
}

HWY_INLINE Wide softplus(Wide x) {
  return keepNan(
      x, hn::Add(hn::Max(x, all(0)), hn::Log1p(Doubles(), exponential(hn::Neg(hn::Abs(x))))));
}

// The tanh form, which is the one that the manual's error figures fit.
HWY_INLINE Wide gelu(Wide x) {
  const Wide cubic = hn::Add(x, times(hn::Mul(x, hn::Mul(x, x)), 0.044715));
  return hn::Mul(x, sigmoid(times(cubic, 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi)));
}

HWY_INLINE Wide cosh(Wide x) {
  const Wide rising = exponential(x);
  return times(hn::Add(rising, hn::Div(all(1), rising)), 0.5);
}

// The square of any float fits. Near zero the sum would lose the argument's digits.
HWY_INLINE Wide asinh(Wide x) {
  const Wide square = hn::Mul(x, x);
  const Wide magnitude = logarithm(hn::Add(hn::Abs(x), hn::Sqrt(hn::Add(square, all(1)))));
  return hn::IfThenElse(hn::Lt(square, all(1e-6)),
                        hn::Mul(x, hn::Sub(all(1), times(square, 1.0 / 6))),
                        hn::CopySign(magnitude, x));
}

HWY_INLINE Wide acosh(Wide x) {
  const Wide sum = hn::Add(x, hn::Sqrt(hn::Sub(hn::Mul(x, x), all(1))));
  return logarithm(hn::IfThenElse(hn::Lt(x, all(1)), all(NAN), sum));
}

HWY_INLINE Wide atanh(Wide x) {
  const Wide size = hn::Abs(x);
  return hn::CopySign(times(log1p(hn::Div(hn::Add(size, size), hn::Sub(all(1), size))), 0.5), x);
}

// erf(x) / x up to 4, where a float becomes 1, interpolated at the Chebyshev nodes of x^2 / 8 - 1.
// Its relative error is 2e-12.
HWY_INLINE Wide erf(Wide x) {
  constexpr double coefficients[] = {
      -4.467242670949822e-06, 1.3246133141674834e-05,  -1.326038092692012e-05,
      3.11212894080648e-05,   -0.00012508945346589515, 0.0002990814426379683,
      -0.000606629705621115,  0.0012724411639804154,   -0.0025816672387885308,
      0.004864544485112429,   -0.008605022613664765,   0.014345773496301898,
      -0.022473827344932043,  0.03306145939747024,     -0.04576507787849921,
      0.0598868010406377,     -0.0747278678383607,     0.09020900079987182,
      -0.10771044247615774,   0.13167511672717516,     -0.17657623330158756,
      0.35353099564409746};
  const Wide near = hn::Clamp(x, all(-4), all(4));
  const Wide t = hn::Sub(times(hn::Mul(near, near), 0.125), all(1));
  Wide odd = all(0);
  Wide even = all(0);
  for (std::size_t at = 0; at < std::size(coefficients); at += 2) {
    odd = hn::MulAdd(odd, hn::Mul(t, t), all(coefficients[at]));
    even = hn::MulAdd(even, hn::Mul(t, t), all(coefficients[at + 1]));
  }
  return keepNan(x, hn::Mul(near, hn::MulAdd(odd, t, even)));
}

HWY_INLINE Wide power(Wide base, Wide exponent) {
  const Doubles d;
  if (HWY_UNLIKELY(!hn::AllFalse(d, hn::IsInf(exponent))))
    return byLibrary(std::pow, base, exponent);
  Wide result = exponential(hn::Mul(exponent, logarithm(hn::Abs(base))));
  const auto isNegative = hn::RebindMask(d, hn::Lt(hn::BitCast(hn::RebindToSigned<Doubles>(), base),
                                                   hn::Zero(hn::RebindToSigned<Doubles>())));
  if (!hn::AllFalse(d, isNegative)) {
    const Wide halved = times(exponent, 0.5);
    const Wide parity = hn::Sub(halved, hn::Floor(halved));
    result = hn::IfThenElse(hn::Eq(parity, all(0.5)), hn::CopySign(result, base), result);
    const auto isRoot = hn::And(hn::Lt(base, all(0)), hn::Lt(hn::Floor(exponent), exponent));
    result = hn::IfThenElse(hn::And(isRoot, hn::IsFinite(base)), all(NAN), result);
  }
  return hn::IfThenElse(hn::Or(hn::Eq(base, all(1)), hn::Eq(exponent, all(0))), all(1), result);
}

HWY_INLINE Wide atan2(Wide y, Wide x) {
  const Doubles d;
  const Wide slope = hn::Abs(hn::Div(y, x));
  // Two zeros or two infinities.
  const auto hasNoSlope = hn::AndNot(hn::Or(hn::IsNaN(x), hn::IsNaN(y)), hn::IsNaN(slope));
  if (HWY_UNLIKELY(!hn::AllFalse(d, hasNoSlope))) return byLibrary(std::atan2, y, x);
  const Wide acute = hn::Atan(d, slope);
  const auto isLeft = hn::Lt(hn::CopySign(all(1), x), all(0));
  return keepNan(
      slope, hn::CopySign(hn::IfThenElse(isLeft, hn::Sub(all(std::numbers::pi), acute), acute), y));
}

// With a quotient of 27 bits, the division cannot round to a whole number and the rest is exact.
HWY_INLINE Wide fmod(Wide a, Wide b) {
  const Wide whole = hn::Trunc(hn::Div(a, b));
  if (HWY_UNLIKELY(
          !hn::AllFalse(Doubles(), hn::Or(hn::Gt(hn::Abs(whole), all(0x1p27)), hn::IsInf(b)))))
    return byLibrary(std::fmod, a, b);
  return hn::CopySign(hn::Sub(a, hn::Mul(whole, b)), a);
}

template <class Function>
HWY_INLINE FloatVector inDouble(Function function, FloatVector a, FloatVector b) {
  const hn::Half<Floats> halves;
  const auto onHalf = [&](auto x, auto y) BANGCC_LAMBDA {
    return hn::DemoteTo(halves, function(hn::PromoteTo(Doubles(), x), hn::PromoteTo(Doubles(), y)));
  };
  return hn::Combine(Floats(), onHalf(hn::UpperHalf(halves, a), hn::UpperHalf(halves, b)),
                     onHalf(hn::LowerHalf(halves, a), hn::LowerHalf(halves, b)));
}

}  // namespace

#define BANGCC_DEFINE_Any(name, semantics)
#define BANGCC_DEFINE_Float(name, semantics)
#define BANGCC_DEFINE_Integer(name, semantics)
#define BANGCC_DEFINE_Bits(name, semantics)
#define BANGCC_DEFINE_Wide(name, semantics)                                                     \
  FloatVector Semantics<Op::name>::onFloats(FloatVector x, FloatVector y) {                     \
    return inDouble([](Wide a, [[maybe_unused]] Wide b) BANGCC_LAMBDA { return semantics; }, x, \
                    y);                                                                         \
  }
#define BANGCC_OP(name, domain, semantics) BANGCC_DEFINE_##domain(name, semantics)
#include "bangcc/element_ops.def"

}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
