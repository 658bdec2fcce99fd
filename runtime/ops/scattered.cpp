// Copies whose pieces are placed by a vector.
#include "ops/scattered.h"

#include <numeric>

#include "ops/direction.h"

namespace bangcc {
namespace {

constexpr unsigned maxPieces = 65535;

Direction computeCoreDirection(Invocation invocation, mluMemcpyDirection_t number) {
  const Direction direction = Direction::of(invocation, number);
  invocation.require(!direction.isForMemoryCore(), Check::WrongSpace,
                     "{} cannot copy from {} to {}", nameOf(direction.from), nameOf(direction.to));
  return direction;
}

bool isUnwatched(Core& core, Operand operand) {
  if (core.executor().onlyNeedsLogging(operand)) return true;
  operand.region = core.memory().find(operand.data);
  core.executor().unwatchAround(operand);
  return core.executor().onlyNeedsLogging(operand);
}

// Observers need not hear of each piece, if it makes no difference to them which bytes those are.
bool arePiecesWatched(Invocation invocation, bool isGather, const Operand& to,
                      const Operand& from) {
  Core& core = invocation.core();
  if (!core.executor().wants(interest::pieces)) return false;
  const bool isSparseOnChip = to.isSparse || !isOffChip(from.space);
  if (to.space != Space::Nram || (invocation.call().isAsync && isSparseOnChip) ||
      (isShared(from.space) && !isGather))
    return true;
  core.executor().coalescer().flush();
  return !isUnwatched(core, from) || (to.isSparse && !isUnwatched(core, to));
}

void copyEachPiece(Invocation invocation, const Direction& direction, void* dstData,
                   const void* srcData, unsigned size, const Scattered& pieces, Offsets& offsets) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the end of the address space
  offsets.keepFrom(invocation, {nullptr, reinterpret_cast<std::byte*>(-1)});
  CoreMemory& memory = invocation.core().memory();
  const bool isGather = pieces.kind == IndexedCopy::Gather;
  const bool hasBase = isGather && isInPlace(direction.source(srcData, 1), memory.find(srcData));
  const std::size_t scratchUsed = memory.scratchUsed;
  for (std::size_t index = 0; index < pieces.count; ++index) {
    if (!offsets.isChosen(index)) continue;
    const std::size_t regular = index * pieces.stride;
    const std::size_t given = offsets.bytes[index];
    Operand from = direction.source(asBytes(srcData) + (isGather ? given : regular), size);
    if (hasBase) from.base = srcData;
    invocation.execute(
        {.pipeline = direction.pipeline(), .cost = {CostClass::None}},
        {direction.destination(asBytes(dstData) + (isGather ? regular : given), size), from},
        [&](auto& dst, auto& src) { std::memcpy(dst.data, src.data, size); });
    memory.scratchUsed = scratchUsed;
  }
}

}  // namespace

void operations::copyScattered(const Call& call, void* dstData, const void* srcData, unsigned size,
                               mluMemcpyDirection_t number, const Scattered& pieces) {
  invoke(call, [&](Invocation invocation) {
    const Direction direction = computeCoreDirection(invocation, number);
    invocation.requireCount("size", size);
    invocation.requireCount("piece count", pieces.count, maxPieces);
    invocation.require(pieces.count == 1 || pieces.stride >= size, Check::BadSize,
                       "the stride of {} is {}, but must be at least the size, {}", pieces.stride,
                       size);
    Offsets offsets(invocation, pieces.offsetType, pieces.offsets, pieces.mask, pieces.count);
    const bool isGather = pieces.kind == IndexedCopy::Gather;
    Operand to = direction.destination(dstData, size);
    Operand from = direction.source(srcData, size);
    Operand& indexed = isGather ? from : to;
    Operand& regular = isGather ? to : from;
    indexed = offsets.covering(indexed, size);
    regular.count = pieces.count;
    regular.stride = pieces.stride;
    regular.isSparse = pieces.mask != nullptr;
    const bool isTogether = canTakeTogether(invocation, to) && canTakeTogether(invocation, from) &&
                            !to.hull().meets(from.hull()) &&
                            !arePiecesWatched(invocation, isGather, to, from);
    if (to.hull().meets(from.hull()) && !regular.isSparse) {
      Operand piece = indexed;
      piece.size = size;
      for (std::size_t index = 0; index < pieces.count; ++index) {
        piece.data = asBytes(isGather ? srcData : dstData) + offsets.bytes[index];
        invocation.requireApart(regular, piece);
      }
    }
    if (!isTogether) to = from = {};
    offsets.keepFrom(invocation, to.hull());
    if (Executor& executor = invocation.core().executor();
        isShared(from.space) && from.isSparse && executor.wants(interest::readLog)) {
      executor.logGather(from, {asBytes(srcData), size, 1, 0, executor.origins().find(call)},
                         offsets.chosen());
    }
    invocation.execute({.pipeline = direction.pipeline(),
                        .cost = offsets.costOf(direction.from, direction.to, size)},
                       {to, from, offsets.vector, offsets.maskVector}, [&](const auto&...) {
      if (isTogether)
        compute::copyPieces(isGather, asBytes(dstData), asBytes(srcData), size, pieces.stride,
                            offsets);
    });
    if (!isTogether) copyEachPiece(invocation, direction, dstData, srcData, size, pieces, offsets);
  });
}

void operations::repeatPieces(const Call& call, void* dstData, const void* srcData,
                              const std::uint8_t* repeatData, unsigned size,
                              mluMemcpyDirection_t number, unsigned count) {
  invoke(call, [&](Invocation invocation) {
    const Direction direction = computeCoreDirection(invocation, number);
    invocation.requireCount("size", size);
    invocation.requireCount("piece count", count, maxPieces);
    const Offsets repeats(invocation, ElementType::Uint8, repeatData, nullptr, count);
    const auto repeat = [&](std::byte* out, const std::byte* in) {
      compute::repeatPieces(out, in, size, repeats.bytes, count);
    };
    const Operand to = direction.destination(
        dstData, std::accumulate(repeats.bytes, repeats.bytes + count, std::size_t{0}) * size);
    const Operand from = direction.source(srcData, std::size_t{count} * size).with(Flow::Custom);
    Command command = {.pipeline = direction.pipeline(),
                       .cost = {.kind = CostClass::Transfer,
                                .from = direction.from,
                                .to = direction.to,
                                .amount = to.size},
                       .spread = SpreadFunction(&repeat)};
    if (isShared(to.space) && invocation.core().executor().wants(interest::pieces)) {
      std::byte* values = invocation.scratch(invocation.peek(to).size);
      repeat(values, invocation.peek(from).data);
      command.value = {values, values + to.size};
    }
    invocation.execute(command, {to, from, repeats.vector},
                       [&](auto& dst, auto& src, auto&) { repeat(dst.data, src.data); });
  });
}

}  // namespace bangcc
