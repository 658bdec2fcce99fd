#include "sanitizer/clock.h"

#include "device/immortal.h"

namespace bangcc {
namespace {

// Within its job.
std::size_t indexOf(const Stamp& stamp, std::uint32_t tasksPerJob) {
  const std::uint32_t task = stamp.task & (tasksPerJob - 1);
  return stamp.isMemoryCore != 0 ? tasksPerJob + (task / coresPerCluster) : task;
}

}  // namespace

void Clock::begin(const Order& order, const Grid* grid, std::uint32_t task, bool isMemoryCore) {
  order_ = &order;
  grid_ = grid;
  now_ = {.launch = order.position, .task = task, .isMemoryCore = isMemoryCore};
  tasksPerJob_ = grid == nullptr ? 1 : grid->clustersPerJob * grid->tasksPerCluster;
  knowledge_.clocks.assign(tasksPerJob_ + (tasksPerJob_ / coresPerCluster), 0);
  knowledge_.heard = {};
  tick();
}

void Clock::tick() { knowledge_.clocks[indexOf(now_, tasksPerJob_)] = ++now_.clock; }

Stamp Clock::stamp(OriginId origin, bool isAtomic) const {
  Stamp result = now_;
  result.origin = origin;
  result.isAtomic = isAtomic;
  return result;
}

Kinship Clock::kinshipWith(const Stamp& stamp) const {
  if (stamp.launch != now_.launch) return Kinship::Device;
  // The sizes of jobs and clusters are powers of two.
  const std::uint32_t differing = stamp.task ^ now_.task;
  if (differing >= tasksPerJob_) return Kinship::Launch;
  if (differing >= coresPerCluster) return Kinship::Job;
  return differing == 0 && stamp.isMemoryCore == now_.isMemoryCore ? Kinship::Core
                                                                   : Kinship::Cluster;
}

bool Clock::followsWithoutQueues(const Stamp& stamp) const {
  const Kinship kinship = kinshipWith(stamp);
  if (kinship <= Kinship::Job && knowledge_.clocks[indexOf(stamp, tasksPerJob_)] >= stamp.clock)
    return true;
  if (knowledge_.heard.isEmpty()) return false;
  auto& flags = immortal<Flags>();
  const auto isToldOf = [&](std::uint32_t tasksPerJob) {
    return flags.tellOf(knowledge_.heard,
                        {stamp.launch, stamp.task & ~(tasksPerJob - 1), tasksPerJob},
                        indexOf(stamp, tasksPerJob), stamp.clock);
  };
  if (kinship != Kinship::Device) return isToldOf(tasksPerJob_);
  // A stamp does not say how wide its launch's jobs were.
  for (std::uint32_t tasksPerJob = 1; tasksPerJob <= cnrtFuncTypeUnion16; tasksPerJob *= 2) {
    if (isToldOf(tasksPerJob)) return true;
  }
  return false;
}

void Clock::arrive(Knowledge& barrier) {
  barrier.add(knowledge_);
  tick();
}

void Clock::setFlag(const void* address) {
  immortal<Flags>().set(address, {now_.launch, now_.task & ~(tasksPerJob_ - 1), tasksPerJob_},
                        knowledge_);
  tick();
}

void Clock::readFlag(const void* address) { immortal<Flags>().read(address, knowledge_.heard); }

}  // namespace bangcc
