// Intrinsics whose values come from outside device memory, or go there.
#include <cstring>

#include "compute/element_size.h"
#include "compute/move.h"
#include "compute/series.h"
#include "ops/direction.h"

namespace bangcc {
namespace {

// All access to DRAM is in order, so a scalar one need not be told from scalar code.
constexpr Pipeline pipelineOfScalarIn(Space space) {
  return space == Space::Nram   ? Pipeline::Compute
         : space == Space::Sram ? Pipeline::Move
                                : Pipeline::Scalar;
}

constexpr Space spaceOf(FillKind kind) {
  return kind == FillKind::Sram    ? Space::Sram
         : kind == FillKind::Ldram ? Space::Ldram
         : kind == FillKind::Gdram ? Space::Gdram
                                   : Space::Nram;
}

}  // namespace

void operations::fill(const CallOf<FillKind>& call, ElementType type, void* dstData, unsigned count,
                      std::uint64_t value, const Pieces* pieces) {
  invokeOnAnyCore(call, [&](Invocation invocation) BANGCC_ALWAYS_INLINE {
    const FillKind kind = call.semantics != FillKind::ValueUnlessStrided ? call.semantics
                          : pieces == nullptr                            ? FillKind::Value
                                                                         : FillKind::Nram;
    if (!isCallersWork(invocation, kind == FillKind::Sram, "a fill of SRAM")) return;
    invocation.requireCount("length", count);
    Command command;
    Operand filled = invocation.writes(dstData, count * sizeOf(type));
    if (kind == FillKind::Value || kind == FillKind::Zero) {
      invocation.requireMultiple("length", filled.size, "bytes",
                                 kind == FillKind::Zero ? &Generation::vectorLengthMultiple
                                                        : &Generation::matrixSideMultiple);
    } else {
      const Direction direction = {Space::Nram, spaceOf(kind)};
      filled = direction.destination(dstData, filled.size);
      command.pipeline = direction.pipeline();
    }
    if (isShared(filled.space)) {
      constexpr std::size_t patternBytes = 512;
      std::byte* pattern = invocation.scratch(patternBytes);
      compute::fill(sizeOf(type), pattern, value, patternBytes / sizeOf(type));
      command.value = {pattern, pattern + patternBytes};
    }
    if (pieces != nullptr) invocation.shapeInRows(filled, *pieces);
    invocation.execute(command, {filled}, [&](auto& dst) BANGCC_ALWAYS_INLINE {
      for (std::size_t segment = 0; segment < dst.segments(); ++segment)
        compute::fill(sizeOf(type), dst.segment(segment), value, count);
    });
  });
}

void operations::generate(const CallOf<Series>& call, ElementType type, void* dstData,
                          unsigned count) {
  invoke(call, [&](Invocation invocation) {
    const std::size_t bytes = invocation.vectorBytes("length", count, type);
    if (call.semantics == Series::Random)
      invocation.requireMultiple("length", count, "elements", 64);
    invocation.execute({}, {invocation.writes(dstData, bytes)}, [&](auto& dst) {
      if (call.semantics == Series::Counting) return compute::countUp(type, dst.data, count);
      compute::drawRandom(invocation.core().random(), reinterpret_cast<std::uint16_t*>(dst.data),
                          count);
    });
  });
}

// The memory core has no NRAM, but reaches the other spaces.
void operations::load(const CallOf<Space>& call, void* value, const void* address, unsigned size) {
  const Space space = call.semantics;
  compute::withElementOfSize(size,
                             [&]<class T>(T) { std::memset(value, undefinedByte, sizeof(T)); });
  invokeOnAnyCore(call, [&](Invocation invocation) BANGCC_ALWAYS_INLINE {
    if (space == Space::Nram && invocation.core().isMemoryCore()) return;
    invocation.core().fenceStreamingStores();
    if (space != Space::Nram) invocation.core().noteRead(address);
    invocation.execute({.pipeline = pipelineOfScalarIn(space),
                        .returnsValue = true,
                        .elementSize = static_cast<std::uint8_t>(size)},
                       {Direction{space, space}.source(address, size).with(Flow::ToScalar)},
                       [&](auto& src) BANGCC_ALWAYS_INLINE {
      compute::withElementOfSize(size,
                                 [&]<class T>(T) { std::memcpy(value, src.data, sizeof(T)); });
    });
  });
}

void operations::store(const CallOf<Space>& call, void* address, const void* value, unsigned size) {
  const Space space = call.semantics;
  invokeOnAnyCore(call, [&](Invocation invocation) BANGCC_ALWAYS_INLINE {
    if (space == Space::Nram && invocation.core().isMemoryCore()) return;
    invocation.core().fenceStreamingStores();
    invocation.execute(
        {.pipeline = pipelineOfScalarIn(space), .value = {asBytes(value), asBytes(value) + size}},
        {Direction{space, space}.destination(address, size)},
        [&](auto& dst) BANGCC_ALWAYS_INLINE { std::memcpy(dst.data, value, size); });
  });
}

// Whatever is not on chip is in DRAM, as far as the hardware can tell.
bool operations::isIn(const CallOf<Space>& call, const void* address) {
  const Space space = call.semantics;
  const Region* region = Core::current(call).memory().find(address);
  return space == (region == nullptr || isOffChip(region->space) ? Space::Gdram : region->space);
}

}  // namespace bangcc
