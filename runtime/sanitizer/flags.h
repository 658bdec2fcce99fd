// The order that atomics and volatile accesses make, also between jobs and between launches.
//
// A clock with an entry for each task would not scale. Instead a core remembers which flags it has
// read and when, and each job logs what its cores had done whenever they set one. Every bound here
// errs towards more order: it can hide a race, but never invent one.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "device/fork_safe.h"
#include "sanitizer/order.h"

namespace bangcc {

// The latest setting of each flag that a core has heard of, directly or from other cores.
class Heard {
 public:
  bool isEmpty() const { return latest_ == 0; }
  std::uint64_t latest() const { return latest_; }
  bool covers(std::uint32_t flag, std::uint64_t time) const;
  void add(std::uint32_t flag, std::uint64_t time);
  void add(const Heard& other);

 private:
  std::vector<std::pair<std::uint32_t, std::uint64_t>> times_;
  std::uint64_t ofEveryFlag_ = 0;
  std::uint64_t latest_ = 0;
};

// What a core is certain to come after.
struct Knowledge {
  std::vector<std::uint32_t> clocks;  // of each core of its job
  Heard heard;

  void add(const Knowledge& other);
};

struct JobId {
  Position launch;
  std::uint32_t firstTask;
  std::uint32_t tasks;

  auto operator<=>(const JobId&) const = default;
};

class Flags {
 public:
  void set(const void* address, JobId job, const Knowledge& setter);
  void read(const void* address, Heard& reader);
  // Whether a setting that was heard of came after that core reached that clock.
  bool tellOf(const Heard& heard, JobId job, std::size_t core, std::uint32_t clock);
  void forget(const Horizon& over);

 private:
  struct Setting {
    std::uint32_t flag;
    std::uint64_t time;
    std::vector<std::uint32_t> clocks;
  };

  ForkSafe<> mutex_;
  std::uint64_t now_ = 0;
  std::array<Heard, 1021> flags_;  // by a hash of the address
  std::map<JobId, std::vector<Setting>> logs_;
};

}  // namespace bangcc
