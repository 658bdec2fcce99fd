// Copies. An asynchronous one is done at once, which is one legal order.
#include <fmt/format.h>

#include "compute/move.h"
#include "intrinsics/direction.h"
#include "scheduler/job.h"

namespace bangcc {
namespace {

// A larger destination would push the cores' own memory out of the processor's caches.
constexpr std::size_t streamingThreshold = std::size_t{8} << 20;

std::string explainSegmentCount(const Operand& operand) {
  return fmt::format("the last argument counts repeats after the first: {} copies {} segments",
                     operand.count - 1, operand.count);
}

// The vector unit does a contiguous copy within NRAM, and any __bang_move.
BANGCC_INLINE void applyVectorRules(const Operation& operation, Operand& dst, Operand& src) {
  operation.requireMultiple("size", dst.size, "bytes", &Generation::vectorLengthMultiple);
  dst.addressMultiple = src.addressMultiple = operation.generation().vectorAddressMultiple;
  if (dst.segments() == 1) return;
  operation.requireMultiple("size", dst.size, "bytes", &Generation::stridedMoveMultiple);
  operation.requireMultiple("destination stride", dst.stride, "bytes",
                            &Generation::vectorAddressMultiple);
  operation.requireMultiple("source stride", src.stride, "bytes",
                            &Generation::vectorAddressMultiple);
}

// Contiguous data is cut into one piece for each lane.
BANGCC_INLINE void cutIntoLanes(const Operation& operation, Operand& dst, Operand& src) {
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

void describePieces(Operation& operation, const CopyShape& shape, Operand& dst, Operand& src) {
  operation.shape(dst, shape.dst);
  operation.shape(src, shape.src);
  if (dst.segments() != src.segments()) {
    operation.reject(Check::BadSize,
                     fmt::format("{} has {} pieces in its destination, but {} in its source",
                                 operation.call().name, dst.segments(), src.segments()));
  }
  if (dst.space == Space::Wram || (src.space == Space::Wram && shape.dimensions == 2)) {
    operation.requireMultiple("destination stride", dst.count == 1 ? 0 : std::abs(dst.stride),
                              "bytes", wramAddressMultiple);
    operation.requireMultiple("destination stride", dst.rows == 1 ? 0 : std::abs(dst.rowStride),
                              "bytes", wramAddressMultiple);
  }
  if (shape.dimensions == 2 && dst.count > 1) operation.setHint(explainSegmentCount);
}

// Moves a checked destination to the same place in another cluster's SRAM.
void redirect(const Operation& operation, Direction direction, unsigned cluster, Operand& dst) {
  Core& core = operation.core();
  const Grid& grid = core.grid();
  if (!operation.generation().copiesBetweenClusters || direction.from != Space::Sram ||
      direction.to != Space::Sram) {
    operation.reject(Check::Unsupported,
                     "a destination cluster needs SRAM2SRAM, on a chip before 5xx");
  }
  if (cluster >= grid.clustersPerJob) {
    operation.reject(Check::BadSize,
                     fmt::format("the destination cluster of {} is {}, but the launch has {}",
                                 operation.call().name, cluster, grid.clustersPerJob));
  }
  const Region own = *core.memory().find(dst.data);
  const std::optional<Region> other =
      core.job().sram(cluster).place(*own.variable, *grid.kernel.source.module);
  if (!other)
    operation.reject(Check::Capacity,
                     fmt::format("there is no room for '{}' in cluster {}", own.name, cluster));
  dst.data = other->begin + own.offsetOf(dst.data);
  dst.placeIn(*other);
}

// With constants for the direction and shape, it folds to much less.
BANGCC_INLINE void copyChecked(const Call& call, void* dstData, const void* srcData, unsigned size,
                               mluMemcpyDirection_t number, const CopyShape* shape) {
  performQuickly<true>(call, [=](Operation& operation) BANGCC_INLINED {
    Core& core = operation.core();
    const Direction direction = Direction::of(operation, number);
    if (!isCallersWork(operation, direction.isForMemoryCore(),
                       "a copy between SRAM and GDRAM, LDRAM or SRAM"))
      return;

    operation.requireCount("size", size);
    Operand dst = direction.destination(dstData, size);
    Operand src = direction.source(srcData, size);
    const bool isContiguous = shape == nullptr || shape->dimensions == 1;
    if (!isContiguous) describePieces(operation, *shape, dst, src);
    if (number == NRAM2NRAM && (isContiguous || operation.call().op != 0)) {
      applyVectorRules(operation, dst, src);
    } else {
      operation.runOn(direction.pipeline());
    }
    if (isContiguous && (dst.space == Space::Wram || src.space == Space::Wram))
      cutIntoLanes(operation, dst, src);
    // A small transfer may be a flag that another core sets or waits for.
    if (size <= flagSize) {
      core.fenceStreamingStores();
      if (src.space == Space::Gdram || src.space == Space::Sram) core.noteRead(srcData);
    }

    operation.checkPlace(dst);
    if (operation.isInDoubt()) return;
    if (shape != nullptr && shape->namesCluster)
      redirect(operation, direction, shape->dstCluster, dst);
    const Operand given = src;
    operation.checkSource(isContiguous ? Overlap::Elementwise : Overlap::ReadFirst, dst, src);
    if (operation.isInDoubt()) return;
    if (TaskProfile* profile = operation.profile()) {
      // The source may have been moved to a copy.
      Operand read = given;
      read.regionBegin = src.regionBegin;
      profile->noteCopy(Operand(dst), read);
    }
    operation.copy(dst, src, size > flagSize && dst.regionSize >= streamingThreshold);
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

void Direction::reject(const Operation operation, int number) {
  operation.reject(Check::WrongSpace,
                   fmt::format("the direction of {} is {}, which names no pair of spaces",
                               operation.call().name, number));
}

void rejectInBlock(const Operation operation, const char* what) {
  operation.reject(Check::BadLaunch,
                   fmt::format("{} is done by the memory core, which a BLOCK launch lacks; "
                               "launch as UNION1 or wider",
                               what));
}

void operations::copy(const Call& call, void* dst, const void* src, unsigned size,
                      mluMemcpyDirection_t direction, const CopyShape* shape) {
  if (shape == nullptr) {
    if (direction == GDRAM2NRAM) return copyChecked(call, dst, src, size, GDRAM2NRAM, nullptr);
    if (direction == NRAM2GDRAM) return copyChecked(call, dst, src, size, NRAM2GDRAM, nullptr);
    if (direction == NRAM2NRAM) return copyChecked(call, dst, src, size, NRAM2NRAM, nullptr);
  }
  copyChecked(call, dst, src, size, direction, shape);
}

void operations::copyTiles(const Call& call, void* dstData, const void* srcData,
                           const unsigned (&levels)[12], unsigned units) {
  perform(call, [&](Operation& operation) {
    constexpr unsigned mostLevel = 65536;
    operation.requireCount("unit count", units, mostLevel);
    for (std::size_t at = 0; at < std::size(levels); at += 2)
      operation.requireCount("iteration count", levels[at], mostLevel);
    TileCursor from{std::span{levels}.first<6>()};
    TileCursor to{std::span{levels}.last<6>()};
    if (from.pieces() != to.pieces()) {
      operation.reject(Check::BadSize,
                       fmt::format("{} has {} pieces in its destination, but {} in its source",
                                   call.name, to.pieces(), from.pieces()));
    }
    const std::size_t size = std::size_t{128} * units;
    Operand dst = operation.writes(dstData, to.lastOffset() + size);
    Operand src = operation.reads("source", srcData, from.lastOffset() + size);
    operation.check(Overlap::Forbidden, dst, src);
    if (TaskProfile* profile = operation.profile())
      profile->noteTransfer(Space::Nram, Space::Nram, size * to.pieces());
    for (std::size_t left = from.pieces(); left != 0;) {
      const std::size_t run = std::min(from.leftInRun(), to.leftInRun());
      compute::copy(to.in(dst.data), from.in(src.data), size, run, false);
      from.advance(run);
      to.advance(run);
      left -= run;
    }
  });
}

}  // namespace bangcc
