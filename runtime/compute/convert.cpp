// A conversion reads its source as floats if they hold the values well enough, or else as doubles,
// and rounds those once.
#include "compute/convert.h"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "bangcc/families/family.h"
#include "compute/enumerators.h"
#include "compute/rounding.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/convert.cpp"
#include <hwy/foreach_target.h>

#include "compute/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

using enum ElementType;

constexpr std::size_t blockLength = 1024;
constexpr std::size_t typeCount = static_cast<std::size_t>(Other);
constexpr std::size_t modeCount = enumeratorCount<Rounding>();

template <ElementType Type>
using Stored = std::tuple_element_t<
    static_cast<std::size_t>(Type),
    std::tuple<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
               std::int64_t, std::uint64_t, half, float, bfloat16_t, float, std::uint8_t>>;

// For any type but Int4 and those of 64 bits.
template <class Function>
HWY_INLINE auto withType(ElementType type, Function function) {
  switch (type) {
#define BANGCC_CASE(name) \
  case name: return function(std::integral_constant<ElementType, name>())
    BANGCC_CASE(Int8);
    BANGCC_CASE(Uint8);
    BANGCC_CASE(Int16);
    BANGCC_CASE(Uint16);
    BANGCC_CASE(Int32);
    BANGCC_CASE(Uint32);
    BANGCC_CASE(Half);
    BANGCC_CASE(Bfloat16);
    BANGCC_CASE(Tf32);
    BANGCC_CASE(Float);
    case Int64:
    case Uint64:
    case Int4:
    case Other: break;
  }
  __builtin_trap();
}

template <class W>
HWY_INLINE W powerOfTwo(int exponent) {
  return static_cast<W>(std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52));
}

// For a destination that is not as wide, a 32-bit integer need only say whether its low bits are
// zero.
template <ElementType From, ElementType To, class D>
HWY_INLINE hn::Vec<D> readFloats(D d, const Stored<From>* from) {
  const hn::RebindToSigned<D> words;
  if constexpr (From == Tf32) {
    return hn::And(load(d, from), hn::BitCast(d, hn::Set(words, static_cast<int>(keptBits(Tf32)))));
  } else if constexpr (isFloat(From)) {
    return load(d, from);
  } else if constexpr (From == Int4) {
    const hn::Repartition<std::uint64_t, D> pairs;
    const auto bytes = hn::LoadU(hn::Rebind<std::uint8_t, decltype(pairs)>(), from);
    const auto wide =
        hn::PromoteTo(pairs, hn::PromoteTo(hn::Rebind<std::uint32_t, decltype(pairs)>(), bytes));
    const auto onTop = hn::Or(hn::ShiftLeft<28>(wide), hn::ShiftLeft<56>(wide));
    return hn::ConvertTo(d, hn::ShiftRight<28>(hn::BitCast(words, onTop)));
  } else if constexpr (bitsOf(From) < 32) {
    return hn::ConvertTo(d, hn::PromoteTo(words, hn::LoadU(hn::Rebind<Stored<From>, D>(), from)));
  } else {
    const auto round = [](float bits, float) BANGCC_LAMBDA {
      const auto value = std::bit_cast<Stored<From>>(bits);
      constexpr Stored<From> low = From == Int32 ? 0x7f : 0xff;
      const bool isExact = static_cast<std::uint32_t>(value) + (From == Int32 ? 1U << 24 : 0) <=
                           (From == Int32 ? 1U << 25 : 1U << 24);
      return static_cast<float>(To == Float || isExact ? value
                                                       : (value | ((value & low) + low)) & ~low);
    };
    const auto bits = hn::LoadU(d, reinterpret_cast<const float*>(from));
    return lanewise(d, round, bits, bits);
  }
}

struct Limits {
  bool saturates;
  bool nanGivesZero;
};

// Writes so many lanes of floats or doubles.
template <ElementType To, std::size_t Lanes, class W>
HWY_INLINE void writeRounded(Rounding mode, Limits limits, Stored<To>* to, const W* values) {
  using T = Stored<To>;
  if constexpr (isFloat(To)) {
    // The processor rounds to nearest even, but only from the next wider type.
    const bool storeRounds =
        (To == Float && sizeof(W) == 4) ||
        (mode == Rounding::NearestEven && To != Tf32 && sizeof(W) == 2 * sizeof(T));
    HWY_ALIGN float rounded[Lanes];
    BANGCC_AT_ONCE(Lanes)
    for (std::size_t lane = 0; lane < Lanes; ++lane)
      rounded[lane] =
          static_cast<float>(storeRounds ? values[lane] : toFormat<To>(mode, values[lane]));
    const hn::FixedTag<float, Lanes> d;
    if (To == Bfloat16 && !storeRounds) {
      BANGCC_AT_ONCE(Lanes)
      for (std::size_t lane = 0; lane < Lanes; ++lane)
        reinterpret_cast<std::uint16_t*>(to)[lane] =
            std::bit_cast<std::uint32_t>(rounded[lane]) >> 16;
    } else {
      store(d, saturateIf<T>(limits.saturates && To != Bfloat16, d, hn::Load(d, rounded)), to);
    }
  } else if constexpr (To == Int4) {
    HWY_ALIGN std::int32_t whole[Lanes];
    BANGCC_AT_ONCE(Lanes)
    for (std::size_t lane = 0; lane < Lanes; ++lane)
      whole[lane] = toInteger<std::int32_t, 4>(mode, values[lane], limits.nanGivesZero);
    const hn::FixedTag<std::uint64_t, Lanes / 2> pairs;
    const hn::FixedTag<std::uint8_t, Lanes / 2> bytes;
    const auto both = hn::And(hn::Load(pairs, reinterpret_cast<std::uint64_t*>(whole)),
                              hn::Set(pairs, 0xf0000000f));
    hn::StoreU(hn::TruncateTo(bytes, hn::Or(both, hn::ShiftRight<28>(both))), bytes, to);
  } else {
    BANGCC_AT_ONCE(Lanes)
    for (std::size_t lane = 0; lane < Lanes; ++lane)
      to[lane] = toInteger<T>(mode, values[lane], limits.nanGivesZero);
  }
}

template <ElementType Type, class Void>
HWY_INLINE auto* elementAt(Void* data, std::size_t index) {
  using Element = std::conditional_t<std::is_const_v<Void>, const Stored<Type>, Stored<Type>>;
  return static_cast<Element*>(data) + (Type == Int4 ? index / 2 : index);
}

// It may touch both vectors up to the next multiple of floatLanes elements.
using Loop = void (*)(const ConvertTask& task, void* dst, const void* src, std::size_t count);

template <ElementType From, ElementType To, Rounding Mode>
void throughFloats(const ConvertTask& task, void* dst, const void* src, std::size_t count) {
  const Floats d;
  const FloatVector scale = hn::Set(d, powerOfTwo<float>(task.shift));
  const Limits limits = {task.saturates, task.nanGivesZero};
#pragma GCC unroll 1
  for (std::size_t at = 0; at < count; at += floatLanes) {
    HWY_ALIGN float values[floatLanes];
    const FloatVector given = readFloats<From, To>(d, elementAt<From>(src, at));
    hn::Store(isFloat(From) && isFloat(To) ? given : hn::Mul(given, scale), d, values);
    writeRounded<To, floatLanes>(Mode, limits, elementAt<To>(dst, at), values);
  }
}

template <ElementType To, Rounding Mode>
void fromDoubles(const ConvertTask& task, void* dst, const void* src, std::size_t count) {
  const Limits limits = {task.saturates, task.nanGivesZero};
#pragma GCC unroll 1
  for (std::size_t at = 0; at < count; at += floatLanes) {
    writeRounded<To, floatLanes>(Mode, limits, elementAt<To>(dst, at),
                                 static_cast<const double*>(src) + at);
  }
}

template <ElementType From, ElementType To>
void betweenIntegers(const ConvertTask& /*task*/, void* dst, const void* src, std::size_t count) {
  using T = std::conditional_t<From == Int4, std::int8_t, Stored<From>>;
  using Range = std::numeric_limits<Stored<To>>;
  constexpr T least =
      std::max<std::int64_t>(To == Int4 ? -8 : Range::min(), std::numeric_limits<T>::min());
  constexpr T most =
      std::min<std::int64_t>(To == Int4 ? 7 : Range::max(), std::numeric_limits<T>::max());
  const auto fitted = [](T value) {
    return static_cast<Stored<To>>(std::min(std::max(value, T{least}), T{most}));
  };
  auto* out = static_cast<Stored<To>*>(dst);
  const auto* in = static_cast<const T*>(src);
  if constexpr (From == Int4) {
    for (std::size_t i = 0; i < (count + 1) / 2; ++i) {
      out[2 * i] = fitted(static_cast<T>(static_cast<T>(in[i] << 4) >> 4));
      out[(2 * i) + 1] = fitted(static_cast<T>(in[i] >> 4));
    }
  } else if constexpr (To == Int4) {
    for (std::size_t i = 0; i < (count + 1) / 2; ++i)
      out[i] = static_cast<std::uint8_t>((fitted(in[2 * i]) & 15) | (fitted(in[(2 * i) + 1]) << 4));
  } else if (bitsOf(From) == bitsOf(To) && dst == src) {
    for (std::size_t i = 0; i < count; ++i) out[i] = fitted(static_cast<T>(out[i]));
  } else {
    for (std::size_t i = 0; i < count; ++i) out[i] = fitted(in[i]);
  }
}

// Whatever the mode, if the shift keeps the values in range.
constexpr bool isExact(ElementType from, ElementType to) {
  return to == Float || (bitsOf(from) <= 8 && to != Half && isFloat(to)) ||
         (to == Tf32 && (from == Half || from == Bfloat16));
}

constexpr bool hasVectorCall(ElementType from, ElementType to) {
  if (bitsOf(from) == 64 || bitsOf(to) == 64) return false;
  if (from == to) return from == Float || (!isFloat(from) && from != Int4);
  return !isFloat(to) || to == Float || (from != Uint16 && from != Uint32);
}

template <ElementType From, ElementType To, Rounding Mode>
constexpr Loop loopOf() {
  if constexpr (!hasVectorCall(From, To)) {
    return nullptr;
  } else if constexpr (!isFloat(From) && !isFloat(To)) {
    return betweenIntegers<From, To>;
  } else {
    constexpr Rounding mode = isExact(From, To) ? Rounding::TowardZero : Mode;
    return throughFloats<From, To, mode>;
  }
}

// Null for a pair that no vector call has. Between integers it ignores the shift.
HWY_INLINE Loop loopFor(ElementType from, ElementType to, Rounding mode) {
  static constexpr auto all = []<std::size_t... Index>(std::index_sequence<Index...>) {
    return std::array<Loop, sizeof...(Index)>{
        loopOf<ElementType{Index / modeCount / typeCount},
               ElementType{Index / modeCount % typeCount}, Rounding{Index % modeCount}>()...};
  }(std::make_index_sequence<typeCount * typeCount * modeCount>());
  return all[(((static_cast<std::size_t>(from) * typeCount) + static_cast<std::size_t>(to)) *
              modeCount) +
             static_cast<std::size_t>(mode)];
}

HWY_NOINLINE void runWithEnd(Loop loop, const ConvertTask& task, void* dst, const void* src,
                             std::size_t count, ElementType source) {
  const std::size_t rest = count % floatLanes;
  const std::size_t whole = count - rest;
  if (whole != 0) loop(task, dst, src, whole);
  Padded sources[2];
  Padded results;
  for (std::size_t at = 0; at < bytesOf(rest, source); at += sizeof(Padded)) {
    sources[at / sizeof(Padded)].read(
        static_cast<const std::byte*>(src) + bytesOf(whole, source) + at,
        std::min(sizeof(Padded), bytesOf(rest, source) - at));
  }
  loop(task, &results, sources, rest);
  results.write(static_cast<std::byte*>(dst) + bytesOf(whole, task.to), bytesOf(rest, task.to));
}

// The source's type gives only its size.
HWY_INLINE void run(Loop loop, const ConvertTask& task, void* dst, const void* src,
                    std::size_t count, ElementType source) {
  count % floatLanes == 0 ? loop(task, dst, src, count)
                          : runWithEnd(loop, task, dst, src, count, source);
}

void convertDoubles(const ConvertTask& task, void* dst, const double* values, std::size_t count) {
  const auto loopOfMode = [&](auto to) BANGCC_LAMBDA {
    static constexpr auto all = []<std::size_t... Mode>(std::index_sequence<Mode...>) {
      return std::array<Loop, modeCount>{fromDoubles<decltype(to)::value, Rounding{Mode}>...};
    }(std::make_index_sequence<modeCount>());
    return all[static_cast<std::size_t>(task.mode)];
  };
  run(task.to == Int4 ? loopOfMode(std::integral_constant<ElementType, Int4>())
                      : withType(task.to, loopOfMode),
      task, dst, values, count, Int64);
}

void convert(const ConvertTask& task, void* dst, const void* src, std::size_t count);

// Most 32-bit integers in kernels are indices, which a float holds exactly.
HWY_INLINE bool areSmall(ElementType type, const void* src, std::size_t count) {
  const std::uint32_t bias = type == Int32 ? 1U << 23 : 0;
  std::uint32_t all = 0;
  for (std::size_t i = 0; i < count; ++i) all |= static_cast<const std::uint32_t*>(src)[i] + bias;
  return all < 1U << 24;
}

HWY_INLINE bool scalesInFloat(const ConvertTask& task) {
  if (task.shift == 0) return true;
  if (std::abs(task.shift) > 64) return false;
  if (!isFloat(task.from) || task.from == Half) return true;
  // A float that leaves its range still gives the right integer, unless being nonzero decides.
  const bool roundsUpAnything = task.mode == Rounding::Down || task.mode == Rounding::Up ||
                                task.mode == Rounding::AwayFromZero;
  return !isFloat(task.to) && (task.shift > 0 || !roundsUpAnything);
}

HWY_INLINE void convertBlock(const ConvertTask& task, void* dst, const void* src,
                             std::size_t count) {
  const bool isWhole = !isFloat(task.from) && bitsOf(task.from) == 32;
  HWY_ALIGN float floats[blockLength];
  if (scalesInFloat(task) && (!isWhole || areSmall(task.from, src, count))) {
    if (task.to == Float) {
      run(loopFor(task.from, Float, task.mode), task, dst, src, count, task.from);
      return;
    }
    convert({Float, task.from}, floats, src, count);
    run(loopFor(Float, task.to, task.mode), task, dst, floats, count, Float);
    return;
  }
  HWY_ALIGN double doubles[blockLength];
  const auto widen = [&, scale = powerOfTwo<double>(task.shift)](const auto* values) BANGCC_LAMBDA {
    BANGCC_INDEPENDENT for (std::size_t i = 0; i < count; ++i) doubles[i] = scale * values[i];
  };
  if (!isWhole) {
    convert({Float, task.from}, floats, src, count);
    widen(floats);
  } else if (task.from == Int32) {
    widen(static_cast<const std::int32_t*>(src));
  } else {
    widen(static_cast<const std::uint32_t*>(src));
  }
  convertDoubles(task, dst, doubles, count);
}

HWY_NOINLINE void convertInBlocks(const ConvertTask& task, void* dst, const void* src,
                                  std::size_t count) {
  for (std::size_t done = 0; done < count; done += blockLength) {
    convertBlock(task, static_cast<std::byte*>(dst) + bytesOf(done, task.to),
                 static_cast<const std::byte*>(src) + bytesOf(done, task.from),
                 std::min(blockLength, count - done));
  }
}

void convert(const ConvertTask& task, void* dst, const void* src, std::size_t count) {
  // A half holds any byte at these positions.
  const bool fitsHalf =
      task.to == Half && bitsOf(task.from) <= 8 && task.shift >= -24 && task.shift <= 8;
  const Loop loop = loopFor(task.from, task.to, fitsHalf ? Rounding::NearestEven : task.mode);
  const bool isOnePass = isFloat(task.from) ? scalesInFloat(task)
                         : !isFloat(task.to)
                             ? task.shift == 0
                             : scalesInFloat(task) && (bitsOf(task.from) < 32 || task.to != Float ||
                                                       task.mode == Rounding::NearestEven);
  if (loop != nullptr && isOnePass) {
    run(loop, task, dst, src, count, task.from);
  } else {
    convertInBlocks(task, dst, src, count);
  }
}

std::uint32_t convertScalar(const ConvertTask& task, std::uint32_t bits) {
  const double value = withType(task.from, [&](auto from) BANGCC_LAMBDA -> double {
    if constexpr (isFloat(from())) {
      return hn::GetLane(readFloats<from(), Float>(hn::FixedTag<float, 1>(),
                                                   reinterpret_cast<const Stored<from()>*>(&bits)));
    } else {
      return static_cast<Stored<from()>>(bits);
    }
  });
  return withType(task.to, [&](auto to) BANGCC_LAMBDA {
    Stored<to()> result;
    writeRounded<to(), 1>(task.mode, {task.saturates, task.nanGivesZero}, &result, &value);
    return static_cast<std::uint32_t>(bitsOfScalar(result));
  });
}

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
BANGCC_DISPATCH(convert)
BANGCC_DISPATCH(convertScalar)
BANGCC_DISPATCH(convertDoubles)
#endif
