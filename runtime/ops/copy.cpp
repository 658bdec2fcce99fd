// Copies. An asynchronous one is done at once, which is one legal order.
#include <fmt/format.h>

#include <cstring>

#include "compute/move.h"
#include "exec/job.h"
#include "ops/direction.h"

namespace bangcc {
namespace {

// A larger destination would push the cores' own memory out of the processor's caches.
constexpr std::size_t streamingThreshold = std::size_t{8} << 20;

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
  if (dst.segments() != src.segments()) {
    invocation.reject(Check::BadSize,
                      fmt::format("{} has {} pieces in its destination, but {} in its source",
                                  invocation.name(), dst.segments(), src.segments()));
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
  if (!invocation.generation().copiesBetweenClusters || direction.from != Space::Sram ||
      direction.to != Space::Sram) {
    invocation.reject(Check::Unsupported,
                      "a destination cluster needs SRAM2SRAM, on a chip before 5xx");
  }
  if (cluster >= grid.clustersPerJob) {
    invocation.reject(Check::BadSize,
                      fmt::format("the destination cluster of {} is {}, but the launch has {}",
                                  invocation.name(), cluster, grid.clustersPerJob));
  }
  const std::optional<Region> other =
      core.job().sram(cluster).place(*own.variable, *grid.kernel.source.module);
  if (!other)
    invocation.reject(Check::Capacity,
                      fmt::format("there is no room for '{}' in cluster {}", own.name, cluster));
  return *other;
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
  invokeOnAnyCore(call, [&](Invocation invocation) BANGCC_INLINED {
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
    invocation.execute(command, {to, from},
                       [&](const Operand& dst, const Operand& src)
                           BANGCC_INLINED { moveBytes(invocation, dst, src); });
  });
}

// Walks the pieces of one side of a tiling, from the innermost of its three levels out.
class TileCursor {
 public:
  explicit TileCursor(std::span<const unsigned, 6> levels) : levels_(levels) {}

  std::size_t pieces() const { return std::size_t{levels_[0]} * levels_[2] * levels_[4]; }
  std::size_t lastOffset() const {
    return offsetOf(levels_[0] - 1, levels_[2] - 1, levels_[4] - 1);
  }
  compute::Strided in(std::byte* data) const {
    return {data + offsetOf(outer_, middle_, inner_),
            static_cast<std::ptrdiff_t>(offsetOf(0, 0, 1))};
  }
  std::size_t leftInRun() const { return levels_[4] - inner_; }
  void advance(std::size_t count) {
    inner_ += count;
    if (inner_ < levels_[4]) return;
    inner_ = 0;
    if (++middle_ < levels_[2]) return;
    middle_ = 0;
    ++outer_;
  }

 private:
  std::size_t offsetOf(std::size_t outer, std::size_t middle, std::size_t inner) const {
    return 64 * ((outer * levels_[1]) + (middle * levels_[3]) + (inner * levels_[5]));
  }

  std::span<const unsigned, 6> levels_;
  std::size_t outer_ = 0;
  std::size_t middle_ = 0;
  std::size_t inner_ = 0;
};

}  // namespace

void Direction::reject(Invocation invocation, int number) {
  invocation.reject(Check::WrongSpace,
                    fmt::format("the direction of {} is {}, which names no pair of spaces",
                                invocation.name(), number));
}

void rejectInBlock(Invocation invocation, const char* what) {
  invocation.reject(Check::BadLaunch,
                    fmt::format("{} is done by the memory core, which a BLOCK launch lacks; "
                                "launch as UNION1 or wider",
                                what));
}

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
    TileCursor from{std::span{levels}.first<6>()};
    TileCursor to{std::span{levels}.last<6>()};
    if (from.pieces() != to.pieces()) {
      invocation.reject(Check::BadSize,
                        fmt::format("{} has {} pieces in its destination, but {} in its source",
                                    call.name, to.pieces(), from.pieces()));
    }
    const std::size_t size = std::size_t{128} * units;
    invocation.execute({.cost = {.kind = CostClass::Transfer, .amount = size * to.pieces()}},
                       {invocation.writes(dstData, to.lastOffset() + size),
                        invocation.reads("source", srcData, from.lastOffset() + size)
                            .with(Flow::Whole, Overlap::Forbidden)},
                       [&](const Operand& dst, const Operand& src) {
                         for (std::size_t left = from.pieces(); left != 0;) {
                           const std::size_t run = std::min(from.leftInRun(), to.leftInRun());
                           compute::copy(to.in(dst.data), from.in(src.data), size, run, false);
                           from.advance(run);
                           to.advance(run);
                           left -= run;
                         }
                       });
  });
}

}  // namespace bangcc
