// __memcpy and __memcpy_async. An asynchronous copy is done at once, which is one legal order.
#include <fmt/format.h>

#include "compute/move.h"
#include "intrinsics/operation.h"

namespace bangcc {
namespace {

constexpr unsigned mostRepeats = 65535;
constexpr std::size_t wramAddressMultiple = 8;
// A larger destination would push the cores' own memory out of the processor's caches.
constexpr std::size_t streamingThreshold = std::size_t{8} << 20;
constexpr std::size_t flagSize = 128;

bool isOffChip(Space space) { return space == Space::Gdram || space == Space::Ldram; }

bool isMemoryCoreCopy(Space from, Space to) {
  return (from == Space::Sram && (to == Space::Sram || isOffChip(to))) ||
         (to == Space::Sram && isOffChip(from));
}

std::string explainSegmentCount(const Operand& operand) {
  return fmt::format("the last argument counts repeats after the first: {} copies {} segments",
                     operand.count - 1, operand.count);
}

void describeContiguous(const Operation& operation, Operand& dst, Operand& src) {
  const Generation& generation = operation.generation();
  if (dst.space == Space::Nram && src.space == Space::Nram) {
    operation.requireMultiple("size", dst.size, "bytes", &Generation::vectorLengthMultiple);
    dst.addressMultiple = src.addressMultiple = generation.vectorAddressMultiple;
  }
  if (dst.space != Space::Wram && src.space != Space::Wram) return;

  // The data is cut into one piece for each lane.
  const Grid& grid = operation.core().grid();
  const std::size_t lanes = grid.kernel.source.module->wramLanes;
  operation.requireMultiple("size", dst.size, "bytes", lanes);
  for (Operand* operand : {&dst, &src}) {
    operand->size /= lanes;
    operand->count = lanes;
    operand->stride = static_cast<std::ptrdiff_t>(
        operand->space == Space::Wram ? grid.chip.capacity(Space::Wram) / lanes : operand->size);
  }
}

void describeSegments(Operation& operation, const Segments& segments, Operand& dst, Operand& src) {
  const char* name = operation.call().name;
  if (segments.repeats > mostRepeats) {
    operation.reject(Check::BadSize,
                     fmt::format("the segment count of {} is {}, but must be from 0 to {}", name,
                                 static_cast<int>(segments.repeats), mostRepeats));
  }
  if (segments.repeats == 0) return;

  if (segments.dstStride < dst.size || static_cast<int>(segments.dstStride) < 0) {
    operation.reject(
        Check::BadSize,
        fmt::format("the destination stride of {} is {}, but must be at least the size, {}", name,
                    static_cast<int>(segments.dstStride), dst.size));
  }
  if (dst.space == Space::Wram || src.space == Space::Wram) {
    operation.requireMultiple("destination stride", segments.dstStride, "bytes",
                              wramAddressMultiple);
  }
  dst.count = src.count = segments.repeats + 1;
  dst.stride = segments.dstStride;
  src.stride = segments.srcStride;
  operation.setHint(explainSegmentCount);
}

Operand describeSide(const char* role, Access access, Space space, const void* data,
                     unsigned size) {
  return {role, access, space, asBytes(data),
          size, 1,      0,     space == Space::Wram ? wramAddressMultiple : 1};
}

}  // namespace

void operations::copy(const Call& call, void* dstData, const void* srcData, unsigned size,
                      mluMemcpyDirection_t direction, const Segments* segments) {
  performOnAnyCore(call, [&](Operation& operation) {
    Core& core = operation.core();
    const auto from = static_cast<Space>(direction / 8);
    const auto to = static_cast<Space>(direction % 8);
    if (direction < 0 || direction > GDRAM2GDRAM || to > Space::Gdram ||
        (from == Space::Wram && to == Space::Wram)) {
      operation.reject(Check::WrongSpace,
                       fmt::format("the direction of {} is {}, which names no pair of spaces",
                                   call.name, static_cast<int>(direction)));
    }
    if (isMemoryCoreCopy(from, to) && core.grid().isBlock) {
      operation.reject(Check::BadLaunch,
                       fmt::format("{}2{} is done by the memory core, which a BLOCK launch lacks; "
                                   "launch as UNION1 or wider",
                                   nameOf(from), nameOf(to)));
    }
    if (isMemoryCoreCopy(from, to) != core.isMemoryCore()) return;

    operation.requireCount("size", size);
    Operand dst = describeSide("destination", Access::Write, to, dstData, size);
    Operand src = describeSide("source", Access::Read, from, srcData, size);
    if (segments == nullptr) {
      describeContiguous(operation, dst, src);
    } else {
      describeSegments(operation, *segments, dst, src);
    }
    // A small transfer may be a flag that another core sets or waits for.
    if (size <= flagSize) {
      core.fenceStreamingStores();
      if (from == Space::Gdram || from == Space::Sram) core.noteRead(srcData);
    }
    operation.check(Overlap::ReadFirst, dst, src);

    const bool streams = size > flagSize && dst.regionSize >= streamingThreshold;
    compute::copy({dst.data, dst.stride}, {src.data, src.stride}, dst.size, dst.count, streams);
    if (streams) core.noteStreamingStores();
  });
}

}  // namespace bangcc
