// Copies whose pieces are placed by a vector.
#include "intrinsics/scattered.h"

#include <fmt/format.h>

#include "intrinsics/direction.h"

namespace bangcc {
namespace {

constexpr unsigned mostPieces = 65535;

Direction computeCoreDirection(Operation& operation, mluMemcpyDirection_t number) {
  const Direction direction = Direction::of(operation, number);
  if (direction.isForMemoryCore()) {
    operation.reject(Check::WrongSpace,
                     fmt::format("{} cannot copy from {} to {}", operation.call().name,
                                 nameOf(direction.from), nameOf(direction.to)));
  }
  operation.runOn(direction.pipeline());
  return direction;
}

// Whether the stretch that the pieces cover on each side is in place, and apart from the other's.
// No piece then needs a check of its own.
bool areAllSafe(const Operation& operation, const Direction& direction, void* dstData,
                const void* srcData, unsigned size, const Scattered& pieces,
                const Offsets offsets) {
  std::uint32_t least = UINT32_MAX;
  std::uint32_t most = 0;
  for (std::size_t index = 0; index < pieces.count; ++index) {
    least = std::min(least, offsets.isChosen(index) ? offsets[index] : UINT32_MAX);
    most = std::max(most, offsets.isChosen(index) ? offsets[index] : 0);
  }
  if (least > most || operation.isSanitized() || !operation.core().unreliable().isEmpty())
    return false;
  const auto stretch = [&](Space space, const void* data, bool isScattered) {
    return Direction::side(
        "", Access::Read, space, asBytes(data) + (isScattered ? least : 0),
        size + (isScattered ? most - least : std::size_t{pieces.stride} * (pieces.count - 1)));
  };
  const auto isSafe = [&](const Operand& side) {
    return side.space != Space::Wram && isInPlace(side, operation.core().memory().find(side.data));
  };
  const Operand dst = stretch(direction.to, dstData, !pieces.isGather);
  const Operand src = stretch(direction.from, srcData, pieces.isGather);
  return isSafe(dst) && isSafe(src) &&
         (dst.data + dst.size <= src.data || src.data + src.size <= dst.data);
}

// Calls copy(dst, src) for each chosen piece.
template <class Copy>
void forEachPiece(void* dst, const void* src, const Scattered pieces, const Offsets offsets,
                  Copy copy) {
  for (std::size_t index = 0; index < pieces.count; ++index) {
    if (!offsets.isChosen(index)) continue;
    const std::size_t regular = index * pieces.stride;
    copy(asBytes(dst) + (pieces.isGather ? regular : offsets[index]),
         asBytes(src) + (pieces.isGather ? offsets[index] : regular));
  }
}

}  // namespace

void operations::copyScattered(const Call& call, void* dstData, const void* srcData, unsigned size,
                               mluMemcpyDirection_t number, const Scattered& pieces) {
  perform(call, [&](Operation& operation) {
    const Direction direction = computeCoreDirection(operation, number);
    operation.requireCount("size", size);
    operation.requireCount("piece count", pieces.count, mostPieces);
    if (pieces.count > 1 && pieces.stride < size) {
      operation.reject(Check::BadSize,
                       fmt::format("the stride of {} is {}, but must be at least the size, {}",
                                   call.name, pieces.stride, size));
    }
    const Offsets offsets(operation, pieces.offsetType, pieces.offsets, pieces.mask, pieces.count);
    const auto forEach = [&](auto copy) { forEachPiece(dstData, srcData, pieces, offsets, copy); };
    if (!areAllSafe(operation, direction, dstData, srcData, size, pieces, offsets)) {
      forEach([&, scratchUsed = operation.scratchUsed()](std::byte* to, const std::byte* from) {
        Operand dst = direction.destination(to, size);
        Operand src = direction.source(from, size);
        operation.checkPlace(dst);
        operation.checkSource(Overlap::ReadFirst, dst, src);
        operation.copy(dst, src);
        operation.releaseScratch(scratchUsed);
      });
      return;
    }
    // Pipelines are followed for the side that one operand can describe.
    if (operation.core().watch().isOn() && pieces.mask == nullptr) {
      Operand regular =
          pieces.isGather ? direction.destination(dstData, size) : direction.source(srcData, size);
      regular.count = pieces.count;
      regular.stride = pieces.stride;
      operation.checkPlace(regular);
    }
    if (size == 1 || size == 2 || size == 4) {
      compute::withElementOfSize(size, [&]<class T>(T) {
        forEach([](std::byte* to, const std::byte* from) { std::memcpy(to, from, sizeof(T)); });
      });
    } else {
      forEach([size](std::byte* to, const std::byte* from) { std::memcpy(to, from, size); });
    }
  });
}

void operations::repeatPieces(const Call& call, void* dstData, const void* srcData,
                              const std::uint8_t* repeatData, unsigned size,
                              mluMemcpyDirection_t number, unsigned count) {
  perform(call, [&](Operation& operation) {
    const Direction direction = computeCoreDirection(operation, number);
    operation.requireCount("size", size);
    operation.requireCount("piece count", count, mostPieces);
    const Offsets repeats(operation, ElementType::Uint8, repeatData, nullptr, count);
    std::size_t total = 0;
    for (std::size_t index = 0; index < count; ++index) total += repeats[index];
    Operand dst = direction.destination(dstData, total * size);
    Operand src = direction.source(srcData, std::size_t{count} * size);
    operation.checkPlace(dst);
    operation.checkSource(Overlap::ReadFirst, dst, src);
    Operand copies = dst;
    copies.size = copies.stride = size;
    for (std::size_t index = 0; index < count; ++index, copies.data += copies.count * size) {
      Operand piece = direction.source(src.data + (index * size), size);
      copies.count = piece.count = repeats[index];
      if (copies.count != 0) operation.copy(copies, piece);
    }
  });
}

}  // namespace bangcc
