// Copies. An asynchronous one is done at once, which is one legal order.
#include <fmt/format.h>

#include "compute/move.h"
#include "intrinsics/direction.h"
#include "scheduler/job.h"

namespace bangcc {
namespace {

// A larger destination would push the cores' own memory out of the processor's caches.
constexpr std::size_t streamingThreshold = std::size_t{8} << 20;

bool isOffChip(Space space) { return space == Space::Gdram || space == Space::Ldram; }

std::string explainSegmentCount(const Operand& operand) {
  return fmt::format("the last argument counts repeats after the first: {} copies {} segments",
                     operand.count - 1, operand.count);
}

// The vector unit does a contiguous copy within NRAM, and any __bang_move.
void applyVectorRules(const Operation& operation, Operand& dst, Operand& src) {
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
void cutIntoLanes(const Operation& operation, Operand& dst, Operand& src) {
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

}  // namespace

Direction Direction::of(const Operation& operation, mluMemcpyDirection_t number) {
  const Direction direction = {static_cast<Space>(number / 8), static_cast<Space>(number % 8)};
  if (number < 0 || number > GDRAM2GDRAM || direction.to > Space::Gdram ||
      (direction.from == Space::Wram && direction.to == Space::Wram)) {
    operation.reject(Check::WrongSpace,
                     fmt::format("the direction of {} is {}, which names no pair of spaces",
                                 operation.call().name, static_cast<int>(number)));
  }
  return direction;
}

bool Direction::isForMemoryCore() const {
  return (from == Space::Sram && (to == Space::Sram || isOffChip(to))) ||
         (to == Space::Sram && isOffChip(from));
}

Pipeline Direction::pipeline() const {
  return isOffChip(from) || isOffChip(to) ? Pipeline::Io : Pipeline::Move;
}

bool isCallersWork(const Operation& operation, bool isForMemoryCore, const char* what) {
  if (isForMemoryCore && operation.core().grid().isBlock) {
    operation.reject(Check::BadLaunch,
                     fmt::format("{} is done by the memory core, which a BLOCK launch lacks; "
                                 "launch as UNION1 or wider",
                                 what));
  }
  return isForMemoryCore == operation.core().isMemoryCore();
}

void operations::copy(const Call& call, void* dstData, const void* srcData, unsigned size,
                      mluMemcpyDirection_t number, const CopyShape* shape) {
  performOnAnyCore(call, [&](Operation& operation) {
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
    if (number == NRAM2NRAM && (isContiguous || call.op != 0)) {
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
    if (shape != nullptr && shape->namesCluster)
      redirect(operation, direction, shape->dstCluster, dst);
    operation.checkSource(isContiguous ? Overlap::Elementwise : Overlap::ReadFirst, dst, src);
    operation.copy(dst, src, size > flagSize && dst.regionSize >= streamingThreshold);
  });
}

void operations::copyTiles(const Call& call, void* dstData, const void* srcData,
                           const unsigned (&levels)[12], unsigned units) {
  perform(call, [&](Operation& operation) {
    constexpr unsigned mostLevel = 65536;
    operation.requireCount("unit count", units, mostLevel);
    for (std::size_t at = 0; at < std::size(levels); at += 2)
      operation.requireCount("iteration count", levels[at], mostLevel);
    const auto piecesOf = [&](std::size_t side) {
      return std::size_t{levels[side]} * levels[side + 2] * levels[side + 4];
    };
    const auto offsetOf = [&](std::size_t side, std::size_t piece) {
      const std::size_t inner = levels[side + 4];
      const std::size_t middle = levels[side + 2];
      return 64 *
             ((piece % inner * levels[side + 5]) + (piece / inner % middle * levels[side + 3]) +
              (piece / inner / middle * levels[side + 1]));
    };
    if (piecesOf(0) != piecesOf(6)) {
      operation.reject(Check::BadSize,
                       fmt::format("{} has {} pieces in its destination, but {} in its source",
                                   call.name, piecesOf(6), piecesOf(0)));
    }
    const std::size_t size = std::size_t{128} * units;
    Operand dst = operation.writes(dstData, offsetOf(6, piecesOf(6) - 1) + size);
    Operand src = operation.reads("source", srcData, offsetOf(0, piecesOf(0) - 1) + size);
    operation.check(Overlap::Forbidden, dst, src);
    for (std::size_t piece = 0; piece < piecesOf(0); ++piece) {
      compute::copy({dst.data + offsetOf(6, piece), 0}, {src.data + offsetOf(0, piece), 0}, size, 1,
                    false);
    }
  });
}

}  // namespace bangcc
