#include "observers/shadow/clock.h"

#include "support/immortal.h"

namespace bangcc {
namespace {

// Within its job.
std::size_t indexOf(const Epoch& epoch, std::uint32_t tasksPerJob) {
  const std::uint32_t task = epoch.task & (tasksPerJob - 1);
  return epoch.isMemoryCore != 0 ? tasksPerJob + (task / coresPerCluster) : task;
}

}  // namespace

void Clock::begin(const Submission& submission, const Grid* grid, std::uint32_t task,
                  bool isMemoryCore) {
  submission_ = &submission;
  grid_ = grid;
  now_ = {.launch = submission.position, .task = task, .isMemoryCore = isMemoryCore};
  tasksPerJob_ = grid == nullptr ? 1 : grid->clustersPerJob * grid->tasksPerCluster;
  known_.clocks.assign(tasksPerJob_ + (tasksPerJob_ / coresPerCluster), 0);
  known_.acquired = {};
  tick();
}

void Clock::tick() { known_.clocks[indexOf(now_, tasksPerJob_)] = ++now_.clock; }

Epoch Clock::epoch(OriginId origin, bool isAtomic) const {
  Epoch result = now_;
  result.origin = origin;
  result.isAtomic = isAtomic;
  return result;
}

Kinship Clock::kinshipWith(const Epoch& epoch) const {
  if (epoch.launch != now_.launch) return Kinship::Device;
  // The sizes of jobs and clusters are powers of two.
  const std::uint32_t differing = epoch.task ^ now_.task;
  if (differing >= tasksPerJob_) return Kinship::Launch;
  if (differing >= coresPerCluster) return Kinship::Job;
  return differing == 0 && epoch.isMemoryCore == now_.isMemoryCore ? Kinship::Core
                                                                   : Kinship::Cluster;
}

bool Clock::followsWithoutQueues(const Epoch& epoch) const {
  const Kinship kinship = kinshipWith(epoch);
  if (kinship != Kinship::Launch && kinship != Kinship::Device &&
      known_.clocks[indexOf(epoch, tasksPerJob_)] >= epoch.clock)
    return true;
  if (known_.acquired.isEmpty()) return false;
  auto& variables = immortal<SyncVariables>();
  const auto isOrdered = [&](std::uint32_t tasksPerJob) {
    return variables.orders(known_.acquired,
                            {epoch.launch, epoch.task & ~(tasksPerJob - 1), tasksPerJob},
                            indexOf(epoch, tasksPerJob), epoch.clock);
  };
  if (kinship != Kinship::Device) return isOrdered(tasksPerJob_);
  // A epoch does not say how wide its launch's jobs were.
  for (std::uint32_t tasksPerJob = 1; tasksPerJob <= cnrtFuncTypeUnion16; tasksPerJob *= 2) {
    if (isOrdered(tasksPerJob)) return true;
  }
  return false;
}

void Clock::arrive(VectorClock& barrier) {
  barrier.add(known_);
  tick();
}

void Clock::release(const void* address) {
  immortal<SyncVariables>().release(
      address, {now_.launch, now_.task & ~(tasksPerJob_ - 1), tasksPerJob_}, known_);
  tick();
}

void Clock::acquire(const void* address) {
  immortal<SyncVariables>().acquire(address, known_.acquired);
}

}  // namespace bangcc
