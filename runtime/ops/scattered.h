#pragma once

#include <cstring>

#include "compute/bit_masks.h"
#include "compute/convert.h"
#include "compute/indexed.h"
#include "ops/invocation.h"

namespace bangcc {

// The byte offsets of a gather, a scatter or a discrete atomic, with their optional mask.
class Offsets : public compute::Offsets {
 public:
  Offsets(Invocation invocation, ElementType type, const void* offsets, const void* const* maskData,
          unsigned length)
      : compute::Offsets{nullptr, nullptr, length},
        vector(invocation.reads("offset vector", offsets, count * sizeOf(type)).with(Flow::None)) {
    const std::byte* given = invocation.peek(vector).data;
    if (sizeOf(type) != sizeof *bytes) {
      std::byte* widened = invocation.scratch(count * sizeof *bytes);
      compute::convert({ElementType::Uint32, integerOfSize(sizeOf(type), true)}, widened, given,
                       count);
      given = widened;
    }
    bytes = reinterpret_cast<const std::uint32_t*>(given);
    if (maskData != nullptr) {
      maskVector = invocation.reads("mask", *maskData, compute::maskBytes(count)).with(Flow::None);
      mask = reinterpret_cast<const std::uint8_t*>(invocation.peek(maskVector).data);
    }
    range = compute::rangeOf(*this);
  }

  // They count as read first, so what may be overwritten is copied.
  void keepFrom(Invocation invocation, Bytes written) {
    keep(invocation, bytes, count, written);
    if (mask != nullptr) keep(invocation, mask, compute::maskBytes(count), written);
  }

  bool isChosen(std::size_t index) const { return mask == nullptr || compute::isSet(mask, index); }
  // All that the pieces lie in, as offsets from the operand's start. Absent if none is chosen.
  Operand covering(Operand operand, std::size_t pieceSize) const {
    if (range.min > range.max) return {};
    operand.data += range.min;
    operand.size = pieceSize + range.max - range.min;
    operand.isSparse = true;
    return operand;
  }
  Cost costOf(Space from, Space to, unsigned pieceSize,
              CostClass kind = CostClass::Scattered) const {
    std::size_t chosen = count;
    if (mask != nullptr) {
      const unsigned last = count % 8 == 0 ? 0 : mask[count / 8] % (1U << (count % 8));
      chosen = compute::countSetBits(mask, count / 8) + std::popcount(last);
    }
    return {.kind = kind, .from = from, .to = to, .pieceSize = pieceSize, .amount = chosen};
  }

  std::vector<std::uint32_t> chosen() const {
    if (mask == nullptr) return {bytes, bytes + count};
    std::vector<std::uint32_t> some;
    for (std::size_t index = 0; index < count; ++index) {
      if (isChosen(index)) some.push_back(bytes[index]);
    }
    return some;
  }

  Operand vector;
  Operand maskVector;
  compute::OffsetRange range{};

 private:
  template <class T>
  static void keep(Invocation invocation, const T*& data, std::size_t length, Bytes written) {
    if (written.meets({asBytes(data), asBytes(data + length)}))
      data = static_cast<const T*>(
          std::memcpy(invocation.scratch<T>(length), data, length * sizeof(T)));
  }
};

// Whether one command can stand for all the pieces within the operand, if no observer objects.
inline bool canTakeTogether(Invocation invocation, const Operand& all) {
  return all.isPresent() && all.space != Space::Wram && all.isAligned() &&
         isInPlace(all, invocation.core().memory().find(all.data));
}

}  // namespace bangcc
