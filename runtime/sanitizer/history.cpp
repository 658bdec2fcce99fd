#include "sanitizer/history.h"

#include <cstring>
#include <thread>
#include <utility>

namespace bangcc {
namespace {

// Held for a few dozen nanoseconds at a time, and a byte long.
class SpinLock {
 public:
  void lock() {
    while (isHeld_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
  }
  void unlock() { isHeld_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> isHeld_ = false;
};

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

}  // namespace

struct History::Page {
  SpinLock lock;
  Runs writes;  // a byte that none covers has never been written
  Runs reads;
  Runs atomics;
};

// The part of an access that is in one page.
struct History::Piece {
  Page& page;
  std::byte* base;
  unsigned begin;
  unsigned end;

  Bytes partIn(const Run& run) const {
    return {base + std::max<unsigned>(begin, run.begin), base + std::min<unsigned>(end, run.end)};
  }
  void findConflicts(Runs& runs, Access access, Visit& visit) const {
    for (const Run& run : runs.within(begin, end)) {
      if (const Stamp* other = unordered(run, visit))
        noteConflict(visit, *other, access, partIn(run));
    }
  }
};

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

History::History(const Region& region, bool startsUndefined)
    : region_(region), chunks_((region.size / (pageSize * pagesPerChunk)) + 1) {
  if (startsUndefined) undefinedWhilePlainLaunchesAre_ = plainLaunches;
}

History::~History() {
  for (const std::atomic<Page*>& chunk : chunks_) delete[] chunk.load();
}

template <class Use>
void History::forEachPiece(Bytes bytes, Use use) {
  const auto last = static_cast<std::size_t>(bytes.end - region_.begin);
  for (auto offset = static_cast<std::size_t>(bytes.begin - region_.begin); offset < last;) {
    const std::size_t index = offset / pageSize;
    std::atomic<Page*>& chunk = chunks_[index / pagesPerChunk];
    Page* pages = chunk.load(std::memory_order_acquire);
    if (pages == nullptr) {
      auto fresh = std::make_unique<Page[]>(std::min(pagesPerChunk, (region_.size / pageSize) + 1));
      if (chunk.compare_exchange_strong(pages, fresh.get())) pages = fresh.release();
    }
    const std::size_t start = index * pageSize;
    const Piece piece = {pages[index % pagesPerChunk], region_.begin + start,
                         static_cast<unsigned>(offset - start),
                         static_cast<unsigned>(std::min(last - start, pageSize))};
    const std::lock_guard lock(piece.page.lock);
    use(piece);
    offset = start + pageSize;
  }
}

void History::findUndefined(const Piece& piece, std::span<const Run> writes, Visit& visit) const {
  const auto add = [&](std::byte* begin, std::byte* end) {
    if (visit.undefined.empty() || visit.undefined.back().end != begin)
      visit.undefined.push_back({begin, end});
    visit.undefined.back().end = end;
  };
  const auto addUnwritten = [&](std::byte* begin, std::byte* end) {
    if (begin < end && undefinedWhilePlainLaunchesAre_ &&
        (region_.space == Space::Sram || undefinedWhilePlainLaunchesAre_ == plainLaunches.load()))
      add(begin, end);
  };
  std::byte* next = piece.base + piece.begin;
  for (const Run& run : writes) {
    const Bytes part = piece.partIn(run);
    addUnwritten(next, part.begin);
    if (run.isUndefined != 0) add(part.begin, part.end);
    next = part.end;
  }
  addUnwritten(next, piece.base + piece.end);
}

void History::read(Bytes bytes, Visit& visit) {
  forEachPiece(bytes, [&](const Piece& piece) {
    const std::span<const Run> writes = piece.page.writes.within(piece.begin, piece.end);
    findUndefined(piece, writes, visit);
    piece.findConflicts(piece.page.atomics, Access::Write, visit);
    // What a core reads of its own store needs no record: any other value races with that store.
    std::size_t own = 0;
    for (const Run& run : writes) {
      const Bytes part = piece.partIn(run);
      const Stamp* other = unordered(run, visit);
      if (isPresent(run, visit) ||
          (other != nullptr && visit.agreements != nullptr && visit.agreements->cover(part))) {
        own += part.size();
      } else if (other != nullptr) {
        noteConflict(visit, *other, Access::Write, part);
      }
    }
    if (own == piece.end - piece.begin) return;

    const std::span<const Run> reads = piece.page.reads.within(piece.begin, piece.end);
    if (reads.size() != 1 || piece.partIn(reads[0]).size() != piece.end - piece.begin ||
        !isPresent(reads[0], visit)) {
      piece.page.reads.update(piece.begin, piece.end, [&](Run& run) { keep(run, visit); });
    } else if (writes.size() == 1) {
      visit.safe = {piece.base + std::max(reads[0].begin, writes[0].begin),
                    piece.base + std::min<unsigned>(reads[0].end, writes[0].end)};
    }
  });
}

void History::write(Bytes bytes, const std::byte* values, Visit& visit) {
  forEachPiece(bytes, [&](const Piece& piece) {
    piece.findConflicts(piece.page.reads, Access::Read, visit);
    piece.findConflicts(piece.page.atomics, Access::Write, visit);
    piece.page.reads.erase(piece.begin, piece.end);
    piece.page.atomics.erase(piece.begin, piece.end);
    piece.page.writes.update(piece.begin, piece.end, [&](Run& run) {
      if (const Stamp* other = unordered(run, visit)) {
        const Bytes part = piece.partIn(run);
        if (values == nullptr ||
            std::memcmp(part.begin, values + (part.begin - bytes.begin), part.size()) != 0) {
          noteConflict(visit, *other, Access::Write, part);
        } else {
          visit.agreements->add(part);
        }
      }
      keep(run, visit);
      run.isUndefined = 0;
    });
    std::byte* start = piece.base + piece.begin;
    if (values != nullptr)
      std::memmove(start, values + (start - bytes.begin), piece.end - piece.begin);
  });
}

void History::updateAtomically(Bytes bytes, Visit& visit) {
  forEachPiece(bytes, [&](const Piece& piece) {
    findUndefined(piece, piece.page.writes.within(piece.begin, piece.end), visit);
    piece.findConflicts(piece.page.writes, Access::Write, visit);
    piece.findConflicts(piece.page.reads, Access::Read, visit);
    piece.page.atomics.update(piece.begin, piece.end, [&](Run& run) { keep(run, visit); });
  });
  if (!visit.undefined.empty()) setUndefined(bytes, false);
}

void History::setUndefined(Bytes bytes, bool isUndefined) {
  forEachPiece(bytes, [&](const Piece& piece) {
    piece.page.writes.update(piece.begin, piece.end,
                             [&](Run& run) { run.isUndefined = isUndefined; });
  });
}

}  // namespace bangcc
