#include "compute/rows.h"

#include "compute/move.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/rows.cpp"
#include <hwy/foreach_target.h>

#include "compute/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

constexpr std::size_t maxWidth = 64;

void countMatches(const RowTask& task, double* counts) {
  const Floats d;
  const hn::RebindToSigned<Floats> words;
  constexpr std::size_t together = 8;
  for (std::size_t row = 0; row < rowCount; row += together) {
    std::array<hn::Vec<decltype(words)>, together> matches;
    matches.fill(hn::Zero(words));
    for (std::size_t column = 0; column < task.width; column += floatLanes) {
      std::array<FloatVector, together> bins;
      for (std::size_t i = 0; i < together; ++i)
        bins[i] = load(d, task.rows + ((row + i) * task.width) + column);
      for (std::size_t at = column; at < task.count; at += task.width) {
        const FloatVector values = load(d, task.values + at, std::min(floatLanes, task.count - at));
        for (std::size_t i = 0; i < together; ++i) {
          matches[i] = hn::IfThenElse(hn::RebindMask(words, hn::Eq(values, bins[i])),
                                      hn::Add(matches[i], hn::Set(words, 1)), matches[i]);
        }
      }
    }
    for (std::size_t i = 0; i < together; ++i)
      counts[row + i] = hn::GetLane(hn::SumOfLanes(words, matches[i]));
  }
}

// The products are exact, so fusing them changes nothing.
template <class W, std::size_t Width>
HWY_NOINLINE void integrateAs(const RowTask& task, double scale, double* sums) {
  const hn::ScalableTag<W> d;
  constexpr std::size_t lanes = hn::MaxLanes(d);
  HWY_ALIGN float transposed[Width * Width];
  HWY_ALIGN W columns[Width * Width];
  transpose(sizeof(float), transposed, task.rows, Width, Width);
  std::copy_n(transposed, Width * Width, columns);
  double last = 0;
  for (std::size_t first = 0; first < task.count; first += Width) {
    std::array<hn::Vec<decltype(d)>, Width / lanes> dots;
    dots.fill(hn::Zero(d));
    for (std::size_t i = 0; i < Width; ++i) {
      const auto value = hn::Set(d, task.values[first + i]);
      for (std::size_t at = 0; at < dots.size(); ++at)
        dots[at] = hn::MulAdd(value, hn::Load(d, columns + (i * Width) + (at * lanes)), dots[at]);
    }
    HWY_ALIGN W results[Width];
    for (std::size_t at = 0; at < dots.size(); ++at) hn::Store(dots[at], d, results + (at * lanes));
    for (std::size_t row = 0; row < Width; ++row) sums[first + row] = last + (scale * results[row]);
    last += scale * results[Width - 1];
  }
}

void integrate(const RowTask& task, bool isOfBytes, double scale, double* sums) {
  if (isOfBytes) return integrateAs<float, maxWidth>(task, scale, sums);
  task.width == maxWidth / 2 ? integrateAs<double, maxWidth / 2>(task, scale, sums)
                             : integrateAs<double, maxWidth / 4>(task, scale, sums);
}

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
BANGCC_DISPATCH(countMatches)
BANGCC_DISPATCH(integrate)
#endif
