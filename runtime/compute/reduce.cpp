#include "compute/reduce.h"

#include <cmath>

#include "compute/window.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/reduce.cpp"
#include <hwy/foreach_target.h>

#include "compute/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

using FloatVector = hn::Vec<Floats>;

// How many vectors are reduced side by side, to hide the latency of each step.
constexpr std::size_t chains = 4;

// A maximum or minimum passes over a NaN that comes later, and keeps one that it has.
template <ReduceOp Op>
HWY_INLINE FloatVector combine(FloatVector sofar, FloatVector next) {
  if constexpr (Op == ReduceOp::Sum) return hn::Add(sofar, next);
  return hn::IfThenElse(Op == ReduceOp::Max ? hn::Gt(next, sofar) : hn::Lt(next, sofar), next,
                        sofar);
}

template <class Function>
HWY_INLINE auto withOp(ReduceOp op, Function function) {
  if (op == ReduceOp::Sum) return function(std::integral_constant<ReduceOp, ReduceOp::Sum>());
  if (op == ReduceOp::Max) return function(std::integral_constant<ReduceOp, ReduceOp::Max>());
  return function(std::integral_constant<ReduceOp, ReduceOp::Min>());
}

template <ReduceOp Op, class T>
std::uint32_t searchFor(const T* src, std::size_t count) {
  const Floats d;
  std::array<FloatVector, chains> best;
  best.fill(hn::Set(d, Op == ReduceOp::Max ? -INFINITY : INFINITY));
  std::size_t done = 0;
  for (; done + (chains * floatLanes) <= count; done += chains * floatLanes) {
    for (std::size_t i = 0; i < chains; ++i) {
      best[i] = combine<Op>(best[i], load(d, src + done + (i * floatLanes)));
    }
  }
  forEachVector(d, count - done, [&](std::size_t at, std::size_t lanes) BANGCC_LAMBDA {
    best[0] = combine<Op>(best[0], load(d, src + done + at, lanes));
  });
  for (std::size_t i = 1; i < chains; ++i) best[0] = combine<Op>(best[0], best[i]);

  const FloatVector wanted =
      Op == ReduceOp::Max ? hn::MaxOfLanes(d, best[0]) : hn::MinOfLanes(d, best[0]);
  for (std::size_t at = 0; at < count; at += floatLanes) {
    const auto matches = hn::Eq(load(d, src + at, std::min(floatLanes, count - at)), wanted);
    if (!hn::AllFalse(d, matches)) {
      return static_cast<std::uint32_t>(at +
                                        static_cast<std::size_t>(hn::FindFirstTrue(d, matches)));
    }
  }
  return 0;
}

std::uint32_t search(ReduceOp op, ElementType type, const Generation& generation, const void* src,
                     std::size_t count) {
  return withFloatType(type, [&]<class T>(T) BANGCC_LAMBDA {
    const T* values = static_cast<const T*>(src);
    if (generation.searchKeepsLeadingNan && std::isnan(static_cast<float>(*values))) return 0U;
    return op == ReduceOp::Max ? searchFor<ReduceOp::Max>(values, count)
                               : searchFor<ReduceOp::Min>(values, count);
  });
}

void sumBlocks(ElementType type, const Generation& generation, void* dst, const void* src,
               std::size_t blocks) {
  withFloatType(type, [&]<class T>(T) BANGCC_LAMBDA {
    // The one width that every processor has, so that all add in the same order.
    const hn::FixedTag<float, 4> d;
    constexpr std::size_t perBlock = sumBlockBytes / sizeof(T);
    for (std::size_t first = 0; first < blocks * perBlock; first += perBlock) {
      const T* in = static_cast<const T*>(src) + first;
      T* out = static_cast<T*>(dst) + first;
      auto sum = load(d, in);
      for (std::size_t at = 4; at < perBlock; at += 4) sum = hn::Add(sum, load(d, in + at));
      sum = hn::Add(sum, hn::Shuffle1032(sum));
      sum = hn::Add(sum, hn::Shuffle2301(sum));
      if (generation.zeroesAfterBlockSum) std::memset(static_cast<void*>(out), 0, sumBlockBytes);
      store(d, saturateIf<T>(generation.saturates, d, sum), out, 1);
    }
  });
}

// Reduces one window for Count vectors of channels, the last of which has only some lanes.
template <ReduceOp Op, std::size_t Count, class T>
HWY_INLINE void poolChannels(const Generation& generation, const Window& window, T* dst,
                             const T* corner, std::size_t lanes) {
  const Floats d;
  const bool dropsLeadingNan = Op != ReduceOp::Sum && !generation.searchKeepsLeadingNan;
  std::array<FloatVector, Count> results;
  for (std::size_t i = 0; i < Count; ++i) results[i] = load(d, corner + (i * floatLanes), lanes);
  for (std::size_t row = 0; row < window.kernelHeight; ++row) {
    for (std::size_t column = row == 0 ? 1 : 0; column < window.kernelWidth; ++column) {
      const T* in = corner + inputOffset(window, 0, 0, row, column);
      for (std::size_t i = 0; i < Count; ++i) {
        const FloatVector next = load(d, in + (i * floatLanes), lanes);
        if (dropsLeadingNan) results[i] = hn::IfThenElse(hn::IsNaN(results[i]), next, results[i]);
        results[i] = combine<Op>(results[i], next);
      }
    }
  }
  for (std::size_t i = 0; i < Count; ++i) {
    store(d, saturateIf<T>(Op == ReduceOp::Sum && generation.saturates, d, results[i]),
          dst + (i * floatLanes), lanes);
  }
}

template <ReduceOp Op, class T>
void poolAll(const Generation generation, const Window window, T* dst, const T* src) {
  const std::size_t rows = outputHeight(window);
  const std::size_t columns = outputWidth(window);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column, dst += window.channels) {
      const T* corner = src + inputOffset(window, row, column, 0, 0);
      std::size_t done = 0;
      for (; done + (chains * floatLanes) <= window.channels; done += chains * floatLanes) {
        poolChannels<Op, chains>(generation, window, dst + done, corner + done, floatLanes);
      }
      forEachVector(
          Floats(), window.channels - done, [&](std::size_t at, std::size_t lanes) BANGCC_LAMBDA {
            poolChannels<Op, 1>(generation, window, dst + done + at, corner + done + at, lanes);
          });
    }
  }
}

void pool(ReduceOp op, ElementType type, const Generation& generation, void* dst, const void* src,
          const Window& window) {
  withFloatType(type, [&]<class T>(T) BANGCC_LAMBDA {
    withOp(op, [&](auto known) BANGCC_LAMBDA {
      poolAll<known()>(generation, window, static_cast<T*>(dst), static_cast<const T*>(src));
    });
  });
}

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bangcc::compute {

HWY_EXPORT(search);
HWY_EXPORT(sumBlocks);
HWY_EXPORT(pool);

std::uint32_t search(ReduceOp op, ElementType type, const Generation& generation, const void* src,
                     std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(search)(op, type, generation, src, count);
}

void sumBlocks(ElementType type, const Generation& generation, void* dst, const void* src,
               std::size_t blocks) {
  HWY_DYNAMIC_DISPATCH(sumBlocks)(type, generation, dst, src, blocks);
}

void pool(ReduceOp op, ElementType type, const Generation& generation, void* dst, const void* src,
          const Window& window) {
  HWY_DYNAMIC_DISPATCH(pool)(op, type, generation, dst, src, window);
}

}  // namespace bangcc::compute
#endif
