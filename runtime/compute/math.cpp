// The Wide operations of element_ops.def. They are worked out in double, so that the float is
// almost always the nearest one, with or without fused multiply-add.
#include <array>
#include <cmath>
#include <numbers>

#include "compute/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/math.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "compute/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

using Doubles = hn::ScalableTag<double>;
using Wide = hn::Vec<Doubles>;

HWY_INLINE Wide all(double value) { return hn::Set(Doubles(), value); }
HWY_INLINE Wide times(Wide x, double factor) { return hn::Mul(x, all(factor)); }

// Highway's functions know neither NaN nor the ends of their range.
HWY_INLINE Wide keepNan(Wide x, Wide result) { return hn::IfThenElse(hn::IsNaN(x), x, result); }

// Far enough to overflow and underflow a float.
HWY_INLINE Wide exponential(Wide x) {
  return keepNan(x, hn::Exp(Doubles(), hn::Clamp(x, all(-200), all(200))));
}

HWY_INLINE Wide logarithm(Wide x) {
  const Wide special = hn::IfThenElse(hn::Eq(x, all(0)), all(-HUGE_VAL),
                                      hn::IfThenElse(hn::Lt(x, all(0)), all(NAN), x));
  return hn::IfThenElse(hn::And(hn::Gt(x, all(0)), hn::IsFinite(x)), hn::Log(Doubles(), x),
                        special);
}

template <bool IsSine>
HWY_INLINE Wide sineOrCosine(Wide x) {
  const Doubles d;
  constexpr double highwayLimit = 39000;
  if (HWY_LIKELY(hn::AllFalse(d, hn::Gt(hn::Abs(x), all(highwayLimit))))) {
    return keepNan(x, IsSine ? hn::Sin(d, x) : hn::Cos(d, x));
  }
  std::array<double, hn::MaxLanes(Doubles())> lanes{};
  hn::StoreU(x, d, lanes.data());
  for (double& lane : lanes) lane = IsSine ? std::sin(lane) : std::cos(lane);
  return hn::LoadU(d, lanes.data());
}

HWY_INLINE Wide hyperbolicTangent(Wide x) { return keepNan(x, hn::Tanh(Doubles(), x)); }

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

template <class Function>
HWY_INLINE void loop(void* dst, const void* src, std::size_t count, Function function) {
  const hn::Rebind<float, Doubles> narrow;
  forEachVector(narrow, count, [&](std::size_t at, std::size_t lanes) BANGCC_LAMBDA {
    const Wide a =
        hn::PromoteTo(Doubles(), load(narrow, static_cast<const float*>(src) + at, lanes));
    store(narrow, hn::DemoteTo(narrow, function(a)), static_cast<float*>(dst) + at, lanes);
  });
}

#define BANGCC_CASE_Any(name, meaning)
#define BANGCC_CASE_Real(name, meaning)
#define BANGCC_CASE_Whole(name, meaning)
#define BANGCC_CASE_Bits(name, meaning)
#define BANGCC_CASE_Wide(name, meaning)                                   \
  case Op::name:                                                          \
    return [](void* dst, const void* src, const void*, std::size_t count) \
               HWY_ATTR { loop(dst, src, count, [](Wide a) BANGCC_LAMBDA { return meaning; }); };

Kernel mathKernelFor(Op op) {
  switch (op) {
#define BANGCC_OP(name, domain, meaning) BANGCC_CASE_##domain(name, meaning)
#include "bangcc/element_ops.def"
    default: return nullptr;
  }
}

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bangcc::compute {

HWY_EXPORT(mathKernelFor);

Kernel mathKernelFor(Op op) { return HWY_DYNAMIC_DISPATCH(mathKernelFor)(op); }

}  // namespace bangcc::compute
#endif
