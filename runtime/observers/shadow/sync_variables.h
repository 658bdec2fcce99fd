// The order that atomics and volatile accesses make, also between jobs and between launches.
//
// A clock with an entry for each task would not scale. Instead a core remembers which sync
// variables it has acquired and when, and each job logs what its cores had done whenever they
// released one. Every bound here errs towards more order: it can hide a race, but never invent one.
#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <map>
#include <vector>

#include "exec/queue_order.h"
#include "support/fork_safe.h"

namespace bangcc {

// The latest release of each variable that a core has acquired, directly or from other cores.
class AcquiredSet {
 public:
  bool isEmpty() const { return latest_ == 0; }
  std::uint64_t latest() const { return latest_; }
  bool covers(std::uint32_t variable, std::uint64_t time) const;
  void add(std::uint32_t variable, std::uint64_t time);
  void add(const AcquiredSet& other);

 private:
  std::vector<std::pair<std::uint32_t, std::uint64_t>> times_;
  std::uint64_t ofEveryVariable_ = 0;
  std::uint64_t latest_ = 0;
};

// One for each core of a job. Those of a cluster need no allocation.
using CoreClocks = boost::container::small_vector<std::uint32_t, 6>;

// What a core is certain to come after.
struct VectorClock {
  CoreClocks clocks;
  AcquiredSet acquired;

  void add(const VectorClock& other);
};

struct JobId {
  QueuePosition launch;
  std::uint32_t firstTask;
  std::uint32_t tasks;

  auto operator<=>(const JobId&) const = default;
};

class SyncVariables {
 public:
  void release(const void* address, JobId job, const VectorClock& releaser);
  void acquire(const void* address, AcquiredSet& reader);
  // Whether an acquired release came after that core reached that clock.
  bool orders(const AcquiredSet& acquired, JobId job, std::size_t core, std::uint32_t clock);
  void forget(const Frontier& over);

 private:
  struct Release {
    std::uint32_t variable;
    std::uint64_t time;
    CoreClocks clocks;
  };

  ForkSafe<> mutex_;
  std::uint64_t now_ = 0;
  std::array<AcquiredSet, 1021> variables_;  // by a hash of the address
  std::map<JobId, std::vector<Release>> logs_;
};

}  // namespace bangcc
