#include "sanitizer/history.h"

#include <hwy/cache_control.h>

#include <cstring>
#include <utility>

#include "compute/move.h"

namespace bangcc {
namespace {

// Fewer or shorter rows gain little from a sheet of their own pitch.
constexpr std::size_t leastRows = 8;
constexpr std::ptrdiff_t leastPitch = 256;
// Streaming stores must be fenced before another core compares with them, which takes a while.
constexpr std::size_t leastStreamed = 4096;

// Adds the visit to the run. An access that is ordered before it is covered by it. Of three that
// are not, the two least akin stay, since whatever orders those will order the third.
void keep(Run& run, const Visit& visit) {
  const auto isCovered = [&](const Stamp& stamp) {
    return visit.clock.follows(stamp) &&
           (stamp.isEmpty() || stamp.isAtomic >= visit.stamp.isAtomic);
  };
  if (isCovered(run.second)) run.second = {};
  if (isCovered(run.first)) run.first = std::exchange(run.second, {});
  if (run.first.isEmpty()) {
    run.first = visit.stamp;
  } else if (run.second.isEmpty() ||
             visit.clock.kinshipWith(run.first) > visit.clock.kinshipWith(run.second) ||
             (visit.stamp.isMemoryCore > run.first.isMemoryCore &&
              visit.clock.kinshipWith(run.first) == Kinship::Cluster &&
              visit.clock.kinshipWith(run.second) == Kinship::Cluster)) {
    run.second = visit.stamp;
  }
}

bool isPresent(const Run& run, const Visit& visit) {
  const auto isMine = [&](const Stamp& stamp) {
    return !stamp.isEmpty() && stamp.isAtomic <= visit.stamp.isAtomic &&
           visit.clock.isPresent(stamp);
  };
  return isMine(run.first) || isMine(run.second);
}

const Stamp* unordered(const Run& run, const Visit& visit) {
  for (const Stamp* stamp : {&run.first, &run.second}) {
    if ((stamp->isAtomic & visit.stamp.isAtomic) == 0 && !visit.clock.follows(*stamp)) return stamp;
  }
  return nullptr;
}

void noteConflict(Visit& visit, const Stamp& other, Access access, Bytes bytes) {
  if (!visit.conflict) {
    visit.conflict = {other, access, bytes};
  } else if (visit.conflict->other == other && visit.conflict->bytes.end == bytes.begin) {
    visit.conflict->bytes.end = bytes.end;
  }
}

// The part of an access that is in one slab.
struct Piece {
  Cell& cell;
  Slab& slab;
  Block block;
  std::size_t pitch;
  unsigned begin;
  unsigned end;

  Bytes between(unsigned first, unsigned last, std::size_t row = 0) const {
    std::byte* start = block.data + (row * pitch) - begin;
    return {start + first, start + last};
  }
  Bytes partIn(const Run& run, std::size_t row = 0) const {
    return between(std::max<unsigned>(begin, run.begin), std::min<unsigned>(end, run.end), row);
  }

  void noteConflictIn(const Run& run, const Stamp& other, Access access, Visit& visit) const {
    const Bytes first = partIn(run);
    noteConflict(
        visit, other, access,
        {first.begin, first.size() == pitch ? partIn(run, block.height - 1).end : first.end});
  }
  void findConflicts(Runs& runs, Access access, Visit& visit) const {
    for (const Run& run : runs.within(begin, end)) {
      if (const Stamp* other = unordered(run, visit)) noteConflictIn(run, *other, access, visit);
    }
  }

  // Calls use(first, last) for the columns that are undefined.
  template <class Use>
  void findUndefined(std::span<const Run> writes, bool areGapsUndefined, Use use) const {
    unsigned next = begin;
    for (const Run& run : writes) {
      if (next < run.begin && areGapsUndefined) use(next, run.begin);
      next = std::min<unsigned>(end, run.end);
      if (run.isUndefined != 0) use(std::max<unsigned>(begin, run.begin), next);
    }
    if (next < end && areGapsUndefined) use(next, end);
  }

  bool isAgreed(const Run& run, const Visit& visit) const {
    for (std::size_t row = 0; row < block.height; ++row) {
      if (visit.agreements == nullptr || !visit.agreements->cover(partIn(run, row))) return false;
    }
    return true;
  }

  // For a store over one that is not ordered before it.
  void compareValues(const Run& run, const Stamp& other, Visit& visit) const {
    cell.awaitStores();
    for (std::size_t row = 0; row < block.height; ++row) {
      const Bytes part = partIn(run, row);
      const Block own = block.part(pitch, row, partIn(run).begin - block.data, 1, part.size());
      if (own.values != nullptr && std::memcmp(own.data, own.values, own.width) == 0) {
        visit.agreements->add(part);
      } else {
        noteConflict(visit, other, Access::Write, part);
      }
    }
  }
};

void store(const Block& block, std::size_t pitch, bool mayStream) {
  const bool streams = mayStream && block.width * block.height >= leastStreamed;
  compute::copy({block.data, static_cast<std::ptrdiff_t>(pitch)},
                {asBytes(block.values), block.valueStride}, block.width, block.height, streams);
  if (streams) hwy::FlushStream();
}

Operand operandOf(Bytes bytes) {
  return {"", Access::Read, Space::Gdram, bytes.begin, bytes.size()};
}

}  // namespace

void Agreements::add(Bytes bytes) {
  auto next = endByBegin_.upper_bound(bytes.begin);
  const bool joinsEarlier = next != endByBegin_.begin() && std::prev(next)->second >= bytes.begin;
  const auto joined =
      joinsEarlier ? std::prev(next) : endByBegin_.emplace_hint(next, bytes.begin, bytes.end);
  joined->second = std::max<const std::byte*>(joined->second, bytes.end);
  for (; next != endByBegin_.end() && next->first <= joined->second; next = endByBegin_.erase(next))
    joined->second = std::max(joined->second, next->second);
}

bool Agreements::cover(Bytes bytes) const {
  const auto next = endByBegin_.upper_bound(bytes.begin);
  return next != endByBegin_.begin() && std::prev(next)->second >= bytes.end;
}

History::History(const Region& region, bool startsUndefined) : region_(region) {
  if (startsUndefined) undefinedWhilePlainLaunchesAre_ = plainLaunches;
}

bool History::areGapsUndefined() const {
  return undefinedWhilePlainLaunchesAre_ &&
         (region_.space == Space::Sram || undefinedWhilePlainLaunchesAre_ == plainLaunches.load());
}

Sheet& History::sheetFor(const Operand& operand) {
  const bool isTile = operand.rows == 1 && operand.count >= leastRows &&
                      operand.stride >= std::max<std::ptrdiff_t>(leastPitch, operand.size) &&
                      operand.stride != Cell::width;
  Sheet* sheet = sheet_;
  announceAcquire(&sheet_);
  if (sheet != nullptr && (!isTile || sheet->pitch() != Cell::width)) return *sheet;
  const std::lock_guard lock(sheetMutex_);
  if (!plain_) plain_ = std::make_unique<Sheet>(region_, Cell::width);
  if (isTile && !pitched_) {
    pitched_ = std::make_unique<Sheet>(region_, operand.stride);
    plain_->moveTo(*pitched_);
  }
  announceRelease(&sheet_);
  return *(sheet_ = (pitched_ ? pitched_ : plain_).get());
}

template <class Use>
void History::forEachPiece(const Operand& operand, const Operand* source, bool streams, Use use) {
  Sheet& sheet = sheetFor(operand);
  bool hasMoved = false;
  sheet.forEachPart(operand, source, [&](const Sheet::Part& part) {
    std::unique_lock lock(part.cell);
    hasMoved = hasMoved || part.cell.hasMoved;
    if (hasMoved) return;
    const std::span<Slab> slabs = part.cell.rows(part.row, part.row + part.block.height);
    for (Slab& slab : slabs) {
      use(Piece{part.cell, slab,
                part.block.part(sheet.pitch(), slab.begin - part.row, 0, slab.end - slab.begin,
                                part.block.width),
                sheet.pitch(), part.column, part.column + static_cast<unsigned>(part.block.width)});
    }
    part.cell.join(slabs);
    if (source == nullptr) return;
    part.cell.beginStore();
    lock.unlock();
    store(part.block, sheet.pitch(), streams);
    part.cell.endStore();
  });
  if (!hasMoved) return;
  // Once the move is over, start again: an access does not conflict with itself.
  {
    const std::lock_guard lock(sheetMutex_);
  }
  forEachPiece(operand, source, streams, use);
}

void History::read(const Operand& operand, Visit& visit) {
  forEachPiece(operand, nullptr, false, [&](const Piece& piece) {
    const std::span<const Run> writes = piece.slab.writes.within(piece.begin, piece.end);
    piece.findUndefined(writes, areGapsUndefined(),
                        [&](unsigned, unsigned) { visit.readsUndefined = true; });
    piece.findConflicts(piece.slab.atomics, Access::Write, visit);
    // What a core reads of its own store needs no record: any other value races with that store.
    std::size_t own = 0;
    for (const Run& run : writes) {
      const Stamp* other = unordered(run, visit);
      if (isPresent(run, visit) || (other != nullptr && piece.isAgreed(run, visit))) {
        own += piece.partIn(run).size();
      } else if (other != nullptr) {
        piece.noteConflictIn(run, *other, Access::Write, visit);
      }
    }
    if (own == piece.block.width) return;

    const std::span<const Run> reads = piece.slab.reads.within(piece.begin, piece.end);
    if (reads.size() != 1 || piece.partIn(reads[0]).size() != piece.block.width ||
        !isPresent(reads[0], visit)) {
      piece.slab.reads.update(piece.begin, piece.end, [&](Run& run) { keep(run, visit); });
    } else if (writes.size() == 1) {
      visit.safe = piece.between(std::max(reads[0].begin, writes[0].begin),
                                 std::min<unsigned>(reads[0].end, writes[0].end));
    }
  });
}

void History::write(const Operand& operand, const Operand* source, bool streams, Visit& visit) {
  forEachPiece(operand, source, streams, [&](const Piece& piece) {
    piece.findConflicts(piece.slab.reads, Access::Read, visit);
    piece.findConflicts(piece.slab.atomics, Access::Write, visit);
    piece.slab.reads.erase(piece.begin, piece.end);
    piece.slab.atomics.erase(piece.begin, piece.end);
    piece.slab.writes.update(piece.begin, piece.end, [&](Run& run) {
      if (const Stamp* other = unordered(run, visit)) piece.compareValues(run, *other, visit);
      keep(run, visit);
      run.isUndefined = 0;
    });
  });
}

void History::updateAtomically(const Operand& operand, Visit& visit) {
  forEachPiece(operand, nullptr, false, [&](const Piece& piece) {
    piece.findConflicts(piece.slab.writes, Access::Write, visit);
    piece.findConflicts(piece.slab.reads, Access::Read, visit);
    piece.slab.atomics.update(piece.begin, piece.end, [&](Run& run) { keep(run, visit); });
    piece.findUndefined(piece.slab.writes.within(piece.begin, piece.end), areGapsUndefined(),
                        [&](unsigned, unsigned) { visit.readsUndefined = true; });
  });
}

void History::listUndefined(Bytes bytes, std::vector<Bytes>& undefined) {
  std::vector<Bytes> found;
  forEachPiece(operandOf(bytes), nullptr, false, [&](const Piece& piece) {
    piece.findUndefined(piece.slab.writes.within(piece.begin, piece.end), areGapsUndefined(),
                        [&](unsigned first, unsigned last) {
                          for (std::size_t row = 0; row < piece.block.height; ++row)
                            found.push_back(piece.between(first, last, row));
                        });
  });
  std::ranges::sort(found, {}, &Bytes::begin);
  const std::size_t before = undefined.size();
  for (const Bytes& each : found) {
    if (undefined.size() == before || undefined.back().end < each.begin) undefined.push_back(each);
    undefined.back().end = std::max(undefined.back().end, each.end);
  }
}

void History::setUndefined(Bytes bytes, bool isUndefined) {
  forEachPiece(operandOf(bytes), nullptr, false, [&](const Piece& piece) {
    piece.slab.writes.update(piece.begin, piece.end,
                             [&](Run& run) { run.isUndefined = isUndefined; });
  });
}

}  // namespace bangcc
