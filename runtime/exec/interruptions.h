// Stopping a core from a signal: when it crashes, or runs out of time.
#pragma once

#include <chrono>
#include <ctime>

#include "bangcc/kernel.h"
#include "exec/signal_mask.h"
#include "report/report.h"

namespace bangcc {

// The host may have set signal handlers of its own since its last launch.
void noteLaunchByHost();
// Makes a crash in a kernel fail only that kernel. Each launch calls this as it starts.
void catchCrashes();
// Ends the process with a report when host code touches protected memory.
void catchHostAccesses();
// For each thread that runs kernels: an overflowed stack has no room for a handler.
void provideSignalStack();

struct Crash {
  int signal;
  const void* address;
  bool isInStackGuard;
};

Report explain(const Crash& crash, const Kernel& kernel, const Call& lastCall);

// While it lives, the cores that this thread runs are stopped once the time has come.
class Deadline : boost::noncopyable {
 public:
  Deadline(std::chrono::steady_clock::time_point time, const Kernel& kernel);
  ~Deadline();

  static bool hasPassed();

 private:
  SignalMask signals_;
  timer_t timer_{};
};

}  // namespace bangcc
