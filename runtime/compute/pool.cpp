#include "compute/pool.h"

#include "compute/element_size.h"
#include "compute/reduce.h"
#include "compute/window.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/pool.cpp"
#include <hwy/foreach_target.h>

#include "compute/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

using Words = hn::RebindToUnsigned<Floats>;

// How many vectors are reduced side by side, to share the cost of each step.
constexpr std::size_t chains = 4;

// Distances in elements, between the places of a window and between windows.
struct Steps {
  explicit Steps(const Window& window)
      : column(inputPixel(window, 0, 0, 0, 1) * window.channels),
        row(inputPixel(window, 0, 0, 1, 0) * window.channels),
        windowColumn(inputPixel(window, 0, 1, 0, 0) * window.channels),
        windowRow(inputPixel(window, 1, 0, 0, 0) * window.channels) {}

  std::size_t column;
  std::size_t row;
  std::size_t windowColumn;
  std::size_t windowRow;
};

// Calls use(first element of the pixel, first element of its window).
template <class Use>
HWY_INLINE void forEachWindow(const Window& window, const Steps& steps, Use use) {
  const std::size_t columns = outputWidth(window);
  std::size_t first = 0;
  for (std::size_t row = 0, rows = outputHeight(window); row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column, first += window.channels)
      use(first, (row * steps.windowRow) + (column * steps.windowColumn));
  }
}

// Of an unsigned integer of T's size.
template <class T>
HWY_INLINE void storeIndices(hn::Vec<Words> places, T* to, std::size_t lanes) {
  if constexpr (sizeof(T) == 4) {
    store(Floats(), hn::BitCast(Floats(), places), to, lanes);
  } else {
    const hn::Rebind<std::uint16_t, Floats> d;
    Padded padded;
    hn::StoreU(
        hn::TruncateTo(d, places), d,
        reinterpret_cast<std::uint16_t*>(lanes == floatLanes ? static_cast<void*>(to) : &padded));
    if (lanes != floatLanes) padded.write(to, lanes * sizeof(T));
  }
}

// One for a sum, and for an extreme one for each rule, direction and kind of result.
template <class T, bool Sums, NanRule Rule = NanRule::KeptIfFirst, bool SeeksLeast = false,
          bool HasIndices = false>
class Pool {
 public:
  static HWY_NOINLINE void run(const PoolTask& task) {
    const Pool pool(task);
    const std::size_t channels = pool.window_.channels;
    forEachWindow(pool.window_, pool.steps_,
                  [&](std::size_t first, std::size_t corner) BANGCC_LAMBDA {
      std::size_t done = 0;
      for (; done + (chains * floatLanes) <= channels; done += chains * floatLanes)
        pool.reduce<chains>(first + done, corner + done, floatLanes);
      for (; done < channels; done += floatLanes)
        pool.reduce<1>(first + done, corner + done, std::min(floatLanes, channels - done));
    });
  }

 private:
  HWY_INLINE explicit Pool(const PoolTask& task)
      : window_(task.window),
        steps_(task.window),
        src_(static_cast<const T*>(task.src)),
        values_(static_cast<T*>(task.values)),
        indices_(static_cast<T*>(task.indices)),
        divides_(task.op == Reduction::Mean),
        saturates_(task.generation.saturates) {}

  static HWY_INLINE hn::Mask<Floats> replaces(FloatVector next, FloatVector best) {
    if (Rule == NanRule::KeptIfFirst) return SeeksLeast ? hn::Lt(next, best) : hn::Gt(next, best);
    const auto isNoBetter = SeeksLeast ? hn::Ge(next, best) : hn::Le(next, best);
    const FloatVector mustBeNumber = Rule == NanRule::Taken ? best : next;
    return hn::AndNot(isNoBetter, hn::Eq(mustBeNumber, mustBeNumber));
  }

  // One window, for Count vectors of channels, of which there are only some lanes.
  template <std::size_t Count>
  HWY_INLINE void reduce(std::size_t first, std::size_t corner, std::size_t lanes) const {
    const Floats d;
    std::array<FloatVector, Count> results;
    std::array<hn::Vec<Words>, Count> places;
    for (std::size_t i = 0; i < Count; ++i) {
      results[i] = load(d, src_ + corner + (i * floatLanes), lanes);
      places[i] = hn::Zero(Words());
    }
    std::uint32_t place = 1;
    for (std::size_t row = 0, column = 1; row < window_.kernelHeight; ++row, column = 0) {
#pragma GCC unroll 1
      for (; column < window_.kernelWidth; ++column, ++place) {
        const T* in = src_ + corner + (row * steps_.row) + (column * steps_.column);
        for (std::size_t i = 0; i < Count; ++i) {
          const FloatVector next = load(d, in + (i * floatLanes), lanes);
          const auto isBetter = replaces(next, results[i]);
          results[i] =
              Sums ? hn::Add(results[i], next) : hn::IfThenElse(isBetter, next, results[i]);
          places[i] =
              hn::IfThenElse(hn::RebindMask(Words(), isBetter), hn::Set(Words(), place), places[i]);
        }
      }
    }
    for (std::size_t i = 0; i < Count; ++i, first += floatLanes) {
      if (Sums && divides_) results[i] = hn::Div(results[i], hn::Set(d, static_cast<float>(place)));
      if (!HasIndices || values_ != nullptr)
        store(d, saturateIf<T>(Sums && saturates_, d, results[i]), values_ + first, lanes);
      if (HasIndices) storeIndices(places[i], indices_ + first, lanes);
    }
  }

  const Window window_;
  const Steps steps_;
  const T* const src_;
  T* const values_;
  T* const indices_;
  const bool divides_;
  const bool saturates_;
};

// The even and the odd places of a window each have a running sum, which is a half.
template <std::size_t Count>
HWY_INLINE void sumInHalf(const Window& window, const Steps& steps, half* out, const half* corner,
                          std::size_t lanes) {
  const Floats d;
  std::array<FloatVector, Count> sums;
  std::array<FloatVector, Count> others;
  sums.fill(hn::Set(d, -0.0F));
  others = sums;
  for (std::size_t row = 0; row < window.kernelHeight; ++row) {
    for (std::size_t column = 0; column < window.kernelWidth; ++column) {
      const half* in = corner + (row * steps.row) + (column * steps.column);
      for (std::size_t i = 0; i < Count; ++i) {
        Padded room;
        auto* rounded = reinterpret_cast<half*>(&room);
        store(d, hn::Add(sums[i], load(d, in + (i * floatLanes), lanes)), rounded);
        sums[i] = others[i];
        others[i] = load(d, rounded);
      }
    }
  }
  for (std::size_t i = 0; i < Count; ++i)
    store(d, hn::Add(sums[i], others[i]), out + (i * floatLanes), lanes);
}

HWY_NOINLINE void poolInHalf(const PoolTask& task) {
  const Window window = task.window;
  const Steps steps(window);
  forEachWindow(window, steps, [&](std::size_t first, std::size_t corner) BANGCC_LAMBDA {
    half* out = static_cast<half*>(task.values) + first;
    const half* in = static_cast<const half*>(task.src) + corner;
    std::size_t done = 0;
    for (; done + (chains * floatLanes) <= window.channels; done += chains * floatLanes)
      sumInHalf<chains>(window, steps, out + done, in + done, floatLanes);
    for (; done < window.channels; done += floatLanes)
      sumInHalf<1>(window, steps, out + done, in + done,
                   std::min<std::size_t>(floatLanes, window.channels - done));
  });
}

template <class T, NanRule Rule>
HWY_INLINE void poolExtremes(const PoolTask& task) {
  if (task.indices == nullptr) {
    seeksLeast(task.op) ? Pool<T, false, Rule, true>::run(task) : Pool<T, false, Rule>::run(task);
  } else {
    seeksLeast(task.op) ? Pool<T, false, Rule, true, true>::run(task)
                        : Pool<T, false, Rule, false, true>::run(task);
  }
}

void pool(const PoolTask& task) {
  if (task.op == Reduction::Sum && task.type == ElementType::Half &&
      task.generation.sumsPoolsInHalf)
    return poolInHalf(task);
  withFloatType(task.type, [&]<class T>(T) BANGCC_LAMBDA {
    if (adds(task.op)) return Pool<T, true>::run(task);
    switch (nanRuleOf(task.op, task.generation)) {
      case NanRule::KeptIfFirst: return poolExtremes<T, NanRule::KeptIfFirst>(task);
      case NanRule::Dropped: return poolExtremes<T, NanRule::Dropped>(task);
      case NanRule::Taken: return poolExtremes<T, NanRule::Taken>(task);
    }
  });
}

// Count vectors of one pixel go to each place of its window. They are kept as bits, so that a share
// that replaces an element is the source's exactly.
template <class T, std::size_t Count, Spread::Kind Kind, bool Adds>
HWY_INLINE void spreadChannels(const UnpoolTask& task, const Window& window, const Steps& steps,
                               std::size_t first, T* corner, std::size_t lanes) {
  const Floats d;
  using Bits = UnsignedOfSize<sizeof(T)>;
  const hn::Rebind<Bits, Floats> bits;
  const auto loadBits = [&](const void* data, std::size_t i) BANGCC_LAMBDA {
    const void* from = static_cast<const T*>(data) + first + (i * floatLanes);
    Padded padded;
    if (lanes != floatLanes) padded.read(from, lanes * sizeof(T));
    return hn::LoadU(bits, static_cast<const Bits*>(lanes == floatLanes ? from : &padded));
  };
  std::array<hn::Vec<decltype(bits)>, Count> shares;
  std::array<hn::Vec<decltype(bits)>, Count> masks;
  Padded room;
  T* const elements = reinterpret_cast<T*>(&room);
  for (std::size_t i = 0; i < Count; ++i) {
    shares[i] = loadBits(task.src, i);
    masks[i] =
        Kind == Spread::AtMask ? loadBits(task.spread.mask, i) : hn::Set(bits, task.spread.index);
    if (Kind != Spread::Everywhere || !task.divides) continue;
    hn::Store(shares[i], bits, reinterpret_cast<Bits*>(elements));
    const auto area = hn::Set(d, static_cast<float>(window.kernelHeight * window.kernelWidth));
    store(d, saturateIf<T>(task.saturates, d, hn::Div(load(d, elements), area)), elements);
    shares[i] = hn::Load(bits, reinterpret_cast<Bits*>(elements));
  }
  Bits place = 0;
  for (std::size_t row = 0; row < window.kernelHeight; ++row) {
#pragma GCC unroll 1
    for (std::size_t column = 0; column < window.kernelWidth; ++column, ++place) {
      for (std::size_t i = 0; i < Count; ++i) {
        T* out = corner + (row * steps.row) + (column * steps.column) + (i * floatLanes);
        const auto share =
            Kind == Spread::Everywhere
                ? shares[i]
                : hn::IfThenElseZero(hn::Eq(masks[i], hn::Set(bits, place)), shares[i]);
        hn::StoreU(share, bits,
                   reinterpret_cast<Bits*>(Adds || lanes != floatLanes ? elements : out));
        if (Adds) {
          store(d,
                saturateIf<T>(task.saturates, d, hn::Add(load(d, out, lanes), load(d, elements))),
                out, lanes);
        } else if (lanes != floatLanes) {
          room.write(out, lanes * sizeof(T));
        }
      }
    }
  }
}

template <class T, Spread::Kind Kind, bool Adds>
HWY_NOINLINE void spread(const UnpoolTask task) {
  const Window window = task.window;
  const Steps steps(window);
  forEachWindow(window, steps, [&](std::size_t first, std::size_t corner) BANGCC_LAMBDA {
    T* out = static_cast<T*>(task.dst) + corner;
    std::size_t done = 0;
    for (; done + (chains * floatLanes) <= window.channels; done += chains * floatLanes)
      spreadChannels<T, chains, Kind, Adds>(task, window, steps, first + done, out + done,
                                            floatLanes);
    for (; done < window.channels; done += floatLanes) {
      spreadChannels<T, 1, Kind, Adds>(task, window, steps, first + done, out + done,
                                       std::min<std::size_t>(floatLanes, window.channels - done));
    }
  });
}

void unpool(const UnpoolTask& task) {
  withFloatType(task.type, [&]<class T>(T) BANGCC_LAMBDA {
    const bool adds = task.spread.overlap == OVERLAP_ACC;
    switch (task.spread.kind) {
      case Spread::AtIndex: return spread<T, Spread::AtIndex, false>(task);
      case Spread::AtMask:
        return adds ? spread<T, Spread::AtMask, true>(task)
                    : spread<T, Spread::AtMask, false>(task);
      case Spread::Everywhere:
        return adds ? spread<T, Spread::Everywhere, true>(task)
                    : spread<T, Spread::Everywhere, false>(task);
    }
  });
}

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
BANGCC_DISPATCH(pool)
BANGCC_DISPATCH(unpool)
#endif
