// Happens-before: what an access is certain to come after, on any schedule.
#pragma once

#include <cstdint>

#include "exec/grid.h"
#include "exec/queue_order.h"
#include "observers/shadow/sync_variables.h"
#include "report/origin.h"

namespace bangcc {

// An access, as shared memory remembers it.
struct Epoch {
  QueuePosition launch;
  std::uint32_t task : 31 = 0;
  std::uint32_t isMemoryCore : 1 = 0;
  std::uint32_t clock = 0;  // counts the core's barriers and atomics
  std::uint32_t origin : 31 = 0;
  std::uint32_t isAtomic : 1 = 0;

  bool isEmpty() const { return origin == 0; }
  bool operator==(const Epoch&) const = default;
};

// The smallest thing that two accesses are both part of.
enum class Kinship : std::uint8_t { Core, Cluster, Job, Launch, Device };

// One core's, or that of a copy which the host asks for.
class Clock {
 public:
  // The grid is null for a copy.
  void begin(const Submission& submission, const Grid* grid, std::uint32_t task, bool isMemoryCore);

  Epoch epoch(OriginId origin, bool isAtomic = false) const;
  // Whether it is this core's, with no synchronisation since.
  bool isPresent(const Epoch& epoch) const {
    return epoch.clock == now_.clock && kinshipWith(epoch) == Kinship::Core;
  }
  bool follows(const Epoch& epoch) const {
    if (epoch.isEmpty()) return true;
    if (epoch.launch != now_.launch && submission_->frontier.covers(epoch.launch)) return true;
    return followsWithoutQueues(epoch);
  }
  Kinship kinshipWith(const Epoch& epoch) const;
  const Grid* grid() const { return grid_; }

  void arrive(VectorClock& barrier);
  void leave(const VectorClock& barrier) { known_.add(barrier); }
  void release(const void* address);
  void acquire(const void* address);

 private:
  bool followsWithoutQueues(const Epoch& epoch) const;
  void tick();

  const Submission* submission_ = nullptr;
  const Grid* grid_ = nullptr;
  Epoch now_;
  std::uint32_t tasksPerJob_ = 1;
  VectorClock known_;
};

}  // namespace bangcc
