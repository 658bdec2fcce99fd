#pragma once

#include <boost/core/noncopyable.hpp>
#include <csignal>
#include <span>

namespace bangcc {

// What a kernel's own instructions can raise.
constexpr int crashSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};

inline sigset_t setOf(std::span<const int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

// Those that are sent to the whole process, and so are for the host's own threads.
inline sigset_t hostSignals() {
  sigset_t set;
  sigfillset(&set);
  for (const int signal : crashSignals) sigdelset(&set, signal);
  // These go to the thread that caused them, or that a profiler samples.
  for (const int signal : {SIGABRT, SIGPIPE, SIGXFSZ, SIGSYS, SIGPROF}) sigdelset(&set, signal);
  return set;
}

// Blocks or unblocks signals on this thread while it lives.
class SignalMask : boost::noncopyable {
 public:
  SignalMask(int how, const sigset_t& signals) {
    pthread_sigmask(how, &signals, &earlier_);
    if (how != SIG_UNBLOCK) return;
    // They are seldom blocked, and a launch is short enough to feel a second system call.
    sigset_t changed{};
    sigandset(&changed, &signals, &earlier_);
    hasChanged_ = sigisemptyset(&changed) == 0;
  }
  ~SignalMask() {
    if (hasChanged_) pthread_sigmask(SIG_SETMASK, &earlier_, nullptr);
  }

 private:
  sigset_t earlier_{};
  bool hasChanged_ = true;
};

}  // namespace bangcc
