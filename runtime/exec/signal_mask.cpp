#include "exec/signal_mask.h"

namespace bangcc {

sigset_t setOf(std::span<const int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

sigset_t hostSignals() {
  sigset_t set;
  sigfillset(&set);
  for (const int signal : crashSignals) sigdelset(&set, signal);
  // These go to the thread that caused them, or that a profiler samples.
  for (const int signal : {SIGABRT, SIGPIPE, SIGXFSZ, SIGSYS, SIGPROF}) sigdelset(&set, signal);
  return set;
}

SignalMask::SignalMask(int how, const sigset_t& signals) {
  pthread_sigmask(how, &signals, &earlier_);
  if (how != SIG_UNBLOCK) return;
  // They are seldom blocked, and a launch is short enough to feel a second system call.
  sigset_t changed{};
  sigandset(&changed, &signals, &earlier_);
  hasChanged_ = sigisemptyset(&changed) == 0;
}

SignalMask::~SignalMask() {
  if (hasChanged_) pthread_sigmask(SIG_SETMASK, &earlier_, nullptr);
}

}  // namespace bangcc
