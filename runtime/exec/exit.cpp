#include "exec/exit.h"

#include <unwind.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "exec/scheduler.h"
#include "support/immortal.h"
#include "support/process_state.h"

namespace bangcc {
namespace {

using namespace std::chrono_literals;

// For a process that has failed or was told to stop: short work still prints and reports.
constexpr auto graceTime = 1s;
// After this long with nothing but polling, the kernels wait for a host that is gone.
constexpr auto longestPolling = 5s;

bool isInSignalHandler() {
  bool isFound = false;
  _Unwind_Backtrace([](_Unwind_Context* frame, void* result) {
    int wasInterrupted = 0;
    _Unwind_GetIPInfo(frame, &wasInterrupted);
    *static_cast<bool*>(result) = wasInterrupted != 0;
    return wasInterrupted != 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
  }, &isFound);
  return isFound;
}

// This thread only watches: if it ran a kernel itself, it could not give up.
bool awaitQueues(std::size_t maxLeft, Event::Clock::duration patience) {
  const Event::Clock::time_point end = Event::Clock::now() + patience;
  while (immortal<Scheduler>().busyQueues() > maxLeft) {
    if (Event::Clock::now() > end) return false;
    std::this_thread::sleep_for(200us);
  }
  return true;
}

bool awaitQueuesUnlessStuck() {
  isExitWaiting = true;
  while (!awaitQueues(0, longestPolling)) {
    if (recentActivity.exchange(0) == Activity::Polling) return false;
  }
  return true;
}

void finishWork(int status, void* /*unused*/) {
  if (isWorkLeftRunning) return;
  // The queue of a host function or kernel that exits can never finish.
  const bool isInWork = Scheduler::isInWork();
  isExitingFromSignal = !isInWork && isInSignalHandler();
  const bool isFinished = status != 0 || isInWork || isExitingFromSignal
                              ? awaitQueues(isInWork ? 1 : 0, graceTime)
                              : awaitQueuesUnlessStuck();
  if (isFinished && !isInWork) return;
  isWorkLeftRunning = true;
  Scheduler::stopWaiting();
  if (!isFinished)
    std::fputs("bangcc: warning: the program exits while queued work is still running\n", stderr);
}

}  // namespace

// Exit handlers run in reverse order, and this one must come before the libraries' destructors.
void finishWorkAtExit() {
  if (hasNewUnloader.load(std::memory_order_relaxed) && hasNewUnloader.exchange(false))
    on_exit(finishWork, nullptr);
}

}  // namespace bangcc
