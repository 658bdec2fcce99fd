// Happens-before: what an access is certain to come after, on any schedule.
#pragma once

#include <cstdint>

#include "sanitizer/flags.h"
#include "sanitizer/order.h"
#include "sanitizer/origin.h"
#include "scheduler/grid.h"

namespace bangcc {

// An access, as shared memory remembers it.
struct Stamp {
  Position launch;
  std::uint32_t task : 31 = 0;
  std::uint32_t isMemoryCore : 1 = 0;
  std::uint32_t clock = 0;  // counts the core's barriers and atomics
  std::uint32_t origin : 31 = 0;
  std::uint32_t isAtomic : 1 = 0;

  bool isEmpty() const { return origin == 0; }
  bool operator==(const Stamp&) const = default;
};

// The smallest thing that two accesses are both part of.
enum class Kinship : std::uint8_t { Core, Cluster, Job, Launch, Device };

// One core's, or that of a copy which the host asks for.
class Clock {
 public:
  // The grid is null for a copy.
  void begin(const Order& order, const Grid* grid, std::uint32_t task, bool isMemoryCore);

  Stamp stamp(OriginId origin, bool isAtomic = false) const;
  // Whether it is this core's, with no synchronisation since.
  bool isPresent(const Stamp& stamp) const {
    return stamp.clock == now_.clock && kinshipWith(stamp) == Kinship::Core;
  }
  bool follows(const Stamp& stamp) const {
    if (stamp.isEmpty()) return true;
    if (stamp.launch != now_.launch && order_->horizon.covers(stamp.launch)) return true;
    return followsWithoutQueues(stamp);
  }
  Kinship kinshipWith(const Stamp& stamp) const;
  const Grid* grid() const { return grid_; }

  void arrive(Knowledge& barrier);
  void leave(const Knowledge& barrier) { knowledge_.add(barrier); }
  void setFlag(const void* address);
  void readFlag(const void* address);

 private:
  bool followsWithoutQueues(const Stamp& stamp) const;
  void tick();

  const Order* order_ = nullptr;
  const Grid* grid_ = nullptr;
  Stamp now_;
  std::uint32_t tasksPerJob_ = 1;
  Knowledge knowledge_;
};

}  // namespace bangcc
