// The inner loops of matrix products, compiled once for each instruction set.
#if defined(BANGCC_DOT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BANGCC_DOT_INL_H
#undef BANGCC_DOT_INL_H
#else
#define BANGCC_DOT_INL_H
#endif

#include <array>
#include <cstring>
#include <span>

#include "compute/processor.h"
#include "compute/square-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {

using Sums = hn::ScalableTag<std::int32_t>;
using SumVector = hn::Vec<Sums>;

// A dot-product step multiplies the Elements within each 32-bit lane of inputs and weights, and
// adds them to that lane of the sums. Inputs are stored with the bits of inputOffset flipped.

struct WordDot {
  using Element = std::int16_t;
  static constexpr std::int32_t inputOffset = 0;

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
  static constexpr std::int32_t inputOffset = 0;

  static HWY_INLINE SumVector step(SumVector sums, SumVector inputs, SumVector weights) {
    const Floats d;
    return hn::BitCast(
        Sums(), hn::MulAdd(hn::BitCast(d, inputs), hn::BitCast(d, weights), hn::BitCast(d, sums)));
  }
};

// The instruction takes one side unsigned. Its AVX2 forerunner saturates, so it is not used.
struct ByteDot {
  using Element = std::int8_t;
  static constexpr auto inputOffset = static_cast<std::int32_t>(0x80808080);

  static bool isAvailable() {
    return (HWY_TARGET == HWY_AVX3 && processor.hasDotProduct512) ||
           (HWY_TARGET == HWY_AVX2 && processor.hasDotProduct256);
  }

  static HWY_INLINE SumVector step(SumVector sums, [[maybe_unused]] SumVector inputs,
                                   [[maybe_unused]] SumVector weights) {
#if HWY_TARGET == HWY_AVX3
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums.raw) : "v"(inputs.raw), "v"(weights.raw));
#elif HWY_TARGET == HWY_AVX2
    __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums.raw) : "x"(inputs.raw), "x"(weights.raw));
#endif
    return sums;
  }
};

// What one lane holds of a sum's inputs or weights is a group.
template <class Dot>
constexpr std::size_t groupSize = sizeof(std::int32_t) / sizeof(typename Dot::Element);

// Reads a vector of groups from elements of a type that may be narrower.
template <class Dot, ElementType Type>
struct Groups {
  static constexpr std::size_t bytesOfOne = bytesOf(groupSize<Dot>, Type);
  static constexpr std::size_t bytes = floatLanes * bytesOfOne;

  static HWY_INLINE SumVector read(const std::byte* from) {
    const Sums d;
    const hn::Repartition<typename Dot::Element, Sums> elements;
    const hn::CappedTag<std::uint8_t, bytes> narrow;
    const auto raw = hn::LoadU(narrow, reinterpret_cast<const std::uint8_t*>(from));
    if constexpr (Type == ElementType::Tf32) {
      return hn::ShiftLeft<13>(hn::ShiftRight<13>(hn::BitCast(d, raw)));
    } else if constexpr (bytesOfOne == sizeof(std::int32_t)) {
      return hn::BitCast(d, raw);
    } else if constexpr (isFloat(Type)) {
      using T = std::conditional_t<Type == ElementType::Half, half, bfloat16_t>;
      return hn::BitCast(d, load(elements, reinterpret_cast<const T*>(from)));
    } else if constexpr (Type == ElementType::Int8) {
      const hn::RebindToSigned<decltype(narrow)> signedBytes;
      return hn::BitCast(d, hn::PromoteTo(elements, hn::BitCast(signedBytes, raw)));
    } else {
      // Each nibble goes to the top of its element, and comes down with its sign.
      constexpr int bits = 8 * sizeof(typename Dot::Element);
      const hn::RepartitionToWide<decltype(elements)> wide;
      const auto pairs = hn::PromoteTo(wide, raw);
      const auto tops =
          hn::Or(hn::ShiftLeft<bits - 4>(pairs), hn::ShiftLeft<(2 * bits) - 8>(pairs));
      return hn::BitCast(d, hn::ShiftRight<bits - 4>(hn::BitCast(elements, tops)));
    }
  }
};

// Calls the function with the Groups for one of the types that the Dot can take.
template <class Dot, class Function>
HWY_INLINE void withGroups(ElementType type, Function function) {
  using enum ElementType;
  if constexpr (std::is_same_v<Dot, FloatDot>) {
    if (type == Half) return function(Groups<Dot, Half>());
    if (type == Bfloat16) return function(Groups<Dot, Bfloat16>());
    if (type == Tf32) return function(Groups<Dot, Tf32>());
  } else {
    if (type == Int4) return function(Groups<Dot, Int4>());
    if (std::is_same_v<Dot, WordDot> && type == Int8) return function(Groups<Dot, Int8>());
  }
  function(Groups<Dot, elementType<typename Dot::Element>()>());
}

// Groups of inputs that lie together, at a distance from their row's first. A row's runs meet the
// weights one after another.
struct Run {
  std::uint32_t offset;
  std::uint32_t steps;
};
using Runs = std::span<const Run>;

// A tile of sums fills the registers: tileRows pixels by one panel of output channels.
constexpr std::size_t tileRows = 6;
constexpr std::size_t panelVectors = HWY_TARGET == HWY_AVX3 ? 4 : 2;
constexpr std::size_t panelWidth = panelVectors * floatLanes;

// The panel holds, for each step, one group of every channel. Each channel's sums begin at its
// start.
template <class Dot, std::size_t Rows, std::size_t Vectors>
HWY_NOINLINE void multiplyTile(std::int32_t* tile, const std::int32_t* starts,
                               const std::byte* const* rows, Runs runs, const std::int32_t* panel) {
  const Sums d;
  std::array<SumVector, Rows * Vectors> sums;
#pragma GCC unroll 24
  for (std::size_t i = 0; i < sums.size(); ++i)
    sums[i] = hn::Load(d, starts + (i % Vectors * floatLanes));

  for (const Run run : runs) {
    std::size_t at = run.offset;
    const std::size_t end = at + run.steps;
    do {
      std::array<SumVector, Vectors> weights;
#pragma GCC unroll 4
      for (std::size_t i = 0; i < Vectors; ++i) weights[i] = hn::Load(d, panel + (i * floatLanes));
#pragma GCC unroll 6
      for (std::size_t row = 0; row < Rows; ++row) {
        std::int32_t bits = 0;
        std::memcpy(&bits, rows[row] + (at * sizeof bits), sizeof bits);
        const SumVector group = hn::Set(d, bits);
#pragma GCC unroll 4
        for (std::size_t i = 0; i < Vectors; ++i) {
          SumVector& sum = sums[(row * Vectors) + i];
          sum = Dot::step(sum, group, weights[i]);
        }
      }
      panel += Vectors * floatLanes;
    } while (++at != end);
  }
#pragma GCC unroll 24
  for (std::size_t i = 0; i < sums.size(); ++i) hn::Store(sums[i], d, tile + (i * floatLanes));
}

// The same for up to tileRows rows, and a panel whose width in vectors is a power of two.
template <class Dot, std::size_t Vectors = panelVectors>
HWY_INLINE void multiplyPanel(std::int32_t* tile, const std::int32_t* starts,
                              std::span<const std::byte* const> rows, Runs runs,
                              const std::int32_t* panel, std::size_t width) {
  if constexpr (Vectors > 1) {
    if (width < Vectors * floatLanes)
      return multiplyPanel<Dot, Vectors / 2>(tile, starts, rows, runs, panel, width);
  }
  if (rows.size() == tileRows)
    return multiplyTile<Dot, tileRows, Vectors>(tile, starts, rows.data(), runs, panel);
  std::size_t row = 0;
  for (; row + 2 <= rows.size(); row += 2)
    multiplyTile<Dot, 2, Vectors>(tile + (row * width), starts, &rows[row], runs, panel);
  if (row < rows.size())
    multiplyTile<Dot, 1, Vectors>(tile + (row * width), starts, &rows[row], runs, panel);
}

// The distances of a vector's worth of filters from the first of them.
using FilterOffsets = std::array<std::ptrdiff_t, floatLanes>;

// The sums of one row with filters that are not in a panel. The lanes go along the filters, so the
// order of a sum differs, and runs are whole vectors.
template <class Dot, class Weights>
HWY_INLINE SumVector multiplyFilters(const std::byte* row, Runs runs, const std::byte* filters,
                                     const FilterOffsets& offsets) {
  const Sums d;
  constexpr std::size_t together = 4;
  std::array<SumVector, floatLanes> parts;
  for (std::size_t first = 0; first < floatLanes; first += together) {
    std::array<SumVector, together> sums;
    sums.fill(hn::Zero(d));
    auto excess = sums;
    const std::byte* next = filters;
    for (const Run run : runs) {
      const auto* in = reinterpret_cast<const std::int32_t*>(row) + run.offset;
      for (std::size_t at = 0; at < run.steps; at += floatLanes, next += Weights::bytes) {
        const SumVector inputs = hn::LoadU(d, in + at);
#pragma GCC unroll 4
        for (std::size_t i = 0; i < together; ++i) {
          const SumVector weights = Weights::read(next + offsets[first + i]);
          sums[i] = Dot::step(sums[i], inputs, weights);
          if constexpr (Dot::inputOffset != 0)
            excess[i] = Dot::step(excess[i], hn::Set(d, Dot::inputOffset), weights);
        }
      }
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < together; ++i) parts[first + i] = hn::Sub(sums[i], excess[i]);
  }
  SumVector total = hn::Zero(d);
  transposeSquare(d, [&](std::size_t i) BANGCC_LAMBDA { return parts[i]; },
                  [&](std::size_t, SumVector part) BANGCC_LAMBDA { total = hn::Add(total, part); });
  return total;
}

}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
