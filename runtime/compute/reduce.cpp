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

// Every extreme is found as a maximum, of the values or their magnitudes, with or without a minus.
struct Order {
  Order(Reduction op, const Generation& generation)
      : takesNan(op == Reduction::MaxOrNan || op == Reduction::MinOrNan),
        dropsLeadingNan(!takesNan && !generation.searchKeepsLeadingNan),
        cleared(hn::Set(Floats(), op >= Reduction::MaxMagnitude ? -0.0F : 0.0F)),
        flipped(hn::Set(Floats(), op == Reduction::Min || op == Reduction::MinOrNan ||
                                          op == Reduction::MinMagnitude
                                      ? -0.0F
                                      : 0.0F)) {}

  HWY_INLINE FloatVector key(FloatVector values) const {
    return hn::Xor(hn::AndNot(cleared, values), flipped);
  }

  HWY_INLINE hn::Mask<Floats> replaces(FloatVector next, FloatVector best) const {
    const auto isGreater = hn::Gt(next, best);
    if (takesNan) return hn::Or(isGreater, hn::AndNot(hn::IsNaN(best), hn::IsNaN(next)));
    return dropsLeadingNan ? hn::Or(isGreater, hn::AndNot(hn::IsNaN(next), hn::IsNaN(best)))
                           : isGreater;
  }

  bool takesNan;
  bool dropsLeadingNan;
  FloatVector cleared;
  FloatVector flipped;
};

template <class T, class Test>
HWY_INLINE std::size_t findFirst(const T* src, std::size_t count, Test test) {
  const Floats d;
  for (std::size_t at = 0; at < count; at += floatLanes) {
    const auto matches = test(load(d, src + at, std::min(floatLanes, count - at)));
    if (!hn::AllFalse(d, matches))
      return std::min(count, at + static_cast<std::size_t>(hn::FindFirstTrue(d, matches)));
  }
  return count;
}

template <class T>
std::size_t searchFor(const Order order, const T* src, std::size_t count) {
  const Floats d;
  if (!order.dropsLeadingNan) {
    const std::size_t looked = order.takesNan ? count : 1;
    const std::size_t nan =
        findFirst(src, looked, [](FloatVector values) BANGCC_LAMBDA { return hn::IsNaN(values); });
    if (nan < looked) return nan;
  }
  const auto larger = [](FloatVector best, FloatVector next)
                          BANGCC_LAMBDA { return hn::IfThenElse(hn::Gt(next, best), next, best); };
  std::array<FloatVector, chains> best;
  best.fill(hn::Set(d, -INFINITY));
  std::size_t done = 0;
  for (; done + (chains * floatLanes) <= count; done += chains * floatLanes) {
    for (std::size_t i = 0; i < chains; ++i)
      best[i] = larger(best[i], order.key(load(d, src + done + (i * floatLanes))));
  }
  forEachVector(d, count - done, [&](std::size_t at, std::size_t lanes) BANGCC_LAMBDA {
    best[0] = larger(best[0], order.key(load(d, src + done + at, lanes)));
  });
  for (std::size_t i = 1; i < chains; ++i) best[0] = larger(best[0], best[i]);

  const FloatVector wanted = hn::MaxOfLanes(d, best[0]);
  return findFirst(src, count,
                   [&](FloatVector values)
                       BANGCC_LAMBDA { return hn::Eq(order.key(values), wanted); }) %
         count;
}

std::uint32_t search(Reduction op, ElementType type, const Generation& generation, const void* src,
                     std::size_t count) {
  return withFloatType(type, [&]<class T>(T) BANGCC_LAMBDA {
    return static_cast<std::uint32_t>(
        searchFor(Order(op, generation), static_cast<const T*>(src), count));
  });
}

// Four lanes are the one width that every processor has, so all add in the same order.
template <class T>
HWY_INLINE void sumInto(T* result, const T* src, std::size_t count, bool saturates,
                        bool zeroesBlock) {
  const hn::FixedTag<float, 4> d;
  std::array<hn::Vec<decltype(d)>, chains> sums;
  sums.fill(hn::Set(d, -0.0F));
  std::size_t done = 0;
  for (; done + (4 * chains) <= count; done += 4 * chains) {
    for (std::size_t i = 0; i < chains; ++i)
      sums[i] = hn::Add(sums[i], load(d, src + done + (4 * i)));
  }
  forEachVector(d, count - done, [&](std::size_t at, std::size_t lanes) BANGCC_LAMBDA {
    sums[0] =
        hn::Add(sums[0], hn::IfThenElseZero(hn::FirstN(d, lanes), load(d, src + done + at, lanes)));
  });
  auto sum = hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
  sum = hn::Add(sum, hn::Shuffle1032(sum));
  sum = hn::Add(sum, hn::Shuffle2301(sum));
  if (zeroesBlock) std::memset(static_cast<void*>(result), 0, sumBlockBytes);
  store(d, saturateIf<T>(saturates, d, sum), result, 1);
}

void sumBlocks(ElementType type, const Generation& generation, void* dst, const void* src,
               std::size_t blocks) {
  withFloatType(type, [&]<class T>(T) BANGCC_LAMBDA {
    constexpr std::size_t perBlock = sumBlockBytes / sizeof(T);
    for (std::size_t first = 0; first < blocks * perBlock; first += perBlock) {
      sumInto(static_cast<T*>(dst) + first, static_cast<const T*>(src) + first, perBlock,
              generation.saturates, generation.zeroesRestOfBlock);
    }
  });
}

void sum(ElementType type, void* result, const void* src, std::size_t count) {
  withFloatType(type, [&]<class T>(T) BANGCC_LAMBDA {
    sumInto(static_cast<T*>(result), static_cast<const T*>(src), count, false, false);
  });
}

template <class T>
HWY_INLINE void storeIndices(FloatVector places, void* indices, std::size_t first,
                             std::size_t lanes) {
  using Index = hwy::UnsignedFromSize<sizeof(T)>;
  std::array<float, floatLanes> values{};
  hn::StoreU(places, Floats(), values.data());
  for (std::size_t lane = 0; lane < lanes; ++lane)
    static_cast<Index*>(indices)[first + lane] = static_cast<Index>(values[lane]);
}

// Reduces one window for Count vectors of channels, of which there are only some lanes.
template <bool Sums, std::size_t Count, class T>
HWY_INLINE void poolChannels(const PoolTask& task, const Order& order, std::size_t first,
                             const T* corner, std::size_t lanes) {
  const Floats d;
  const Window& window = task.window;
  std::array<FloatVector, Count> results;
  std::array<FloatVector, Count> places;
  for (std::size_t i = 0; i < Count; ++i) {
    results[i] = order.key(load(d, corner + (i * floatLanes), lanes));
    places[i] = hn::Zero(d);
  }
  FloatVector place = hn::Zero(d);
  for (std::size_t row = 0; row < window.kernelHeight; ++row) {
    for (std::size_t column = row == 0 ? 1 : 0; column < window.kernelWidth; ++column) {
      const T* in = corner + (inputPixel(window, 0, 0, row, column) * window.channels);
      place = hn::Add(place, hn::Set(d, 1));
      for (std::size_t i = 0; i < Count; ++i) {
        const FloatVector next = load(d, in + (i * floatLanes), lanes);
        if constexpr (Sums) {
          results[i] = hn::Add(results[i], next);
        } else {
          const auto replaces = order.replaces(order.key(next), results[i]);
          results[i] = hn::IfThenElse(replaces, order.key(next), results[i]);
          places[i] = hn::IfThenElse(replaces, place, places[i]);
        }
      }
    }
  }
  for (std::size_t i = 0; i < Count; ++i, first += floatLanes) {
    FloatVector result = order.key(results[i]);
    if (task.op == Reduction::Mean) result = hn::Div(result, hn::Add(place, hn::Set(d, 1)));
    if (task.values != nullptr) {
      store(d, saturateIf<T>(Sums && task.generation.saturates, d, result),
            static_cast<T*>(task.values) + first, lanes);
    }
    if (task.indices != nullptr) storeIndices<T>(places[i], task.indices, first, lanes);
  }
}

template <bool Sums, class T>
void poolAll(const PoolTask task) {
  const Window& window = task.window;
  const Order order(task.op, task.generation);
  const std::size_t columns = outputWidth(window);
  std::size_t first = 0;
  for (std::size_t row = 0, rows = outputHeight(window); row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column, first += window.channels) {
      const T* corner = static_cast<const T*>(task.src) +
                        (inputPixel(window, row, column, 0, 0) * window.channels);
      std::size_t done = 0;
      for (; done + (chains * floatLanes) <= window.channels; done += chains * floatLanes) {
        poolChannels<Sums, chains>(task, order, first + done, corner + done, floatLanes);
      }
      forEachVector(
          Floats(), window.channels - done, [&](std::size_t at, std::size_t lanes) BANGCC_LAMBDA {
            poolChannels<Sums, 1>(task, order, first + done + at, corner + done + at, lanes);
          });
    }
  }
}

void pool(const PoolTask& task) {
  withFloatType(task.type, [&]<class T>(T) BANGCC_LAMBDA {
    task.op <= Reduction::Mean ? poolAll<true, T>(task) : poolAll<false, T>(task);
  });
}

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bangcc::compute {

HWY_EXPORT(search);
HWY_EXPORT(sumBlocks);
HWY_EXPORT(sum);
HWY_EXPORT(pool);

std::uint32_t search(Reduction op, ElementType type, const Generation& generation, const void* src,
                     std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(search)(op, type, generation, src, count);
}

void sumBlocks(ElementType type, const Generation& generation, void* dst, const void* src,
               std::size_t blocks) {
  HWY_DYNAMIC_DISPATCH(sumBlocks)(type, generation, dst, src, blocks);
}

void sum(ElementType type, void* result, const void* src, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(sum)(type, result, src, count);
}

void pool(const PoolTask& task) { HWY_DYNAMIC_DISPATCH(pool)(task); }

}  // namespace bangcc::compute
#endif
