// The floating-point types as vectors of float, compiled once for each instruction set.
#if defined(BANGCC_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BANGCC_VECTORS_INL_H
#undef BANGCC_VECTORS_INL_H
#else
#define BANGCC_VECTORS_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <cstring>
#include <limits>

#include "bangcc/element_type.h"
#include "bangcc/half.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
constexpr std::size_t floatLanes = hn::MaxLanes(Floats());

// Highway's own emulation of the conversions neither rounds nor knows Inf.
constexpr bool convertsHalf = HWY_TARGET != HWY_SSSE3;

template <class D>
HWY_INLINE hn::Vec<D> load(D d, const float* from) {
  return hn::LoadU(d, from);
}

template <class D>
HWY_INLINE hn::Vec<D> load(D d, const half* from) {
  if constexpr (convertsHalf) {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<hwy::float16_t, D>(),
                                      reinterpret_cast<const hwy::float16_t*>(from)));
  } else {
    std::array<float, hn::MaxLanes(D())> wide;
    for (float& value : wide) value = HalfFormat::decode(from++->bits);
    return hn::LoadU(d, wide.data());
  }
}

template <class D>
HWY_INLINE hn::Vec<D> load(D d, const bfloat16_t* from) {
  const auto bits = hn::LoadU(hn::Rebind<std::uint16_t, D>(), &from->value);
  return hn::BitCast(d, hn::ShiftLeft<16>(hn::PromoteTo(hn::RebindToUnsigned<D>(), bits)));
}

// Highway's own conversion truncates.
template <class D>
HWY_INLINE void store(D /*d*/, hn::Vec<D> values, bfloat16_t* to) {
  const hn::RebindToUnsigned<D> words;
  const auto bits = hn::BitCast(words, values);
  const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(words, 1));
  const auto rounded = hn::IfThenElse(hn::RebindMask(words, hn::IsNaN(values)),
                                      hn::Or(bits, hn::Set(words, 0x400000)),
                                      hn::Add(bits, hn::Add(odd, hn::Set(words, 0x7fff))));
  const hn::Rebind<std::uint16_t, D> halves;
  hn::StoreU(
      hn::DemoteTo(halves, hn::BitCast(hn::RebindToSigned<D>(), hn::ShiftRight<16>(rounded))),
      halves, &to->value);
}

template <class D>
HWY_INLINE void store(D d, hn::Vec<D> values, float* to) {
  hn::StoreU(values, d, to);
}

// Rounds to nearest, ties to even.
template <class D>
HWY_INLINE void store(D d, hn::Vec<D> values, half* to) {
  if constexpr (convertsHalf) {
    const hn::Rebind<hwy::float16_t, D> halves;
    hn::StoreU(hn::DemoteTo(halves, values), halves, reinterpret_cast<hwy::float16_t*>(to));
  } else {
    std::array<float, hn::MaxLanes(D())> wide;
    hn::StoreU(values, d, wide.data());
    for (const float value : wide) {
      to++->bits = static_cast<std::uint16_t>(HalfFormat::encode(value, Rounding::NearestEven));
    }
  }
}

// The lanes past count are NaN.
template <class D, class T>
HWY_INLINE hn::Vec<D> load(D d, const T* from, std::size_t count) {
  if (HWY_LIKELY(count == hn::Lanes(d))) return load(d, from);
  std::array<T, hn::MaxLanes(D())> padded;
  std::memset(static_cast<void*>(padded.data()), 0xff, sizeof padded);
  std::memcpy(padded.data(), from, count * sizeof(T));
  return load(d, padded.data());
}

template <class D, class T>
HWY_INLINE void store(D d, hn::Vec<D> values, T* to, std::size_t count) {
  if (HWY_LIKELY(count == hn::Lanes(d))) {
    store(d, values, to);
    return;
  }
  std::array<T, hn::MaxLanes(D())> padded;
  store(d, values, padded.data());
  std::memcpy(to, padded.data(), count * sizeof(T));
}

// Where the chip has no Inf or NaN, the largest T stands in for them.
template <class T, class D>
HWY_INLINE hn::Vec<D> saturateIf(bool saturates, D d, hn::Vec<D> values) {
  if (!saturates) return values;
  const auto largest = hn::Set(d, std::is_same_v<T, half> ? HalfFormat::decode(HalfFormat::largest)
                                                          : std::numeric_limits<float>::max());
  return hn::Max(hn::IfThenElse(hn::Lt(values, largest), values, largest), hn::Neg(largest));
}

// Calls step(first, count) for each whole vector, and for what is left.
template <class D, class Step>
HWY_INLINE void forEachVector(D d, std::size_t count, Step step) {
  std::size_t first = 0;
  for (; first + hn::Lanes(d) <= count; first += hn::Lanes(d)) step(first, hn::Lanes(d));
  if (first < count) step(first, count - first);
}

template <class Function>
HWY_INLINE auto withFloatType(ElementType type, Function function) {
  if (type == ElementType::Half) return function(half());
  return type == ElementType::Bfloat16 ? function(bfloat16_t()) : function(float());
}

}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#ifndef BANGCC_LAMBDA
// Lambdas take neither the instruction set nor inlining from the function around them.
#define BANGCC_LAMBDA __attribute__((always_inline)) HWY_ATTR
#endif

#endif
