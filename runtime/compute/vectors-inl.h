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
#include "compute/scalar_semantics.h"

#ifndef BANGCC_LAMBDA
// Lambdas take neither the instruction set nor inlining from the function around them.
#define BANGCC_LAMBDA __attribute__((always_inline)) HWY_ATTR
#endif

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using FloatVector = hn::Vec<Floats>;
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
    auto values = hn::PromoteTo(d, hn::LoadU(hn::Rebind<hwy::float16_t, D>(),
                                             reinterpret_cast<const hwy::float16_t*>(from)));
#if HWY_ARCH_X86
    // Or Clang would compare the halves instead, one at a time.
    __asm__("" : "+v"(values.raw));
#endif
    return values;
  } else {
    std::array<float, hn::MaxLanes(D())> wide;
    for (float& value : wide) value = HalfFormat::decode(from++->bits);
    return hn::LoadU(d, wide.data());
  }
}

template <class D>
HWY_INLINE hn::Vec<D> load(D d, const bfloat16_t* from) {
  const auto bits = hn::LoadU(hn::Rebind<std::uint16_t, D>(), &from->bits);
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
  hn::StoreU(hn::TruncateTo(halves, hn::ShiftRight<16>(rounded)), halves, &to->bits);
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

// Room for the end of a vector, so that it can be worked on as a whole one.
struct alignas(64) Padded {
  std::uint8_t bytes[64];

  // The rest is NaN.
  HWY_INLINE void read(const void* from, std::size_t size) {
    if constexpr (HWY_TARGET == HWY_AVX3) {
      const hn::ScalableTag<std::uint8_t> d;
      const auto mask = hn::FirstN(d, size);
      const auto given = hn::MaskedLoad(mask, d, static_cast<const std::uint8_t*>(from));
      hn::Store(hn::IfThenElse(mask, given, hn::Set(d, 0xff)), d, bytes);
    } else {
      std::memset(bytes, 0xff, sizeof bytes);
      std::memcpy(bytes, from, size);
    }
  }
  HWY_INLINE void write(void* to, std::size_t size) const {
    if constexpr (HWY_TARGET == HWY_AVX3) {
      const hn::ScalableTag<std::uint8_t> d;
      hn::BlendedStore(hn::Load(d, bytes), hn::FirstN(d, size), d, static_cast<std::uint8_t*>(to));
    } else {
      std::memcpy(to, bytes, size);
    }
  }
};

// The lanes past count are NaN.
template <class D, class T>
HWY_INLINE hn::Vec<D> load(D d, const T* from, std::size_t count) {
  if (HWY_LIKELY(count == hn::Lanes(d))) return load(d, from);
  Padded padded;
  padded.read(from, count * sizeof(T));
  return load(d, reinterpret_cast<const T*>(padded.bytes));
}

template <class D, class T>
HWY_INLINE void store(D d, hn::Vec<D> values, T* to, std::size_t count) {
  if (HWY_LIKELY(count == hn::Lanes(d))) {
    store(d, values, to);
    return;
  }
  Padded padded;
  store(d, values, reinterpret_cast<T*>(padded.bytes));
  padded.write(to, count * sizeof(T));
}

// Applies a scalar function, which the compiler turns back into vector instructions.
template <class D, class Function>
HWY_INLINE hn::Vec<D> lanewise(D d, Function function, hn::Vec<D> a, hn::Vec<D> b) {
  constexpr std::size_t lanes = hn::MaxLanes(D());
  HWY_ALIGN hn::TFromD<D> first[lanes];
  HWY_ALIGN hn::TFromD<D> second[lanes];
  HWY_ALIGN hn::TFromD<D> results[lanes];
  hn::Store(a, d, first);
  hn::Store(b, d, second);
  BANGCC_AT_ONCE(lanes)
  for (std::size_t lane = 0; lane < lanes; ++lane)
    results[lane] = function(first[lane], second[lane]);
  return hn::Load(d, results);
}

// Where the chip has no Inf or NaN, the largest T stands in for them.
template <class T, class D>
HWY_INLINE hn::Vec<D> saturateIf(bool saturates, D d, hn::Vec<D> values) {
  if (!saturates) return values;
  const auto largest = hn::Set(d, std::is_same_v<T, half> ? HalfFormat::decode(HalfFormat::largest)
                                                          : std::numeric_limits<float>::max());
  // The x86 minimum gives its second operand for a NaN. Arm's keeps a signalling one.
  if constexpr (!HWY_ARCH_X86) values = hn::IfThenElse(hn::IsNaN(values), largest, values);
  return hn::Max(hn::Min(values, largest), hn::Neg(largest));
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

#endif
