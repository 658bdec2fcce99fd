// Stopping a core from a signal: when it crashes, or runs out of time.
#pragma once

#include <chrono>
#include <ctime>

#include "bangcc/kernel.h"
#include "checks/report.h"

namespace bangcc {

// From now on a crash in a kernel on this thread fails only that kernel.
void catchCrashes();

struct Crash {
  int signal;
  const void* address;
  bool isInStackGuard;
};

Report explain(const Crash& crash, const Kernel& kernel, const Call& lastCall);

// While it lives, the cores that this thread runs are stopped once the time has come.
class Deadline {
 public:
  Deadline(std::chrono::steady_clock::time_point time, const Kernel& kernel);
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline();

  static bool hasPassed();

 private:
  timer_t timer_{};
};

}  // namespace bangcc
