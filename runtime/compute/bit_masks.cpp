#include "compute/bit_masks.h"

#include <bit>
#include <cstring>

#include "compute/element_size.h"
#include "compute/map.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/bit_masks.cpp"
#include <hwy/foreach_target.h>

#include "compute/bit_masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

template <class T>
HWY_INLINE void maskOfNonzeroAs(std::uint8_t* mask, const T* src, std::size_t count,
                                T significant) {
  const hn::ScalableTag<T> d;
  constexpr std::size_t group = std::max<std::size_t>(hn::MaxLanes(d), 8);
  std::size_t done = 0;
  for (; done + group <= count; done += group) {
    std::uint64_t zeros = 0;
    for (std::size_t at = 0; at < group; at += hn::Lanes(d)) {
      const auto bits = hn::And(hn::LoadU(d, src + done + at), hn::Set(d, significant));
      zeros |= bitsOfMask(d, hn::Eq(bits, hn::Zero(d))) << at;
    }
    zeros = ~zeros;
    std::memcpy(mask + (done / 8), &zeros, group / 8);
  }
  for (; done < count; done += 8) {
    unsigned byte = 0;
    for (std::size_t i = std::min(done + 8, count); i-- > done;)
      byte = (byte << 1) | ((src[i] & significant) != 0 ? 1 : 0);
    mask[done / 8] = static_cast<std::uint8_t>(byte);
  }
}

void maskOfNonzero(std::uint8_t* mask, ElementType type, const void* src, std::size_t count) {
  withElementOfSize(sizeOf(type), [&]<class T>(T) HWY_ATTR {
    maskOfNonzeroAs<T>(mask, static_cast<const T*>(src), count,
                       static_cast<T>(-1) >> (isFloat(type) ? 1 : 0));
  });
}

// Four vectors are first added bit by bit, so that only their carries need counting.
std::size_t countSetBits(const void* data, std::size_t size) {
  const hn::ScalableTag<std::uint8_t> d;
  const auto* bytes = static_cast<const std::uint8_t*>(data);
  const auto tally = [](auto bits) BANGCC_LAMBDA { return hn::SumsOf8(hn::PopulationCount(bits)); };
  const auto carryOf = [](auto& sum, auto a, auto b) BANGCC_LAMBDA {
    const auto carry = hn::Or(hn::And(a, b), hn::And(sum, hn::Or(a, b)));
    sum = hn::Xor(sum, hn::Xor(a, b));
    return carry;
  };
  auto ones = hn::Zero(d);
  auto twos = hn::Zero(d);
  auto fours = tally(ones);
  std::size_t done = 0;
  std::size_t count = 0;
  for (; done + (4 * hn::Lanes(d)) <= size; done += 4 * hn::Lanes(d)) {
    const auto vector = [&](std::size_t index) BANGCC_LAMBDA {
      return hn::LoadU(d, bytes + done + (index * hn::Lanes(d)));
    };
    const auto first = carryOf(ones, vector(0), vector(1));
    fours = hn::Add(fours, tally(carryOf(twos, first, carryOf(ones, vector(2), vector(3)))));
  }
  if (done != 0) {
    const auto sums =
        hn::Add(hn::Add(hn::ShiftLeft<2>(fours), hn::ShiftLeft<1>(tally(twos))), tally(ones));
    count = hn::GetLane(hn::SumOfLanes(hn::ScalableTag<std::uint64_t>(), sums));
  }
  for (std::uint64_t word = 0; done + sizeof word <= size; done += sizeof word) {
    std::memcpy(&word, bytes + done, sizeof word);
    count += static_cast<std::size_t>(std::popcount(word));
  }
  for (; done < size; ++done) count += static_cast<std::size_t>(std::popcount(bytes[done]));
  return count;
}

void expand(void* dst, std::size_t elementSize, const std::uint8_t* mask, std::size_t count) {
  withElementOfSize(elementSize, [&]<class T>(T) HWY_ATTR {
    const hn::ScalableTag<T> d;
    T* out = static_cast<T*>(dst);
    forEachBit(d, mask, count, [=](std::size_t at, auto mask) BANGCC_LAMBDA {
      hn::StoreU(hn::IfThenElseZero(mask, hn::Set(d, 1)), d, out + at);
    }, [=](std::size_t at, bool bit) { out[at] = bit ? 1 : 0; });
  });
}

template <class T>
HWY_INLINE std::size_t compressAs(T* dst, const T* src, const std::uint8_t* mask,
                                  std::size_t count) {
  // Compressing 16-bit lanes takes a later instruction than Highway may assume.
  const hn::ScalableTag<std::uint32_t> words;
  const hn::Rebind<T, decltype(words)> d;
  std::size_t kept = 0;
  forEachBit(words, mask, count, [&](std::size_t at, auto mask) BANGCC_LAMBDA {
    const auto given = hn::LoadU(d, src + at);
    if constexpr (sizeof(T) == 4) {
      hn::StoreU(hn::Compress(given, mask), d, dst + kept);
    } else {
      const auto chosen = hn::Compress(hn::PromoteTo(words, given), mask);
      hn::StoreU(hn::TruncateTo(d, chosen), d, dst + kept);
    }
    kept += hn::CountTrue(words, mask);
  }, [&](std::size_t at, bool bit) {
    dst[kept] = src[at];
    kept += bit ? 1 : 0;
  });
  return kept;
}

std::size_t compress(void* dst, const void* src, std::size_t elementSize, const std::uint8_t* mask,
                     std::size_t count) {
  return withElementOfSize(elementSize, [&]<class T>(T) HWY_ATTR {
    return compressAs(static_cast<T*>(dst), static_cast<const T*>(src), mask, count);
  });
}

void copyMaskedBytes(void* dst, const void* src, const std::uint8_t* mask, std::size_t count) {
  const hn::ScalableTag<std::uint8_t> d;
  auto* out = static_cast<std::uint8_t*>(dst);
  const auto* in = static_cast<const std::uint8_t*>(src);
  forEachBit(d, mask, count, [=](std::size_t at, auto mask) BANGCC_LAMBDA {
    hn::StoreU(hn::IfThenElse(mask, hn::LoadU(d, in + at), hn::LoadU(d, out + at)), d, out + at);
  }, [=](std::size_t at, bool bit) { out[at] = bit ? in[at] : out[at]; });
}

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
BANGCC_DISPATCH(maskOfNonzero)
BANGCC_DISPATCH(countSetBits)
BANGCC_DISPATCH(expand)
BANGCC_DISPATCH(compress)
BANGCC_DISPATCH(copyMaskedBytes)

namespace bangcc::compute {

void maskWhere(std::uint8_t* mask, ElementType type, const void* src, std::size_t count,
               const Step& comparison) {
  constexpr std::size_t blockLength = 1024;
  alignas(loopBytes) float results[blockLength];
  for (std::size_t done = 0; done < count; done += blockLength) {
    const auto advanced = [&](const void* data) {
      return static_cast<const std::byte*>(data) + (done * sizeOf(type));
    };
    const Step step = comparison.kind == Step::Vector
                          ? vectorStep(comparison.op, advanced(comparison.vector))
                          : scalarStep(comparison.op, comparison.scalar);
    const std::size_t length = std::min(blockLength, count - done);
    map(type, false, results, advanced(src), length, step);
    maskOfNonzero(mask + (done / 8), type, results, length);
  }
}

}  // namespace bangcc::compute
#endif
