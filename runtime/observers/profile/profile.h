// All that BANGCC_PROFILE has gathered in this process.
#pragma once

#include <list>
#include <mutex>
#include <string>
#include <vector>

#include "observers/profile/tally.h"
#include "support/fork_safe.h"

namespace bangcc {

// It has its own text, because it can outlive the kernel's library.
struct KernelProfile {
  std::string name;
  std::string file;
  int line;
  std::string directory;
  std::string scalarLoop;  // where one is, or empty
  const Chip* chip;

  std::vector<KernelTally> tallies;  // by worker
  KernelTally ofLaunches = {};       // what only a whole launch shows
  std::uint64_t launches = 0;
  std::uint64_t failedLaunches = 0;
  std::uint64_t tasks = 0;
  Picoseconds time = 0;
};

// Consecutive calls from one line on one pipeline, or a wait at a barrier.
struct Slice {
  Picoseconds start;
  Picoseconds length;
  std::uint64_t calls;
  std::uint64_t bytes;
  OriginId origin;
  std::uint32_t job;
  std::uint16_t core;
  Pipeline pipeline;
};

// Launches lie end to end, in the order in which they finish.
struct Timeline {
  struct Launch {
    const KernelProfile* kernel;
    Picoseconds start;
    Picoseconds length;
  };
  static constexpr std::size_t capacity = 100000;

  std::size_t room() const {
    return capacity - std::min(capacity, launches.size() + slices.size());
  }

  std::vector<Launch> launches;
  std::vector<Slice> slices;
  Picoseconds end = 0;
  bool isShortened = false;
};

struct Profile {
  ForkSafe<> mutex;
  std::list<KernelProfile> kernels;  // in the order of their first launches
  Timeline timeline;
};

}  // namespace bangcc
