// The inner loop of matrix products, compiled once for each instruction set.
#if defined(BANGCC_DOT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BANGCC_DOT_INL_H
#undef BANGCC_DOT_INL_H
#else
#define BANGCC_DOT_INL_H
#endif

#include <array>
#include <cstring>

#include "compute/processor.h"
#include "compute/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {

using Sums = hn::ScalableTag<std::int32_t>;
using SumVector = hn::Vec<Sums>;

// A dot-product step multiplies the Elements within each 32-bit lane of inputs and weights, and
// adds them to that lane of the sums. Weights are stored with weightOffset added.

struct WordDot {
  using Element = std::int16_t;
  static constexpr int weightOffset = 0;

  static HWY_INLINE SumVector step(SumVector sums, SumVector inputs, SumVector weights) {
    const Sums d;
    const hn::Repartition<Element, Sums> words;
    SumVector odd = hn::Zero(d);
    const SumVector even = hn::ReorderWidenMulAccumulate(
        d, hn::BitCast(words, inputs), hn::BitCast(words, weights), hn::Zero(d), odd);
    return hn::Add(sums, hn::RearrangeToOddPlusEven(even, odd));
  }
};

struct FloatDot {
  using Element = float;
  static constexpr int weightOffset = 0;

  static HWY_INLINE SumVector step(SumVector sums, SumVector inputs, SumVector weights) {
    const Floats d;
    return hn::BitCast(
        Sums(), hn::MulAdd(hn::BitCast(d, inputs), hn::BitCast(d, weights), hn::BitCast(d, sums)));
  }
};

// The instruction takes one side unsigned. Its AVX2 forerunner saturates, so it is not used.
struct ByteDot {
  using Element = std::int8_t;
  static constexpr int weightOffset = 128;

  static bool isAvailable() {
    return (HWY_TARGET == HWY_AVX3 && processor.hasDotProduct512) ||
           (HWY_TARGET == HWY_AVX2 && processor.hasDotProduct256);
  }

  static HWY_INLINE SumVector step(SumVector sums, [[maybe_unused]] SumVector inputs,
                                   [[maybe_unused]] SumVector weights) {
#if HWY_TARGET == HWY_AVX3
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums.raw) : "v"(weights.raw), "v"(inputs.raw));
#elif HWY_TARGET == HWY_AVX2
    __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums.raw) : "x"(weights.raw), "x"(inputs.raw));
#endif
    return sums;
  }
};

// A tile of sums fills the registers: tileRows pixels by one panel of output channels.
constexpr std::size_t tileRows = 6;
constexpr std::size_t panelVectors = HWY_TARGET == HWY_AVX3 ? 4 : 2;
constexpr std::size_t panelWidth = panelVectors * floatLanes;

// Inputs are rows of 32-bit groups. The panel holds, for each step, one group of every channel.
template <class Dot, std::size_t Rows>
HWY_NOINLINE void multiplyTile(std::int32_t* tile, const std::int32_t* starts,
                               const std::int32_t* inputs, std::size_t rowStride,
                               const std::int32_t* panel, std::size_t steps) {
  const Sums d;
  std::array<SumVector, Rows * panelVectors> sums;
#pragma GCC unroll 24
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = hn::Set(d, starts[i / panelVectors]);

  for (std::size_t step = 0; step < steps; ++step, panel += panelWidth) {
    std::array<SumVector, panelVectors> weights;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < panelVectors; ++i)
      weights[i] = hn::Load(d, panel + (i * floatLanes));
#pragma GCC unroll 6
    for (std::size_t row = 0; row < Rows; ++row) {
      const SumVector group = hn::Set(d, inputs[(row * rowStride) + step]);
#pragma GCC unroll 4
      for (std::size_t i = 0; i < panelVectors; ++i) {
        SumVector& sum = sums[(row * panelVectors) + i];
        sum = Dot::step(sum, group, weights[i]);
      }
    }
  }
#pragma GCC unroll 24
  for (std::size_t i = 0; i < sums.size(); ++i) hn::Store(sums[i], d, tile + (i * floatLanes));
}

}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
