// Which accesses a shadow memory only lists, and how they reach its grid.
#include "observers/shadow/shadow_memory.h"

namespace bangcc {

void ShadowMemory::extendBacklog(const Submission& launch, auto add) {
  // Writes also tell which bytes are defined.
  backlog_.extend(launch, mayHaveUndefined(), add);
  if (backlog_.isFull()) replayBacklog();
}

bool ShadowMemory::readIfWritesPrecede(std::span<const LoggedRead> reads,
                                       std::span<LoggedGather> gathers, const Clock& clock) {
  // A launch that has had to use the grid stays with it.
  if (!writesPrecede(clock) || (readers_.is(clock.launch()) && backlog_.isEmpty())) return false;
  const std::lock_guard lock(backlog_);
  if (!writesPrecede(clock)) return false;
  extendBacklog(clock.launch(), [&](LaunchAccesses& accesses) {
    readers_.add(clock.launch());
    accesses.addReads(clock, reads, gathers);
  });
  return true;
}

// Null unless it has all the writes that do not come before the launch.
const LaunchAccesses* ShadowMemory::writesOf(const Submission& launch) const {
  return writers_.is(launch) ? backlog_.writesOf(launch) : nullptr;
}

bool ShadowMemory::writeIfFirst(const Operand& operand, const Visit& visit) {
  const Submission& launch = visit.clock.launch();
  if (!operand.isDense() || (writers_.is(launch) && backlog_.isEmpty())) return false;
  const Bytes bytes = operand.hull();
  const std::lock_guard lock(backlog_);
  const LaunchAccesses* earlier = writesOf(launch);
  if (earlier == nullptr && !(readers_.precedes(launch) && writers_.precedes(launch))) return false;
  if (earlier != nullptr && !earlier->isUnwritten(bytes)) {
    if (visit.epoch.isUpdate != 0 || !earlier->wasLatelyWrittenBy(visit.clock, bytes)) return false;
  } else if (mayHaveUndefined()) {
    // Only the grid knows which bytes an earlier launch has defined.
    if (isGridInUse_ || (writtenBytes_ != 0 && earlier == nullptr)) return false;
    countWritten(bytes.size());
  }
  extendBacklog(launch, [&](LaunchAccesses& accesses) {
    writers_.add(launch);
    accesses.addWrite(bytes, visit.epoch);
  });
  return true;
}

void ShadowMemory::replayBacklog() {
  isGridInUse_ = true;
  backlog_.drain([&](const Clock& clock, OriginId origin, const Operand& operand) {
    Visit visit{clock, clock.epoch(origin)};
    readInGrid(operand, visit);
  }, [&](Bytes bytes, const Epoch& epoch) { overwriteInGrid(bytes, epoch); });
}

void ShadowMemory::prepareGrid() {
  if (isGridInUse_ && backlog_.isEmpty()) return;
  const std::lock_guard lock(backlog_);
  replayBacklog();
}

void ShadowMemory::prepareGridFor(LatestLaunch& accessors, const Submission& launch) {
  if (accessors.is(launch) && isGridInUse_ && backlog_.isEmpty()) return;
  const std::lock_guard lock(backlog_);
  replayBacklog();
  accessors.add(launch);
}

}  // namespace bangcc
