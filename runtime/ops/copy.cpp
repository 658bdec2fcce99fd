// Copies. An asynchronous one is done at once, which is one legal order.
#include <cstring>

#include "compute/move.h"
#include "exec/job.h"
#include "ops/direction.h"

namespace bangcc {
namespace {

// A larger destination would push the cores' own memory out of the processor's caches.
constexpr std::size_t streamingThreshold = std::size_t{8} << 20;

constexpr const char* unequalPieces = "{} has {} pieces in its destination, but {} in its source";

std::string explainSegmentCount(const Operand& operand) {
  return fmt::format("the last argument counts repeats after the first: {} copies {} segments",
                     operand.count - 1, operand.count);
}

// The vector unit does a contiguous copy within NRAM, and any __bang_move.
BANGCC_INLINE void applyVectorRules(Invocation invocation, Operand& dst, Operand& src) {
  invocation.requireMultiple("size", dst.size, "bytes", &Generation::vectorLengthMultiple);
  dst.addressMultiple = src.addressMultiple = invocation.generation().vectorAddressMultiple;
  if (dst.segments() == 1) return;
  invocation.requireMultiple("size", dst.size, "bytes", &Generation::stridedMoveMultiple);
  invocation.requireMultiple("destination stride", dst.stride, "bytes",
                             &Generation::vectorAddressMultiple);
  invocation.requireMultiple("source stride", src.stride, "bytes",
                             &Generation::vectorAddressMultiple);
}

// Contiguous data is cut into one piece for each lane.
BANGCC_INLINE void cutIntoLanes(Invocation invocation, Operand& dst, Operand& src) {
  const std::size_t lanes = invocation.wramLanes();
  invocation.requireMultiple("size", dst.size, "bytes", lanes);
  dst.size = src.size = dst.size / lanes;
  dst.count = src.count = lanes;
  dst.stride = dst.space == Space::Wram ? invocation.wramLaneStride() : dst.size;
  src.stride = src.space == Space::Wram ? invocation.wramLaneStride() : src.size;
}

BANGCC_INLINE void describePieces(Invocation invocation, const CopyShape& shape, Operand& dst,
                                  Operand& src) {
  invocation.shape(dst, shape.dst);
  invocation.shape(src, shape.src);
  invocation.require(dst.segments() == src.segments(), Check::BadSize, unequalPieces,
                     dst.segments(), src.segments());
  invocation.require(
      dst.count == 1 || dst.stride > 0 || (shape.dimensions == 3 && !shape.usesVectorUnit),
      Check::BadSize, "the destination stride of {} is {}, but must be at least the size, {}",
      dst.stride, dst.size);
  if (shape.usesVectorUnit) {
    invocation.require(src.low() == 0 && dst.low() == 0, Check::BadSize,
                       "no stride of {} may be negative");
    if (dst.segments() > 1 && invocation.generation().stridedMoveMultiple != 1)
      src.overlap = Overlap::Apart;
  }
  if (dst.space == Space::Wram || (src.space == Space::Wram && shape.dimensions == 2)) {
    invocation.requireMultiple("destination stride", dst.count == 1 ? 0 : std::abs(dst.stride),
                               "bytes", wramAddressMultiple);
    invocation.requireMultiple("destination stride", dst.rows == 1 ? 0 : std::abs(dst.rowStride),
                               "bytes", wramAddressMultiple);
  }
}

// The buffer of another cluster's SRAM that stands for this one's.
Region counterpartOf(Invocation invocation, Direction direction, unsigned cluster,
                     const Region& own) {
  Core& core = invocation.core();
  const Grid& grid = core.grid();
  invocation.require(invocation.generation().copiesBetweenClusters &&
                         direction.from == Space::Sram && direction.to == Space::Sram,
                     Check::Unsupported,
                     "a destination cluster needs SRAM2SRAM, on a chip before 5xx");
  invocation.require(cluster < grid.clustersPerJob, Check::BadSize,
                     "the destination cluster of {} is {}, but the launch has {}", cluster,
                     grid.clustersPerJob);
  const std::optional<Region> other =
      core.job().sram(cluster).place(*own.variable, *grid.kernel.source.module);
  invocation.require(other.has_value(), Check::Capacity,
                     "there is no room for '{1}' in cluster {2}", own.name, cluster);
  return *other;  // NOLINT(bugprone-unchecked-optional-access): it was required
}

// The two sides can have rows of different lengths.
void copySegments(Operand dst, Operand src, bool streams) {
  for (std::size_t done = 0; done < dst.segments();) {
    const std::size_t run = dst.count == src.count ? dst.count
                                                   : std::min(dst.count - (done % dst.count),
                                                              src.count - (done % src.count));
    compute::copy({dst.segment(done), dst.stride}, {src.segment(done), src.stride}, dst.size, run,
                  streams);
    done += run;
  }
  if (streams) Core::current()->noteStreamingStores();
}

BANGCC_INLINE void moveBytes(Invocation invocation, const Operand& dst, const Operand& src) {
  // A sanitized core fences each store, which takes too long for a short one.
  const bool streams = dst.space == Space::Gdram && dst.size > flagSize &&
                       dst.region->size >= streamingThreshold &&
                       (dst.totalSize() >= 4096 || !invocation.core().isSanitized());
  // compute::copy keeps more reads from DRAM in flight than memmove does.
  const bool isLongRead = dst.size >= std::size_t{16} << 10 && src.space == Space::Gdram;
  if (dst.segments() == 1 && ((!streams && !isLongRead) || dst.data == src.data)) [[likely]] {
    std::memmove(dst.data, src.data, dst.size);
  } else {
    copySegments(dst, src, streams);
  }
}

// With constants for the direction and shape, it folds to much less.
BANGCC_INLINE void copyInDirection(const Call& call, void* dstData, const void* srcData,
                                   unsigned size, mluMemcpyDirection_t number,
                                   const CopyShape* shape) {
  invokeOnAnyCore(call, [&](Invocation invocation) BANGCC_ALWAYS_INLINE {
    const Direction direction = Direction::of(invocation, number);
    if (!isCallersWork(invocation, direction.isForMemoryCore(),
                       "a copy between SRAM and GDRAM, LDRAM or SRAM"))
      return;

    invocation.requireCount("size", size);
    Command command = {.pipeline = direction.pipeline(), .cost = {CostClass::Copy}};
    Operand to = direction.destination(dstData, size);
    Operand from = direction.source(srcData, size);
    const bool isContiguous = shape == nullptr || shape->dimensions == 1;
    if (isContiguous) {
      from.overlap = Overlap::Elementwise;
      if (to.space == Space::Wram || from.space == Space::Wram) cutIntoLanes(invocation, to, from);
    } else {
      describePieces(invocation, *shape, to, from);
      if (shape->dimensions == 2 && to.count > 1) command.boundsHint = explainSegmentCount;
    }
    if (number == NRAM2NRAM && (isContiguous || shape->usesVectorUnit)) {
      applyVectorRules(invocation, to, from);
      command.pipeline = Pipeline::Compute;
    }
    // A small transfer may be a flag that another core sets or waits for.
    if (size <= flagSize) {
      invocation.core().fenceStreamingStores();
      if (isShared(from.space)) invocation.core().noteRead(srcData);
    }
    std::optional<Region> remote;
    if (shape != nullptr && shape->dstCluster != nullptr) {
      const Region& own = *invocation.peek(to).region;
      to.region = &remote.emplace(counterpartOf(invocation, direction, *shape->dstCluster, own));
      to.data = remote->begin + own.offsetOf(to.data);
    }
    invocation.execute(command, {to, from}, [&](auto& dst, auto& src) BANGCC_ALWAYS_INLINE {
      moveBytes(invocation, dst, src);
    });
  });
}

// One side of a tiling: a count and a stride in 64 bytes for each level, from the outermost in.
struct Tiles {
  std::size_t count() const { return std::size_t{levels[0]} * levels[2] * levels[4]; }
  std::size_t offsetOf(std::size_t piece) const {
    const std::size_t run = piece / levels[4];
    return 64 * ((run / levels[2] * levels[1]) + (run % levels[2] * levels[3]) +
                 (piece % levels[4] * levels[5]));
  }
  std::size_t leftInRun(std::size_t piece) const { return levels[4] - (piece % levels[4]); }
  compute::Strided at(std::byte* data, std::size_t piece) const {
    return {data + offsetOf(piece), std::ptrdiff_t{64} * levels[5]};
  }

  const unsigned* levels;
};

}  // namespace

void operations::copy(const Call& call, void* dst, const void* src, unsigned size,
                      mluMemcpyDirection_t direction, const CopyShape* shape) {
  if (shape == nullptr) {
    if (direction == GDRAM2NRAM) return copyInDirection(call, dst, src, size, GDRAM2NRAM, nullptr);
    if (direction == NRAM2GDRAM) return copyInDirection(call, dst, src, size, NRAM2GDRAM, nullptr);
    if (direction == NRAM2NRAM) return copyInDirection(call, dst, src, size, NRAM2NRAM, nullptr);
  }
  copyInDirection(call, dst, src, size, direction, shape);
}

void operations::copyTiles(const Call& call, void* dstData, const void* srcData,
                           const unsigned (&levels)[12], unsigned units) {
  invoke(call, [&](Invocation invocation) {
    constexpr unsigned maxLevel = 65536;
    invocation.requireCount("unit count", units, maxLevel);
    for (std::size_t at = 0; at < std::size(levels); at += 2)
      invocation.requireCount("iteration count", levels[at], maxLevel);
    const Tiles from = {levels};
    const Tiles to = {levels + 6};
    invocation.require(from.count() == to.count(), Check::BadSize, unequalPieces, to.count(),
                       from.count());
    const std::size_t size = std::size_t{128} * units;
    invocation.execute({.cost = {.kind = CostClass::Transfer, .amount = size * to.count()}},
                       {invocation.writes(dstData, to.offsetOf(to.count() - 1) + size),
                        invocation.reads("source", srcData, from.offsetOf(from.count() - 1) + size)
                            .with(Flow::Whole, Overlap::Forbidden)},
                       [&](auto& dst, auto& src) {
      for (std::size_t piece = 0, run = 0; piece < from.count(); piece += run) {
        run = std::min(from.leftInRun(piece), to.leftInRun(piece));
        compute::copy(to.at(dst.data, piece), from.at(src.data, piece), size, run, false);
      }
    });
  });
}

}  // namespace bangcc
