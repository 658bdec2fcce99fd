#include <algorithm>
#include <cstring>

#include "compute/bit_masks.h"
#include "compute/indexed.h"
#include "ops/invocation.h"

namespace bangcc {
namespace {

constexpr std::size_t blockBytes = 128;

// Whole words, whose spare bits are clear.
std::uint8_t* roomForMask(Invocation invocation, std::size_t count) {
  auto* words = invocation.scratch<std::uint64_t>((count / 64) + 1);
  words[count / 64] = 0;
  return reinterpret_cast<std::uint8_t*>(words);
}

std::uint8_t* maskOfElements(Invocation invocation, ElementType type, const void* elements,
                             std::size_t count) {
  std::uint8_t* mask = roomForMask(invocation, count);
  compute::maskOfNonzero(mask, type, elements, count);
  return mask;
}

std::uint8_t* maskOfComparison(Invocation invocation, ElementType type, const void* a,
                               const Step& step, std::size_t count) {
  std::uint8_t* mask = roomForMask(invocation, count);
  compute::maskWhere(mask, type, a, count, step);
  return mask;
}

const std::uint8_t* bitsIn(const Operand& mask) {
  return reinterpret_cast<const std::uint8_t*>(mask.data);
}

// The index of the first or last set bit in whole words, or all ones.
unsigned findSetBit(const std::uint8_t* mask, std::size_t count, bool wantsFirst) {
  const auto* words = reinterpret_cast<const std::uint64_t*>(mask);
  for (std::size_t step = 0; step <= count / 64; ++step) {
    const std::size_t at = wantsFirst ? step : (count / 64) - step;
    if (words[at] != 0)
      return (64 * at) +
             (wantsFirst ? std::countr_zero(words[at]) : 63 - std::countl_zero(words[at]));
  }
  return ~0U;
}

// For a source that is read into working space before the result is written.
Operand readAhead(Invocation invocation, const char* role, const void* data, std::size_t bytes) {
  return invocation.reads(role, data, bytes).with(Flow::Whole, Overlap::InOrder);
}

// Writes a header, which starts with their number, and then the elements that the mask chooses.
BANGCC_INLINE unsigned writeChosen(Invocation invocation, const Command& command, ElementType type,
                                   void* dstData, const Operand& src, const Operand& other,
                                   unsigned count, const std::uint8_t* mask,
                                   std::size_t headerBytes) {
  const std::size_t size = sizeOf(type);
  const std::byte* values = invocation.peek(src).data;
  std::byte* chosen = invocation.scratch(src.size);
  const auto kept = static_cast<unsigned>(compute::compress(chosen, values, size, mask, count));
  const bool fillsBlock = invocation.generation().zeroesRestOfBlock;
  const bool pads = fillsBlock || headerBytes == blockBytes;
  const std::size_t written = headerBytes + (pads ? roundUp(kept * size, blockBytes) : kept * size);
  // The 2xx chips may write as much as they read.
  Operand to = invocation.writes(dstData, fillsBlock ? std::max(written, src.size) : written);
  to.addressMultiple = src.addressMultiple;
  invocation.execute(command, {to, src, other}, [&](auto& dst, auto&...) BANGCC_ALWAYS_INLINE {
    if (pads) {
      std::memset(dst.data, 0, headerBytes);
      if (written != 0) std::memset(dst.data + written - blockBytes, 0, blockBytes);
    }
    if (headerBytes != 0) std::memcpy(dst.data, &kept, sizeof kept);
    std::memcpy(dst.data + headerBytes, chosen, kept * size);
  });
  return kept;
}

std::size_t bitCount(Invocation invocation, ElementType type, const unsigned (&sides)[4]) {
  for (const unsigned side : sides) invocation.requireCount("dimension", side, 65535);
  invocation.requireMultiple("last dimension", sides[3], "elements", 8);
  return invocation.tensorBytes(sides, type) >> std::countr_zero(sizeOf(type));
}

}  // namespace

unsigned operations::tally(const CallOf<Tally>& call, ElementType type, void* const* dstData,
                           const void* srcData, unsigned count) {
  const Tally kind = call.semantics;
  unsigned result = 0;
  invoke(call, [&](Invocation invocation) {
    invocation.requireCount("length", count);
    // __bang_popcnt is scalar code on the card, without a vector's rules.
    Operand from = readAhead(
        invocation, "source", srcData,
        isFloat(type) ? invocation.vectorBytes("length", count, type) : count * sizeOf(type));
    if (!isFloat(type)) from.addressMultiple = 1;
    const std::size_t dstBytes =
        std::max<std::size_t>(sizeof result, invocation.generation().vectorLengthMultiple);
    const bool counts = kind == Tally::Nonzero || kind == Tally::SetBits;
    invocation.execute(
        {.returnsValue = dstData == nullptr},
        {dstData == nullptr ? Operand{} : invocation.writes(*dstData, dstBytes), from},
        [&](auto& dst, auto& src) BANGCC_ALWAYS_INLINE {
      if (kind == Tally::SetBits) {
        result = compute::countSetBits(src.data, src.size);
      } else {
        const std::uint8_t* mask = maskOfElements(invocation, type, src.data, count);
        result = counts ? compute::countSetBits(mask, 8 * ((count / 64) + 1))
                        : findSetBit(mask, count, kind == Tally::First);
      }
      if (!dst.isPresent()) return;
      if (counts) std::memset(dst.data, 0, dst.size);
      std::memcpy(dst.data, &result, sizeof result);
    });
  });
  return result;
}

unsigned operations::pack(const CallOf<Packing>& call, ElementType type, void* dst,
                          const void* srcData, const void* maskData, unsigned count) {
  const Packing packing = call.semantics;
  unsigned kept = 0;
  invoke(call, [&](Invocation invocation) {
    const bool isByBits = packing != Packing::Plain && packing != Packing::Counted;
    const std::size_t bytes = invocation.vectorBytes("length", count, type);
    if (isCounted(packing)) invocation.requireMultiple("length", bytes, "bytes", blockBytes);
    if (isByBits)
      invocation.requireMultiple("length", count, "elements", &Generation::packedBitCountMultiple);
    if (packing == Packing::CountedByBits)
      invocation.requireMultiple("length", count, "elements", 512);
    if (packing == Packing::MovedByBits)
      invocation.requireMultiple("length", count, "elements",
                                 std::size_t{8} * invocation.generation().vectorLengthMultiple);
    Operand src = readAhead(invocation, "source", srcData, bytes);
    Operand mask =
        readAhead(invocation, "mask", maskData, isByBits ? compute::maskBytes(count) : bytes);
    if (isCounted(packing)) src.addressMultiple = mask.addressMultiple = 64;
    const Operand given = invocation.peek(mask);
    kept =
        writeChosen(invocation, {.returnsValue = true}, type, dst, src, mask, count,
                    isByBits ? bitsIn(given) : maskOfElements(invocation, type, given.data, count),
                    isCounted(packing) ? blockBytes : 0);
  });
  return kept;
}

void operations::packIfCompares(const Call& call, ElementType type, int mode, void* dst,
                                const void* srcData, Step other, unsigned count) {
  // In the order of CompareMode.
  static constexpr Op comparisons[] = {Op::Eq, Op::Ne, Op::Lt, Op::Le, Op::Gt, Op::Ge};
  invoke(call, [&](Invocation invocation) {
    invocation.require(static_cast<std::size_t>(mode) < std::size(comparisons), Check::Unsupported,
                       "the mode of {} is {}, which names no comparison", mode);
    const Operand src =
        readAhead(invocation, "source", srcData, invocation.vectorBytes("length", count, type));
    const std::byte* values = invocation.peek(src).data;
    Operand second;
    if (other.hasVector()) {
      second = readAhead(invocation, "second source", other.vector, src.size);
      other.vector = invocation.peek(second).data;
    }
    writeChosen(invocation, {}, type, dst, src, second, count,
                maskOfComparison(invocation, type, values, other.with(comparisons[mode]), count),
                sizeof(std::uint32_t));
  });
}

void operations::compareToBits(const CallOf<Op>& call, ElementType type, void* dstData,
                               const void* aData, const void* bData, unsigned count) {
  invoke(call, [&](Invocation invocation) {
    const std::size_t bytes = invocation.vectorBytes("length", count, type);
    invocation.requireMultiple("length", count, "elements", &Generation::bitCountMultiple);
    invocation.execute(
        {},
        {invocation.writes(dstData, count / 8), readAhead(invocation, "first source", aData, bytes),
         readAhead(invocation, "second source", bData, bytes)},
        [&](auto& dst, auto& a, auto& b) {
      std::memcpy(
          dst.data,
          maskOfComparison(invocation, type, a.data, vectorStep(call.semantics, b.data), count),
          dst.size);
    });
  });
}

void operations::moveMaskedBytes(const Call& call, void* dstData, const void* srcData,
                                 const void* maskData, unsigned bytes) {
  invoke(call, [&](Invocation invocation) {
    invocation.requireCount("size", bytes);
    invocation.requireMultiple("size", bytes, "bytes",
                               std::size_t{8} * invocation.generation().vectorLengthMultiple);
    // The mask may leave out what is undefined.
    invocation.execute(
        {},
        {invocation.writes(dstData, bytes),
         invocation.reads("source", srcData, bytes).with(Flow::None, Overlap::Elementwise),
         invocation.reads("mask", maskData, compute::maskBytes(bytes)).with(Flow::None)},
        [&](auto& dst, auto& src, auto& mask) {
      compute::copyMaskedBytes(dst.data, src.data, bitsIn(mask), bytes);
    });
  });
}

void operations::expandBits(const Call& call, ElementType type, void* dstData, const void* srcData,
                            const unsigned (&sides)[4]) {
  invoke(call, [&](Invocation invocation) {
    const std::size_t count = bitCount(invocation, type, sides);
    invocation.execute(
        {},
        {invocation.writes(dstData, count * sizeOf(type)),
         invocation.reads("source", srcData, count / 8).with(Flow::None)},
        [&](auto& dst, auto& src) { compute::expand(dst.data, sizeOf(type), bitsIn(src), count); });
  });
}

void operations::reduceToBits(const Call& call, ElementType type, void* dstData,
                              const void* srcData, const unsigned (&sides)[4]) {
  invoke(call, [&](Invocation invocation) {
    const std::size_t count = bitCount(invocation, type, sides);
    invocation.execute({},
                       {invocation.writes(dstData, count / 8),
                        readAhead(invocation, "source", srcData, count * sizeOf(type))},
                       [&](auto& dst, auto& src) {
      std::memcpy(dst.data, maskOfElements(invocation, type, src.data, count), dst.size);
    });
  });
}

void operations::lookUp(const Call& call, ElementType type, ElementType indexType, void* dstData,
                        const void* indexData, const void* tableData, unsigned count,
                        unsigned tableLength) {
  invoke(call, [&](Invocation invocation) {
    invocation.requireCount("length", count);
    invocation.requireCount("table length", tableLength);
    invocation.requireMultiple("length", count, "elements", &Generation::elementCountMultiple);
    invocation.requireMultiple("table length", tableLength, "elements", 64);
    invocation.execute(
        {},
        {invocation.writes(dstData, count * sizeOf(type)),
         invocation.reads("table", tableData, tableLength * sizeOf(type))
             .with(Flow::Whole, Overlap::Apart),
         invocation.reads("index vector", indexData, count * sizeOf(indexType)).elementwise()},
        [&](auto& dst, auto& table, auto& indices) {
      compute::lookUp(sizeOf(type), sizeOf(indexType), dst.data, indices.data, count, table.data,
                      tableLength);
    });
  });
}

}  // namespace bangcc
