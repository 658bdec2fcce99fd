#include "observers/shadow/shadow_memory.h"

#include <utility>

#include "memory/gdram.h"
#include "support/immortal.h"

namespace bangcc {
namespace {

// Fewer or shorter rows gain little from a grid of their own pitch.
constexpr std::size_t minRows = 8;
constexpr std::ptrdiff_t minPitch = 256;
// As when tasks take turns with the elements of an array.
constexpr std::size_t minNarrowRows = 64;
constexpr std::ptrdiff_t minNarrowPitch = 8;

// The serial of the latest allocation that a plain kernel may have written.
std::atomic<std::uint64_t> writtenUnseenUpTo = 0;

// Adds the visit to the accessors. An access that is ordered before it is covered by it. Of three
// that are not, the two least akin stay, since whatever orders those will order the third.
void keep(Accessors& accessors, const Visit& visit) {
  const auto isCovered = [&](const Epoch& epoch) {
    return visit.clock.follows(epoch) &&
           (epoch.isEmpty() || epoch.isAtomic >= visit.epoch.isAtomic);
  };
  if (isCovered(accessors.second)) accessors.second = {};
  if (isCovered(accessors.first)) accessors.first = std::exchange(accessors.second, {});
  if (accessors.first.isEmpty()) {
    accessors.first = visit.epoch;
    return;
  }
  if (!accessors.second.isEmpty()) {
    // Some barriers leave the memory cores out, so one of those stays.
    if (accessors.second.isMemoryCore > accessors.first.isMemoryCore)
      std::swap(accessors.first, accessors.second);
    const auto distanceTo = [&](const Epoch& epoch) {
      return std::pair(visit.clock.kinshipOf(accessors.first, epoch),
                       epoch.isMemoryCore != accessors.first.isMemoryCore);
    };
    if (distanceTo(visit.epoch) <= distanceTo(accessors.second)) return;
  }
  accessors.second = visit.epoch;
}

bool isPresent(const Accessors& accessors, const Visit& visit) {
  const auto isMine = [&](const Epoch& epoch) {
    return !epoch.isEmpty() && epoch.isAtomic <= visit.epoch.isAtomic &&
           visit.clock.isPresent(epoch);
  };
  return isMine(accessors.first) || isMine(accessors.second);
}

const Epoch* unordered(const Accessors& accessors, const Visit& visit) {
  for (const Epoch* epoch : {&accessors.first, &accessors.second}) {
    if ((epoch->isAtomic & visit.epoch.isAtomic) == 0 && epoch->isReadBack == 0 &&
        !visit.clock.follows(*epoch))
      return epoch;
  }
  return nullptr;
}

void noteConflict(Visit& visit, const Epoch& other, Access access, Bytes bytes) {
  if (!visit.conflict) {
    visit.conflict = {other, access, bytes};
  } else if (visit.conflict->other == other && visit.conflict->bytes.end == bytes.begin) {
    visit.conflict->bytes.end = bytes.end;
  }
}

// The part of an access that is in one slab.
struct Piece {
  using Entry = Columns::Entry;

  Slab& slab;
  Block block;
  std::size_t pitch;
  std::uint16_t begin;
  std::uint16_t end;

  Bytes between(unsigned first, unsigned last, std::size_t row = 0) const {
    std::byte* start = block.data + (row * pitch) - begin;
    return {start + first, start + last};
  }
  Bytes partIn(const Entry& entry, std::size_t row = 0) const {
    return between(std::max(begin, entry.begin), std::min(end, entry.end), row);
  }

  void noteConflictIn(const Entry& entry, const Epoch& other, Access access, Visit& visit) const {
    const Bytes first = partIn(entry);
    noteConflict(
        visit, other, access,
        {first.begin, first.size() == pitch ? partIn(entry, block.height - 1).end : first.end});
  }
  void findConflicts(const Columns& columns, Access access, Visit& visit) const {
    for (const Entry& entry : columns.within(begin, end)) {
      if (const Epoch* other = unordered(entry.value, visit))
        noteConflictIn(entry, *other, access, visit);
    }
  }

  // Calls use(first, last) for the columns that are undefined.
  template <class Use>
  void findUndefined(bool isUnwrittenUndefined, Use use) const {
    std::uint16_t next = begin;
    for (const Entry& entry : slab.writes.within(begin, end)) {
      if (next < entry.begin && isUnwrittenUndefined) use(next, entry.begin);
      next = std::min(end, entry.end);
      if (entry.value.contents == Contents::Undefined) use(std::max(begin, entry.begin), next);
    }
    if (next < end && isUnwrittenUndefined) use(next, end);
  }

  bool isAgreed(const Entry& entry, const Visit& visit) const {
    for (std::size_t row = 0; row < block.height; ++row) {
      const Bytes part = partIn(entry, row);
      if (visit.agreed == nullptr || !visit.agreed->covers(part.begin, part.end)) return false;
    }
    return true;
  }

  // For a store over one that is not ordered before it.
  void compareValues(const Entry& entry, const Epoch& other, const Agrees& agrees,
                     Visit& visit) const {
    for (std::size_t row = 0; row < block.height; ++row) {
      const Bytes part = partIn(entry, row);
      if (visit.epoch.isUpdate == 0 && other.isUpdate == 0 &&
          agrees(other, part, block.offset + (row * block.offsetStride) + (entry.begin - begin))) {
        visit.agreed->assign(part.begin, part.end);
      } else {
        noteConflict(visit, other, Access::Write, part);
      }
    }
  }
};

}  // namespace

ShadowMemory::ShadowMemory(const Region& region)
    : bytes_(region.bytes()), hasUnwritten_(region.startsUndefined) {
  if (region.space == Space::Gdram) gdramSerial_ = region.serial;
}

void ShadowMemory::assumeGdramWritten() {
  if (const std::uint64_t latest = immortal<Gdram>().regionCount(); writtenUnseenUpTo < latest)
    writtenUnseenUpTo = latest;
}

bool ShadowMemory::isUnwrittenUndefined() const {
  return hasUnwritten_ && (!gdramSerial_ || *gdramSerial_ > writtenUnseenUpTo);
}

void ShadowMemory::countWritten(std::size_t bytes) {
  writtenBytes_ += bytes;
  if (writtenBytes_ >= bytes_.size()) hasUnwritten_ = false;
}

void ShadowMemory::setContents(Columns::Entry& entry, std::size_t rows, Contents contents) {
  if (std::exchange(entry.value.contents, contents) == Contents::Unwritten && hasUnwritten_)
    countWritten(rows * (entry.end - entry.begin));
}

ShadowGrid& ShadowMemory::gridFor(const Operand& operand) {
  const bool isTile =
      operand.rows == 1 && operand.stride != Shard::width &&
      (operand.stride >= minPitch
           ? operand.count >= minRows && operand.stride >= std::ptrdiff_t(operand.size)
           : operand.count >= minNarrowRows &&
                 operand.stride >= std::max<std::ptrdiff_t>(minNarrowPitch, operand.size + 1));
  ShadowGrid* grid = grid_;
  announceAcquire(&grid_);
  if (grid != nullptr && (!isTile || grid->pitch() != Shard::width)) return *grid;
  const std::lock_guard lock(gridMutex_);
  if (!plain_) plain_ = std::make_unique<ShadowGrid>(bytes_, Shard::width);
  if (isTile && !pitched_) {
    pitched_ = std::make_unique<ShadowGrid>(bytes_, operand.stride);
    plain_->moveTo(*pitched_);
  }
  announceRelease(&grid_);
  return *(grid_ = (pitched_ ? pitched_ : plain_).get());
}

template <class Use>
void ShadowMemory::forEachPiece(const Operand& operand, Use use) {
  ShadowGrid& grid = gridFor(operand);
  bool hasMoved = false;
  grid.forEachPart(operand, [&](const ShadowGrid::Part& part) {
    const std::lock_guard lock(part.shard);
    hasMoved = hasMoved || part.shard.hasMoved;
    if (hasMoved) return;
    const std::span<Slab> slabs =
        part.shard.rows(part.row, part.row + part.block.height, grid.height());
    for (Slab& slab : slabs) {
      use(Piece{slab,
                part.block.part(grid.pitch(), slab.begin - part.row, 0, slab.end - slab.begin,
                                part.block.width),
                grid.pitch(), static_cast<std::uint16_t>(part.column),
                static_cast<std::uint16_t>(part.column + part.block.width)});
    }
    part.shard.join(slabs);
  });
  if (!hasMoved) return;
  // Once the move is over, start again: an access does not conflict with itself.
  {
    const std::lock_guard lock(gridMutex_);
  }
  forEachPiece(operand, use);
}

void ShadowMemory::overwriteInGrid(Bytes bytes, const Epoch& epoch) {
  forEachPiece({.data = bytes.begin, .size = bytes.size()}, [&](const Piece& piece) {
    piece.slab.writes.assign(piece.begin, piece.end, {epoch, {}, Contents::Defined});
    piece.slab.reads.erase(piece.begin, piece.end);
    piece.slab.atomics.erase(piece.begin, piece.end);
  });
}

void ShadowMemory::read(const Operand& operand, Visit& visit) {
  prepareGridFor(readers_, visit.clock.launch());
  readInGrid(operand, visit);
}

void ShadowMemory::readInGrid(const Operand& operand, Visit& visit) {
  forEachPiece(operand, [&](const Piece& piece) {
    const std::span writes = piece.slab.writes.within(piece.begin, piece.end);
    const std::span reads = piece.slab.reads.within(piece.begin, piece.end);
    piece.findConflicts(piece.slab.atomics, Access::Write, visit);
    const bool isRepeat = reads.size() == 1 && piece.partIn(reads[0]).size() == piece.block.width &&
                          isPresent(reads[0].value, visit);

    std::uint16_t next = piece.begin;
    const auto recordUpTo = [&](std::uint16_t end, bool isReadBack) {
      if (isRepeat || next >= end) return;
      visit.epoch.isReadBack = isReadBack;
      piece.slab.reads.update(std::exchange(next, end), end,
                              [&](Columns::Entry& read) { keep(read.value, visit); });
      visit.epoch.isReadBack = 0;
    };
    for (const Columns::Entry& write : writes) {
      const Epoch* other = unordered(write.value, visit);
      if (isPresent(write.value, visit) || (other != nullptr && piece.isAgreed(write, visit))) {
        recordUpTo(write.begin, false);
        recordUpTo(std::min(piece.end, write.end), true);
      } else if (other != nullptr) {
        piece.noteConflictIn(write, *other, Access::Write, visit);
      }
    }
    recordUpTo(piece.end, false);
  });
}

void ShadowMemory::write(const Operand& operand, const Agrees& agrees, Visit& visit) {
  if (writeIfFirst(operand, visit)) return;
  prepareGridFor(writers_, visit.clock.launch());
  forEachPiece(operand, [&](const Piece& piece) {
    piece.findConflicts(piece.slab.reads, Access::Read, visit);
    piece.findConflicts(piece.slab.atomics, Access::Write, visit);
    std::uint16_t next = piece.begin;
    const auto recordUpTo = [&](std::uint16_t end, bool wasRead) {
      if (next >= end) return;
      piece.slab.writes.update(std::exchange(next, end), end, [&](Columns::Entry& write) {
        visit.epoch.isUpdate = 0;
        // A line that stores again what it has stored before is no update.
        visit.epoch.isUpdate =
            wasRead && write.value.first != visit.epoch && write.value.second != visit.epoch;
        if (const Epoch* other = unordered(write.value, visit))
          piece.compareValues(write, *other, agrees, visit);
        keep(write.value, visit);
        setContents(write, piece.block.height, Contents::Defined);
      });
    };
    for (const Columns::Entry& read : piece.slab.reads.within(piece.begin, piece.end)) {
      if (!isPresent(read.value, visit)) continue;
      recordUpTo(read.begin, false);
      recordUpTo(std::min(piece.end, read.end), true);
    }
    recordUpTo(piece.end, false);
    visit.epoch.isUpdate = 0;
    piece.slab.reads.erase(piece.begin, piece.end);
    piece.slab.atomics.erase(piece.begin, piece.end);
  });
}

bool ShadowMemory::followsWrites(const Operand& operand, Visit visit) {
  if (writesPrecede(visit.clock)) return true;
  if (!backlog_.isEmpty()) {
    const std::lock_guard lock(backlog_);
    const LaunchAccesses* earlier = writesOf(visit.clock.launch());
    if (earlier != nullptr && earlier->isUnwritten(operand.hull())) return true;
    replayBacklog();
  }
  forEachPiece(operand, [&](const Piece& piece) {
    piece.findConflicts(piece.slab.writes, Access::Write, visit);
  });
  return !visit.conflict;
}

void ShadowMemory::updateAtomically(const Operand& operand, Visit& visit) {
  prepareGridFor(writers_, visit.clock.launch());
  forEachPiece(operand, [&](const Piece& piece) {
    piece.findConflicts(piece.slab.writes, Access::Write, visit);
    piece.findConflicts(piece.slab.reads, Access::Read, visit);
    piece.slab.atomics.update(piece.begin, piece.end,
                              [&](Columns::Entry& update) { keep(update.value, visit); });
  });
}

IntervalSet<std::byte*> ShadowMemory::undefinedIn(const Operand& operand) {
  IntervalSet<std::byte*> found;
  if (!mayHaveUndefined()) return found;
  if (!backlog_.isEmpty() && !isGridInUse_) {
    const std::lock_guard lock(backlog_);
    if (!isGridInUse_ && backlog_.first() != nullptr &&
        backlog_.first()->written.covers(operand.hull().begin, operand.hull().end))
      return found;
  }
  prepareGrid();
  forEachPiece(operand, [&](const Piece& piece) {
    piece.findUndefined(isUnwrittenUndefined(), [&](unsigned first, unsigned last) {
      for (std::size_t row = 0; row < piece.block.height; ++row) {
        const Bytes bytes = piece.between(first, last, row);
        found.assign(bytes.begin, bytes.end);
      }
    });
  });
  return found;
}

void ShadowMemory::setUndefined(const Operand& operand, bool isUndefined) {
  if (isUndefined) wasPoisoned_ = true;
  prepareGrid();
  forEachPiece(operand, [&](const Piece& piece) {
    piece.slab.writes.update(piece.begin, piece.end, [&](Columns::Entry& write) {
      setContents(write, piece.block.height, isUndefined ? Contents::Undefined : Contents::Defined);
    });
  });
}

}  // namespace bangcc
