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

// The stretch that the pieces cover in the destination, if that and the source's are in place and
// apart. No piece then needs a check of its own.
std::optional<Bytes> safeDestination(Operation& operation, const Direction& direction,
                                     void* dstData, const void* srcData, unsigned size,
                                     const Scattered& pieces, const Offsets& offsets) {
  const compute::OffsetRange range = compute::rangeOf(offsets);
  if (range.least > range.most || operation.isSanitized() ||
      !operation.core().unreliable().isEmpty())
    return std::nullopt;
  const auto stretch = [&](Access access, Space space, const void* data, bool isScattered) {
    return Direction::side("", access, space, asBytes(data) + (isScattered ? range.least : 0),
                           size + (isScattered ? range.most - range.least
                                               : std::size_t{pieces.stride} * (pieces.count - 1)));
  };
  const auto isSafe = [&](const Operand& side) {
    return side.space != Space::Wram && isInPlace(side, operation.core().memory().find(side.data));
  };
  const Operand dst = stretch(Access::Write, direction.to, dstData, !pieces.isGather);
  const Operand src = stretch(Access::Read, direction.from, srcData, pieces.isGather);
  if (isSafe(dst) && isSafe(src) && !dst.hull().meets(src.hull())) return dst.hull();
  return std::nullopt;
}

void copyEachPiece(Operation& operation, const Direction& direction, void* dstData,
                   const void* srcData, unsigned size, const Scattered& pieces, Offsets& offsets) {
  offsets.keepFromAll(operation);
  if (const Operand base = direction.source(srcData, 1);
      pieces.isGather && isInPlace(base, operation.core().memory().find(srcData)))
    operation.setGatherBase(srcData);
  const std::size_t scratchUsed = operation.core().memory().scratchUsed;
  for (std::size_t index = 0; index < pieces.count; ++index) {
    if (!offsets.isChosen(index)) continue;
    const std::size_t regular = index * pieces.stride;
    const std::size_t given = offsets.bytes[index];
    Operand dst =
        direction.destination(asBytes(dstData) + (pieces.isGather ? regular : given), size);
    Operand src = direction.source(asBytes(srcData) + (pieces.isGather ? given : regular), size);
    operation.checkPlace(dst);
    operation.checkSource(Overlap::ReadFirst, dst, src);
    operation.copy(dst, src);
    operation.core().memory().scratchUsed = scratchUsed;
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
    Offsets offsets(operation, pieces.offsetType, pieces.offsets, pieces.mask, pieces.count);
    if (TaskProfile* profile = operation.profile()) {
      const std::size_t chosen = offsets.chosen();
      profile->noteTransfer(direction.from, direction.to, chosen * size);
      profile->noteScattered(direction.from, Access::Read, size, chosen);
      profile->noteScattered(direction.to, Access::Write, size, chosen);
    }
    const std::optional<Bytes> written =
        safeDestination(operation, direction, dstData, srcData, size, pieces, offsets);
    if (!written)
      return copyEachPiece(operation, direction, dstData, srcData, size, pieces, offsets);
    // Pipelines are followed for the side that one operand can describe.
    if (operation.core().watch().isOn() && pieces.mask == nullptr) {
      Operand regular =
          pieces.isGather ? direction.destination(dstData, size) : direction.source(srcData, size);
      regular.count = pieces.count;
      regular.stride = pieces.stride;
      operation.checkPlace(regular);
    }
    offsets.keepFrom(operation, *written);
    compute::copyPieces(pieces.isGather, asBytes(dstData), asBytes(srcData), size, pieces.stride,
                        offsets);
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
    for (std::size_t index = 0; index < count; ++index) total += repeats.bytes[index];
    Operand dst = direction.destination(dstData, total * size);
    Operand src = direction.source(srcData, std::size_t{count} * size);
    operation.checkPlace(dst);
    operation.checkSource(Overlap::ReadFirst, dst, src);
    if (TaskProfile* profile = operation.profile()) {
      profile->noteTransfer(direction.from, direction.to, dst.size);
      profile->noteScattered(direction.from, Access::Read, src.size, 1);
      profile->noteAccess(dst);
    }
    if (!operation.isSanitized()) {
      operation.noteResult(dst);
      compute::repeatPieces(dst.data, src.data, size, repeats.bytes, count);
      return;
    }
    Operand copies = dst;
    copies.size = copies.stride = size;
    for (std::size_t index = 0; index < count; ++index, copies.data += copies.count * size) {
      Operand piece = direction.source(src.data + (index * size), size);
      copies.count = piece.count = repeats.bytes[index];
      if (copies.count != 0) operation.copy(copies, piece);
    }
  });
}

}  // namespace bangcc
