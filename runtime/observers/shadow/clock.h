// Happens-before: what an access is certain to come after, on any schedule.
#pragma once

#include <cstdint>
#include <cstring>

#include "exec/grid.h"
#include "exec/queue_order.h"
#include "observers/shadow/sync_variables.h"
#include "report/origin.h"
#include "support/immortal.h"

namespace bangcc {

// An access, as shared memory remembers it.
struct Epoch {
  QueuePosition launch;
  std::uint32_t task : 31 = 0;
  std::uint32_t isMemoryCore : 1 = 0;
  std::uint32_t clock = 0;  // counts the core's barriers and atomics
  std::uint32_t origin : 29 = 0;
  std::uint32_t isUpdate : 1 =
      0;  // a store to what its core has read, so that its value is no excuse
  std::uint32_t isReadBack : 1 =
      0;  // a read of its core's own store, so that it races only if that does
  std::uint32_t isAtomic : 1 = 0;

  bool isEmpty() const { return origin == 0; }
  bool operator==(const Epoch& other) const { return std::memcmp(this, &other, sizeof other) == 0; }
};

static_assert(std::has_unique_object_representations_v<Epoch>);

// The smallest thing that two accesses are both part of.
enum class Kinship : std::uint8_t { Core, Cluster, Job, Launch, Device };

// One core's, or that of a copy which the host asks for.
class Clock {
 public:
  // The grid is null for a copy.
  void begin(const Submission& submission, const Grid* grid, std::uint32_t task,
             bool isMemoryCore) {
    submission_ = &submission;
    grid_ = grid;
    now_ = {.launch = submission.position, .task = task, .isMemoryCore = isMemoryCore};
    tasksPerJob_ = grid == nullptr ? 1 : grid->clustersPerJob * grid->tasksPerCluster;
    known_.clocks.assign(tasksPerJob_ + (tasksPerJob_ / coresPerCluster), 0);
    known_.acquired = {};
    tick();
  }

  Epoch epoch(OriginId origin, bool isAtomic = false) const {
    Epoch result = now_;
    result.origin = origin;
    result.isAtomic = isAtomic;
    return result;
  }
  // Whether it is this core's, with no synchronisation since.
  bool isPresent(const Epoch& epoch) const {
    return epoch.clock == now_.clock && kinshipWith(epoch) == Kinship::Core;
  }
  bool follows(const Epoch& epoch) const {
    if (epoch.isEmpty()) return true;
    if (epoch.launch != now_.launch && submission_->frontier.covers(epoch.launch)) return true;
    return followsWithoutQueues(epoch);
  }
  Kinship kinshipWith(const Epoch& epoch) const { return kinshipOf(epoch, now_); }
  // Within another launch, it takes the jobs to be as wide as this one's.
  Kinship kinshipOf(const Epoch& one, const Epoch& other) const {
    if (one.launch != other.launch) return Kinship::Device;
    // The sizes of jobs and clusters are powers of two.
    const std::uint32_t differing = one.task ^ other.task;
    if (differing >= tasksPerJob_) return Kinship::Launch;
    if (differing >= coresPerCluster) return Kinship::Job;
    return differing == 0 && one.isMemoryCore == other.isMemoryCore ? Kinship::Core
                                                                    : Kinship::Cluster;
  }
  const Grid* grid() const { return grid_; }
  const Submission& launch() const { return *submission_; }
  // A copy that can outlive its launch.
  Clock boundTo(const Submission& copyOfLaunch) const {
    Clock copy = *this;
    copy.submission_ = &copyOfLaunch;
    copy.grid_ = nullptr;
    return copy;
  }

  void arrive(VectorClock& barrier) {
    barrier.add(known_);
    tick();
  }
  void leave(const VectorClock& barrier) { known_.add(barrier); }
  void release(const void* address) {
    immortal<SyncVariables>().release(
        address, {now_.launch, now_.task & ~(tasksPerJob_ - 1), tasksPerJob_}, known_);
    tick();
  }
  void acquire(const void* address) { immortal<SyncVariables>().acquire(address, known_.acquired); }

 private:
  // Within its job.
  static std::size_t indexOf(const Epoch& epoch, std::uint32_t tasksPerJob) {
    const std::uint32_t task = epoch.task & (tasksPerJob - 1);
    return epoch.isMemoryCore != 0 ? tasksPerJob + (task / coresPerCluster) : task;
  }
  bool followsWithoutQueues(const Epoch& epoch) const {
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
  void tick() { known_.clocks[indexOf(now_, tasksPerJob_)] = ++now_.clock; }

  const Submission* submission_ = nullptr;
  const Grid* grid_ = nullptr;
  Epoch now_;
  std::uint32_t tasksPerJob_ = 1;
  VectorClock known_;
};

}  // namespace bangcc
