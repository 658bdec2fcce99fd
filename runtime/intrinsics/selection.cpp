#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "compute/flags.h"
#include "compute/indexed.h"
#include "intrinsics/operation.h"

namespace bangcc {
namespace {

constexpr std::size_t blockBytes = 128;

BANGCC_INLINE Operand checkedSource(Operation& operation, const char* role, const void* data,
                                    std::size_t bytes) {
  Operand source = operation.reads(role, data, bytes);
  operation.checkPlace(source);
  return source;
}

// Whole words, whose spare bits are clear.
std::uint8_t* roomForFlags(Operation& operation, std::size_t count) {
  auto* words = operation.scratch<std::uint64_t>((count / 64) + 1);
  words[count / 64] = 0;
  return reinterpret_cast<std::uint8_t*>(words);
}

std::uint8_t* flagsOfElements(Operation& operation, ElementType type, const void* elements,
                              std::size_t count) {
  std::uint8_t* flags = roomForFlags(operation, count);
  compute::flagNonzero(flags, type, elements, count);
  return flags;
}

// They are copied if they share bytes with what is written while they are read.
const std::uint8_t* flagsOfBits(Operation& operation, const char* role, const void* bits,
                                std::size_t count, Bytes written = {}) {
  const Operand source = checkedSource(operation, role, bits, compute::flagBytes(count));
  return static_cast<const std::uint8_t*>(
      source.hull().meets(written)
          ? std::memcpy(roomForFlags(operation, count), source.data, source.size)
          : source.data);
}

BANGCC_INLINE std::uint8_t* flagsOfComparison(Operation& operation, ElementType type,
                                              const Operand& a, Step step, std::size_t count) {
  if (step.kind == Step::Vector)
    step.vector = checkedSource(operation, "second source", step.vector, a.size).data;
  std::uint8_t* flags = roomForFlags(operation, count);
  compute::flagWhere(flags, type, a.data, count, step);
  return flags;
}

// The index of the first or last flag in whole words, or all ones.
unsigned findFlag(const std::uint8_t* flags, std::size_t count, bool wantsFirst) {
  const auto* words = reinterpret_cast<const std::uint64_t*>(flags);
  for (std::size_t step = 0; step <= count / 64; ++step) {
    const std::size_t at = wantsFirst ? step : (count / 64) - step;
    if (words[at] != 0)
      return (64 * at) +
             (wantsFirst ? std::countr_zero(words[at]) : 63 - std::countl_zero(words[at]));
  }
  return ~0U;
}

// Writes a header, which starts with their number, and then the chosen elements.
BANGCC_INLINE unsigned writeChosen(Operation& operation, ElementType type, void* dstData,
                                   const Operand& src, unsigned count, const std::uint8_t* flags,
                                   std::size_t headerBytes) {
  const std::size_t size = sizeOf(type);
  std::byte* chosen = operation.scratch(src.size);
  const auto kept = static_cast<unsigned>(compute::compress(chosen, src.data, size, flags, count));
  const bool pads = operation.generation().zeroesRestOfBlock || headerBytes == blockBytes;
  const std::size_t written = headerBytes + (pads ? roundUp(kept * size, blockBytes) : kept * size);
  // The 2xx chips may write as much as they read.
  Operand dst = operation.writes(
      dstData, operation.generation().zeroesRestOfBlock ? std::max(written, src.size) : written);
  operation.check(Overlap::ReadFirst, dst);
  if (pads) {
    std::memset(dst.data, 0, headerBytes);
    if (written != 0) std::memset(dst.data + written - blockBytes, 0, blockBytes);
  }
  if (headerBytes != 0) std::memcpy(dst.data, &kept, sizeof kept);
  std::memcpy(dst.data + headerBytes, chosen, kept * size);
  return kept;
}

std::size_t bitCount(const Operation& operation, ElementType type, const unsigned (&sides)[4]) {
  for (const unsigned side : sides) operation.requireCount("dimension", side, 65535);
  operation.requireMultiple("last dimension", sides[3], "elements", 8);
  return operation.tensorBytes(sides, type) >> std::countr_zero(sizeOf(type));
}

void writeBits(Operation& operation, void* dstData, const std::uint8_t* flags, std::size_t count) {
  Operand dst = operation.writes(dstData, count / 8);
  operation.check(Overlap::ReadFirst, dst);
  std::memcpy(dst.data, flags, dst.size);
}

}  // namespace

unsigned operations::tally(const Call& call, ElementType type, void* const* dstData,
                           const void* srcData, unsigned count) {
  unsigned result = 0;
  perform(call, [&](Operation& operation) {
    const auto kind = static_cast<Tally>(call.op);
    operation.requireCount("length", count);
    // __bang_popcnt is scalar code on the card, without a vector's rules.
    Operand src = operation.reads(
        "source", srcData,
        isFloat(type) ? operation.vectorBytes("length", count, type) : count * sizeOf(type));
    if (!isFloat(type)) src.addressMultiple = 1;
    operation.checkPlace(src);
    if (kind == Tally::SetBits) {
      result = static_cast<unsigned>(compute::countSetBits(src.data, src.size));
    } else if (const std::uint8_t* flags = flagsOfElements(operation, type, src.data, count);
               kind == Tally::Nonzero) {
      result = static_cast<unsigned>(compute::countSetBits(flags, 8 * ((count / 64) + 1)));
    } else {
      result = findFlag(flags, count, kind == Tally::First);
    }
    if (dstData == nullptr) {
      operation.returnValue();
      return;
    }
    Operand dst = operation.writes(
        *dstData,
        std::max<std::size_t>(sizeof result, operation.generation().vectorLengthMultiple));
    operation.check(Overlap::ReadFirst, dst);
    if (kind <= Tally::SetBits) std::memset(dst.data, 0, dst.size);
    std::memcpy(dst.data, &result, sizeof result);
  });
  return result;
}

unsigned operations::pack(const Call& call, ElementType type, void* dst, const void* srcData,
                          const void* mask, unsigned count) {
  unsigned kept = 0;
  perform(call, [&](Operation& operation) {
    const bool isByBits = (call.op & static_cast<int>(Packing::ByBits)) != 0;
    const bool isCounted = (call.op & static_cast<int>(Packing::Counted)) != 0;
    const std::size_t bytes = operation.vectorBytes("length", count, type);
    if (isCounted) operation.requireMultiple("length", bytes, "bytes", blockBytes);
    // The 5xx chips take any number of bits.
    if (isByBits && operation.core().grid().chip.arch < from5xx)
      operation.requireMultiple("length", count, "elements", &Generation::bitCountMultiple);
    const Operand src = checkedSource(operation, "source", srcData, bytes);
    const std::uint8_t* flags =
        isByBits ? flagsOfBits(operation, "mask", mask, count)
                 : flagsOfElements(operation, type,
                                   checkedSource(operation, "mask", mask, bytes).data, count);
    operation.returnValue();
    kept = writeChosen(operation, type, dst, src, count, flags, isCounted ? blockBytes : 0);
  });
  return kept;
}

void operations::packIfCompares(const Call& call, ElementType type, int mode, void* dst,
                                const void* srcData, Step other, unsigned count) {
  perform(call, [&](Operation& operation) {
    if (mode < CMP_EQ || mode > CMP_GE) {
      operation.reject(
          Check::Unsupported,
          fmt::format("the mode of {} is {}, which names no comparison", call.name, mode));
    }
    static_assert(static_cast<int>(Op::GeOrNan) - static_cast<int>(Op::Eq) == 11,
                  "element_ops.def must keep the comparisons together");
    other.op = static_cast<Op>(static_cast<int>(Op::Eq) + mode);
    const Operand src =
        checkedSource(operation, "source", srcData, operation.vectorBytes("length", count, type));
    writeChosen(operation, type, dst, src, count,
                flagsOfComparison(operation, type, src, other, count), sizeof(std::uint32_t));
  });
}

void operations::compareToBits(const Call& call, ElementType type, void* dst, const void* aData,
                               const void* bData, unsigned count) {
  perform(call, [&](Operation& operation) {
    const std::size_t bytes = operation.vectorBytes("length", count, type);
    operation.requireMultiple("length", count, "elements", &Generation::bitCountMultiple);
    const Operand a = checkedSource(operation, "first source", aData, bytes);
    writeBits(
        operation, dst,
        flagsOfComparison(operation, type, a, vectorStep(static_cast<Op>(call.op), bData), count),
        count);
  });
}

void operations::moveMaskedBytes(const Call& call, void* dstData, const void* srcData,
                                 const void* mask, unsigned bytes) {
  perform(call, [&](Operation& operation) {
    operation.requireCount("size", bytes);
    operation.requireMultiple("size", bytes, "bytes",
                              std::size_t{8} * operation.generation().vectorLengthMultiple);
    Operand dst = operation.writes(dstData, bytes);
    Operand src = operation.reads("source", srcData, bytes);
    operation.checkPlace(dst);
    operation.checkSource(Overlap::Elementwise, dst, src);
    // The mask may leave out what is undefined.
    operation.core().flow().dropResult();
    operation.noteResult(dst);
    compute::copyFlaggedBytes(dst.data, src.data,
                              flagsOfBits(operation, "mask", mask, bytes, dst.hull()), bytes);
  });
}

void operations::expandBits(const Call& call, ElementType type, void* dstData, const void* src,
                            const unsigned (&sides)[4]) {
  perform(call, [&](Operation& operation) {
    const std::size_t count = bitCount(operation, type, sides);
    Operand dst = operation.writes(dstData, count * sizeOf(type));
    operation.check(Overlap::ReadFirst, dst);
    compute::expand(dst.data, sizeOf(type),
                    flagsOfBits(operation, "source", src, count, dst.hull()), count);
  });
}

void operations::reduceToBits(const Call& call, ElementType type, void* dst, const void* srcData,
                              const unsigned (&sides)[4]) {
  perform(call, [&](Operation& operation) {
    const std::size_t count = bitCount(operation, type, sides);
    const Operand src = checkedSource(operation, "source", srcData, count * sizeOf(type));
    writeBits(operation, dst, flagsOfElements(operation, type, src.data, count), count);
  });
}

void operations::lookUp(const Call& call, ElementType type, ElementType indexType, void* dstData,
                        const void* indexData, const void* tableData, unsigned count,
                        unsigned tableLength) {
  perform(call, [&](Operation& operation) {
    operation.requireCount("length", count);
    operation.requireCount("table length", tableLength);
    operation.requireMultiple("length", count, "elements", &Generation::elementCountMultiple);
    operation.requireMultiple("table length", tableLength, "elements", 64);
    Operand dst = operation.writes(dstData, count * sizeOf(type));
    Operand indices = operation.reads("index vector", indexData, count * sizeOf(indexType));
    Operand table = operation.reads("table", tableData, tableLength * sizeOf(type));
    operation.checkPlace(dst);
    operation.checkSource(Overlap::ReadFirst, dst, table);
    operation.check(Overlap::Elementwise, dst, indices);
    compute::lookUp(sizeOf(type), sizeOf(indexType), dst.data, indices.data, count, table.data,
                    tableLength);
  });
}

}  // namespace bangcc
