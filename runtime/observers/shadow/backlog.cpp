// Which accesses a shadow memory only lists, and how they reach its grid.
#include "observers/shadow/shadow_memory.h"

namespace bangcc {
namespace {

// Beyond these the grid needs less memory or time than a backlog.
constexpr std::size_t maxListBytes = std::size_t{256} << 10;
constexpr std::size_t maxOffsetBytes = std::size_t{64} << 20;

}  // namespace

Backlog& ShadowMemory::backlogOf(const Submission& launch) {
  if (!backlogs_.empty() && backlogs_.back().launch.position == launch.position)
    return backlogs_.back();
  if (!backlogs_.empty()) {
    const Frontier retired = retiredWork();
    // Writes also tell which bytes are defined.
    while (!backlogs_.empty() && retired.covers(backlogs_.front().launch.position) &&
           (backlogs_.front().writes.empty() || !mayHaveUndefined())) {
      listBytes_ -= backlogs_.front().listBytes();
      offsetBytes_ -= backlogs_.front().offsetBytes;
      backlogs_.pop_front();
    }
  }
  hasBacklog_ = true;
  listBytes_ += backlogs_.emplace_back(launch).listBytes();
  return backlogs_.back();
}

void ShadowMemory::extendBacklog(const Submission& launch, auto add) {
  Backlog& backlog = backlogOf(launch);
  listBytes_ -= backlog.listBytes();
  offsetBytes_ -= backlog.offsetBytes;
  add(backlog);
  listBytes_ += backlog.listBytes();
  offsetBytes_ += backlog.offsetBytes;
  if (listBytes_ > maxListBytes || offsetBytes_ > maxOffsetBytes) replayBacklogs();
}

bool ShadowMemory::readIfWritesPrecede(std::span<const LoggedRead> reads,
                                       std::span<LoggedGather> gathers, const Clock& clock) {
  // A launch that has had to use the grid stays with it.
  if (!writesPrecede(clock) || (readers_.is(clock.launch()) && !hasBacklog_)) return false;
  const std::lock_guard lock(backlogLock_);
  if (!writesPrecede(clock)) return false;
  extendBacklog(clock.launch(), [&](Backlog& backlog) {
    readers_.add(clock.launch());
    backlog.addReads(clock, reads, gathers);
  });
  return true;
}

// Null unless it has all the writes that do not come before the launch.
const Backlog* ShadowMemory::writesOf(const Submission& launch) const {
  if (!writers_.is(launch) || backlogs_.empty()) return nullptr;
  const Backlog& last = backlogs_.back();
  return last.launch.position == launch.position && !last.writes.empty() ? &last : nullptr;
}

bool ShadowMemory::writeIfFirst(const Operand& operand, const Visit& visit) {
  const Submission& launch = visit.clock.launch();
  if (!operand.isDense() || (writers_.is(launch) && !hasBacklog_)) return false;
  const Bytes bytes = operand.hull();
  const std::lock_guard lock(backlogLock_);
  const Backlog* earlier = writesOf(launch);
  if (earlier == nullptr && !(readers_.precedes(launch) && writers_.precedes(launch))) return false;
  if (earlier != nullptr && !earlier->isUnwritten(bytes)) {
    if (visit.epoch.isUpdate != 0 || !earlier->wasLatelyWrittenBy(visit.clock, bytes)) return false;
  } else if (mayHaveUndefined()) {
    // Only the grid knows which bytes an earlier launch has defined.
    if (isGridInUse_ || (writtenBytes_ != 0 && earlier == nullptr)) return false;
    countWritten(bytes.size());
  }
  extendBacklog(launch, [&](Backlog& backlog) {
    writers_.add(launch);
    backlog.addWrite(bytes, visit.epoch);
  });
  return true;
}

void ShadowMemory::replayBacklogs() {
  isGridInUse_ = true;
  for (; !backlogs_.empty(); backlogs_.pop_front()) {
    const Backlog& backlog = backlogs_.front();
    auto read = backlog.reads.begin();
    auto gather = backlog.gathers.begin();
    for (const auto& [clock, readCount, gatherCount] : backlog.readers) {
      for (const auto end = read + readCount; read != end; ++read) {
        Visit visit{clock, clock.epoch(read->origin)};
        readInGrid(read->operand(), visit);
      }
      for (const auto end = gather + gatherCount; gather != end; ++gather) {
        Visit visit{clock, clock.epoch(gather->piece.origin)};
        gather->forEachPiece([&](const Operand& piece) { readInGrid(piece, visit); });
      }
    }
    for (const auto& [bytes, epoch] : backlog.writes) overwriteInGrid(bytes, epoch);
    listBytes_ -= backlog.listBytes();
    offsetBytes_ -= backlog.offsetBytes;
  }
  hasBacklog_ = false;
}

void ShadowMemory::replayBefore(LatestLaunch* accessors, const Clock* clock) {
  if ((accessors == nullptr || accessors->is(clock->launch())) && isGridInUse_ && !hasBacklog_)
    return;
  const std::lock_guard lock(backlogLock_);
  replayBacklogs();
  if (accessors != nullptr) accessors->add(clock->launch());
}

}  // namespace bangcc
