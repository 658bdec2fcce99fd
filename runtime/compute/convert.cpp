// Every conversion has three stages: load into floats or doubles that hold the values exactly,
// round those to what the destination can hold, and store them.
#include "compute/convert.h"

#include <algorithm>
#include <cstring>

#include "compute/scalar_meanings.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/convert.cpp"
#include <hwy/foreach_target.h>

#include "compute/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

constexpr std::size_t blockLength = 512;
constexpr std::uint32_t tf32Bits = 0xffffe000;

struct Format {
  int fractionBits;
  int leastExponent;
  float largest;
};

Format formatOf(ElementType type) {
  if (type == ElementType::Half) return {10, -14, HalfFormat::decode(HalfFormat::largest)};
  if (type == ElementType::Bfloat16)
    return {7, -126, Bfloat16Format::decode(Bfloat16Format::largest)};
  if (type == ElementType::Tf32)
    return {10, -126, std::bit_cast<float>(FloatFormat::largest & tf32Bits)};
  return {23, -126, std::numeric_limits<float>::max()};
}

template <class W>
W powerOfTwo(int exponent) {
  return static_cast<W>(std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52));
}

template <class Function>
HWY_INLINE void withIntegerType(ElementType type, Function function) {
  switch (type) {
    case ElementType::Int8: return function(std::int8_t{0});
    case ElementType::Uint8: return function(std::uint8_t{0});
    case ElementType::Int16: return function(std::int16_t{0});
    case ElementType::Uint16: return function(std::uint16_t{0});
    case ElementType::Int32: return function(std::int32_t{0});
    default: return function(std::uint32_t{0});
  }
}

template <class Function>
HWY_INLINE void withMode(Rounding mode, Function function) {
  [&]<std::size_t... Index>(std::index_sequence<Index...>) BANGCC_LAMBDA {
    ((mode == static_cast<Rounding>(Index)
          ? function(std::integral_constant<Rounding, static_cast<Rounding>(Index)>())
          : void()),
     ...);
  }(std::make_index_sequence<static_cast<std::size_t>(Rounding::NearestUp) + 1>());
}

template <class W>
void loadBlock(W* values, ElementType type, const void* src, std::size_t count, W scale) {
  if (type == ElementType::Int4) {
    const auto* pairs = static_cast<const std::int8_t*>(src);
    for (std::size_t i = 0; i < count; ++i) {
      values[i] = scale * static_cast<W>(
                              static_cast<std::int8_t>(pairs[i / 2] << (i % 2 == 0 ? 4 : 0)) >> 4);
    }
  } else if (!isFloat(type)) {
    withIntegerType(type, [&]<class T>(T) BANGCC_LAMBDA {
      BANGCC_INDEPENDENT for (std::size_t i = 0; i < count; ++i) values[i] =
          scale * static_cast<W>(static_cast<const T*>(src)[i]);
    });
  } else {
    HWY_ALIGN float widened[blockLength];
    const auto* bits = static_cast<const std::uint32_t*>(src);
    if (sizeOf(type) == 2) {
      withFloatType(type, [&]<class T>(T) BANGCC_LAMBDA {
        forEachVector(Floats(), count, [&](std::size_t at, std::size_t lanes) BANGCC_LAMBDA {
          hn::Store(load(Floats(), static_cast<const T*>(src) + at, lanes), Floats(), widened + at);
        });
      });
      bits = reinterpret_cast<const std::uint32_t*>(widened);
    }
    const std::uint32_t kept = type == ElementType::Tf32 ? tf32Bits : ~0U;
    BANGCC_INDEPENDENT for (std::size_t i = 0; i < count; ++i) values[i] =
        scale * std::bit_cast<float>(bits[i] & kept);
  }
}

template <class W>
void storeIntegers(const ConvertTask& task, void* dst, W* values, std::size_t count) {
  // A cast truncates by itself.
  if (task.mode != Rounding::TowardZero) {
    withMode(task.mode, [&](auto mode) BANGCC_LAMBDA {
      BANGCC_INDEPENDENT for (std::size_t i = 0; i < count; ++i) values[i] =
          roundWhole(mode(), values[i]);
    });
  }
  const auto store = [&]<class T>(T* out, T least, T most) BANGCC_LAMBDA {
    const T forNan = task.nanGivesZero ? 0 : most;
    const W limit = static_cast<W>(static_cast<double>(most) + 1);
    BANGCC_INDEPENDENT for (std::size_t i = 0; i < count; ++i) {
      const W value = values[i];
      const T inRange = static_cast<T>(
          value > static_cast<W>(least) && value < limit ? value : static_cast<W>(least));
      out[i] = value < limit ? inRange : value >= limit ? most : forNan;
    }
  };
  if (task.to != ElementType::Int4) {
    withIntegerType(task.to, [&]<class T>(T) BANGCC_LAMBDA {
      store(static_cast<T*>(dst), std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
    });
    return;
  }
  std::int8_t nibbles[blockLength + 1] = {};
  store(static_cast<std::int8_t*>(nibbles), std::int8_t{-8}, std::int8_t{7});
  for (std::size_t i = 0; i < count; i += 2) {
    static_cast<std::uint8_t*>(dst)[i / 2] =
        static_cast<std::uint8_t>((nibbles[i] & 15) | ((nibbles[i + 1] & 15) << 4));
  }
}

// A multiple of the format's last place at that magnitude is a whole number of them.
template <Rounding Mode, class W>
HWY_INLINE void roundToFormat(const Format& format, W* values, std::size_t count) {
  using Bits = std::conditional_t<sizeof(W) == 4, std::uint32_t, std::uint64_t>;
  constexpr Bits exponentBits = std::bit_cast<Bits>(std::numeric_limits<W>::infinity());
  const W leastPower = powerOfTwo<W>(format.leastExponent);
  const W lastPlace = powerOfTwo<W>(-format.fractionBits);
  const W largest = format.largest;
  BANGCC_INDEPENDENT for (std::size_t i = 0; i < count; ++i) {
    const W value = values[i];
    const W unit =
        std::max(std::bit_cast<W>(std::bit_cast<Bits>(value) & exponentBits), leastPower) *
        lastPlace;
    const W rounded = roundWhole(Mode, value / unit) * unit;
    const W beyond = std::copysign(
        roundsAway(Mode, value < 0, true, 2, 1) ? std::numeric_limits<W>::infinity() : largest,
        value);
    values[i] = !std::isfinite(value) ? value : std::fabs(rounded) > largest ? beyond : rounded;
  }
}

template <class W>
void storeFloats(const ConvertTask& task, void* dst, W* values, std::size_t count) {
  // The processor rounds to nearest even once more, from float.
  const bool storeRounds = task.mode == Rounding::NearestEven && task.to != ElementType::Tf32 &&
                           (sizeof(W) == 4 || task.to == ElementType::Float);
  if (!storeRounds && (sizeof(W) != 4 || task.to != ElementType::Float)) {
    withMode(task.mode, [&](auto mode) BANGCC_LAMBDA {
      roundToFormat<mode()>(formatOf(task.to), values, count);
    });
  }
  HWY_ALIGN float narrowed[blockLength];
  const float* floats = narrowed;
  if constexpr (sizeof(W) == 4) {
    floats = values;
  } else {
    BANGCC_INDEPENDENT for (std::size_t i = 0; i < count; ++i) narrowed[i] =
        static_cast<float>(values[i]);
  }
  withFloatType(task.to, [&]<class T>(T) BANGCC_LAMBDA {
    const Floats d;
    const bool saturates = task.saturates;
    forEachVector(d, count, [&](std::size_t at, std::size_t lanes) BANGCC_LAMBDA {
      store(d, saturateIf<T>(saturates, d, load(d, floats + at, lanes)), static_cast<T*>(dst) + at,
            lanes);
    });
  });
}

template <class W>
void storeBlock(const ConvertTask& task, void* dst, W* values, std::size_t count) {
  isFloat(task.to) ? storeFloats(task, dst, values, count)
                   : storeIntegers(task, dst, values, count);
}

template <class W>
void convertThrough(const ConvertTask& task, void* dst, const void* src, std::size_t count) {
  HWY_ALIGN W values[blockLength];
  for (std::size_t done = 0; done < count; done += blockLength) {
    const std::size_t length = std::min(blockLength, count - done);
    loadBlock(values, task.from, static_cast<const std::byte*>(src) + bytesOf(done, task.from),
              length, powerOfTwo<W>(task.shift));
    storeBlock(task, static_cast<std::byte*>(dst) + bytesOf(done, task.to), values, length);
  }
}

// Most 32-bit integers in kernels are indices, which a float holds exactly.
bool areSmallIntegers(ElementType type, const void* src, std::size_t count) {
  if (isFloat(type)) return false;
  const std::uint32_t bias = type == ElementType::Int32 ? 1U << 23 : 0;
  std::uint32_t all = 0;
  for (std::size_t i = 0; i < count; ++i) all |= static_cast<const std::uint32_t*>(src)[i] + bias;
  return all < 1U << 24;
}

void convert(const ConvertTask& task, void* dst, const void* src, std::size_t count) {
  const bool hasShortRange = bitsOf(task.from) <= 16 ? task.from != ElementType::Bfloat16
                                                     : areSmallIntegers(task.from, src, count);
  // A float that leaves its range still gives the right integer, unless being nonzero decides.
  const bool roundsUpAnything = task.mode == Rounding::Up || task.mode == Rounding::Down ||
                                task.mode == Rounding::AwayFromZero;
  const bool scalesSafely =
      task.shift == 0 || (!isFloat(task.to) && (task.shift > 0 || !roundsUpAnything));
  const bool fitsFloat =
      std::abs(task.shift) <= 64 && (hasShortRange || (isFloat(task.from) && scalesSafely));
  fitsFloat ? convertThrough<float>(task, dst, src, count)
            : convertThrough<double>(task, dst, src, count);
}

void convertDoubles(const ConvertTask& task, void* dst, double* values, std::size_t count) {
  for (std::size_t done = 0; done < count; done += blockLength) {
    storeBlock(task, static_cast<std::byte*>(dst) + bytesOf(done, task.to), values + done,
               std::min(blockLength, count - done));
  }
}

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bangcc::compute {

HWY_EXPORT(convert);
HWY_EXPORT(convertDoubles);

void convert(const ConvertTask& task, void* dst, const void* src, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(convert)(task, dst, src, count);
}

void convertDoubles(const ConvertTask& task, void* dst, double* values, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(convertDoubles)(task, dst, values, count);
}

}  // namespace bangcc::compute
#endif
