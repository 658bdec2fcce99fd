#pragma once

#include <csignal>
#include <span>

namespace bangcc {

// What a kernel's own instructions can raise.
constexpr int crashSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};

sigset_t setOf(std::span<const int> signals);
// Those that are sent to the whole process, and so are for the host's own threads.
sigset_t hostSignals();

// Blocks or unblocks signals on this thread while it lives.
class SignalMask {
 public:
  SignalMask(int how, const sigset_t& signals);
  SignalMask(const SignalMask&) = delete;
  SignalMask& operator=(const SignalMask&) = delete;
  ~SignalMask();

 private:
  sigset_t earlier_{};
  bool hasChanged_ = true;
};

}  // namespace bangcc
