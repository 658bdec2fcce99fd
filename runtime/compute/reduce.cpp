#include "compute/reduce.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/reduce.cpp"
#include <hwy/foreach_target.h>

#include "compute/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

// How many vectors are reduced side by side, to hide the latency of each step.
constexpr std::size_t chains = 4;

// Every extreme is found as a maximum, of the values or their magnitudes, with or without a minus.
struct Order {
  HWY_INLINE Order(Reduction op, const Generation& generation)
      : nanRule(nanRuleOf(op, generation)),
        cleared(hn::Set(Floats(), comparesMagnitudes(op) ? -0.0F : 0.0F)),
        flipped(hn::Set(Floats(), seeksLeast(op) ? -0.0F : 0.0F)) {}

  HWY_INLINE FloatVector key(FloatVector values) const {
    return hn::Xor(hn::AndNot(cleared, values), flipped);
  }

  NanRule nanRule;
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
HWY_INLINE std::size_t searchFor(const Order order, const T* src, std::size_t count) {
  const Floats d;
  if (order.nanRule != NanRule::Dropped) {
    const std::size_t looked = order.nanRule == NanRule::Taken ? count : 1;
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
  const std::size_t first = findFirst(src, count, [&](FloatVector values) BANGCC_LAMBDA {
    return hn::Eq(order.key(values), wanted);
  });
  return first == count ? 0 : first;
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

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
BANGCC_DISPATCH(search)
BANGCC_DISPATCH(sumBlocks)
BANGCC_DISPATCH(sum)
#endif
