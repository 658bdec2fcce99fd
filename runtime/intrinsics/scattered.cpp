// Copies whose pieces are placed by a vector. Each piece is checked by itself.
#include "intrinsics/scattered.h"

#include <fmt/format.h>

#include "intrinsics/direction.h"

namespace bangcc {
namespace {

constexpr unsigned mostPieces = 65535;

Direction computeCoreDirection(const Operation& operation, mluMemcpyDirection_t number) {
  const Direction direction = Direction::of(operation, number);
  if (direction.isForMemoryCore()) {
    operation.reject(Check::WrongSpace,
                     fmt::format("{} cannot copy from {} to {}", operation.call().name,
                                 nameOf(direction.from), nameOf(direction.to)));
  }
  return direction;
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
    const std::size_t scratchUsed = operation.scratchUsed();
    for (std::size_t index = 0; index < pieces.count; ++index) {
      if (!offsets.isChosen(index)) continue;
      const std::size_t regular = index * pieces.stride;
      Operand dst = direction.destination(
          asBytes(dstData) + (pieces.isGather ? regular : offsets[index]), size);
      Operand src =
          direction.source(asBytes(srcData) + (pieces.isGather ? offsets[index] : regular), size);
      operation.check(Overlap::ReadFirst, dst, src);
      std::memcpy(dst.data, src.data, size);
      operation.releaseScratch(scratchUsed);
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
    operation.check(Overlap::ReadFirst, dst, src);
    std::byte* out = dst.data;
    for (std::size_t index = 0; index < count; ++index) {
      for (std::size_t repeat = 0; repeat < repeats[index]; ++repeat, out += size)
        std::memcpy(out, src.data + (index * size), size);
    }
  });
}

}  // namespace bangcc
