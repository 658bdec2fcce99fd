#include "scheduler/interruptions.h"

#include <fmt/format.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <mutex>

#include "device/loaded_image.h"
#include "scheduler/core.h"

namespace bangcc {
namespace {

constexpr int timerSignal = SIGVTALRM;
constexpr long nanosecondsBetweenTries = 1'000'000;

std::array<struct sigaction, NSIG> earlierActions;

__thread volatile bool isLate __attribute__((tls_model("initial-exec"))) = false;
__thread Bytes kernelCode __attribute__((tls_model("initial-exec"))) = {};

// A handler may never return, so its signal must not stay blocked.
void handle(int signal, void (*handler)(int, siginfo_t*, void*), int flags) {
  struct sigaction action = {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_NODEFER | flags;
  sigaction(signal, &action, &earlierActions[signal]);
}

void passOn(int signal, siginfo_t* info, void* context) {
  const struct sigaction& earlier = earlierActions[signal];
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
    sigaction(signal, &earlier, nullptr);
    // A fault comes again when the handler returns, from the instruction that caused it.
    if (info->si_code <= 0 || signal == SIGTRAP) raise(signal);
  } else if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(signal, info, context);
  } else {
    earlier.sa_handler(signal);
  }
}

void onCrash(int signal, siginfo_t* info, void* context) {
  Core* core = Core::current();
  if (core != nullptr && info->si_code > 0) core->crash(signal, info->si_addr);
  passOn(signal, info, context);
}

std::uintptr_t instructionOf(const ucontext_t& context) {
#ifdef __x86_64__
  return context.uc_mcontext.gregs[REG_RIP];
#else
  return context.uc_mcontext.pc;
#endif
}

// A library may hold a lock, so a core is stopped only in its own code, or else at its next call.
void onTimer(int signal, siginfo_t* info, void* context) {
  if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &earlierActions) {
    passOn(signal, info, context);
    return;
  }
  isLate = true;
  Core* core = Core::current();
  if (core == nullptr) return;
  if (instructionOf(*static_cast<ucontext_t*>(context)) -
          reinterpret_cast<std::uintptr_t>(kernelCode.begin) <
      kernelCode.size())
    core->stop();
  core->yieldSoon();
}

// An overflowed stack has no room for a handler.
class SignalStack {
 public:
  SignalStack() {
    stack_t present{};
    sigaltstack(nullptr, &present);
    if ((present.ss_flags & SS_DISABLE) == 0) return;
    const stack_t own = {memory_.emplace(size).begin(), 0, size};
    sigaltstack(&own, nullptr);
  }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack() {
    const stack_t none = {nullptr, SS_DISABLE, 0};
    if (memory_) sigaltstack(&none, nullptr);
  }

 private:
  static constexpr std::size_t size = std::size_t{256} << 10;

  std::optional<Mapping> memory_;
};

}  // namespace

void catchCrashes() {
  // Their reports have the line and the whole stack.
  if (Fiber::isUnderSanitizer()) return;
  static std::once_flag once;
  std::call_once(once, [] {
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP})
      handle(signal, onCrash, SA_ONSTACK);
  });
  thread_local const SignalStack stack;
}

Report explain(const Crash& crash, const Kernel& kernel, const Call& lastCall) {
  const char* name = kernel.source.name;
  Report report{Check::Trap, kernel.source.site,
                fmt::format(fmt::runtime(crash.signal == SIGFPE ? "{} divides an integer by zero"
                                                                : "{} runs into a trap"),
                            name)};
  if (crash.isInStackGuard) {
    report.check = Check::Capacity;
    report.message = fmt::format("{} overflows its stack of {} MiB", name, Fiber::stackSize >> 20);
  } else if (crash.signal == SIGSEGV || crash.signal == SIGBUS) {
    report.check = Check::WrongSpace;
    report.message = fmt::format("{} uses a wild pointer, {}", name, crash.address);
    if (!kernel.source.module->isSanitized)
      report.notes.emplace_back("-fsanitize=bang finds the line");
  }
  if (lastCall.name != nullptr) {
    report.notes.push_back(
        fmt::format("it was last seen in {} at {}", lastCall.name, describe(lastCall.site)));
  }
  return report;
}

Deadline::Deadline(std::chrono::steady_clock::time_point time, const Kernel& kernel) {
  static std::once_flag once;
  std::call_once(once, handle, timerSignal, onTimer, SA_RESTART);
  kernelCode = loadedSegmentAt(reinterpret_cast<const void*>(kernel.run)).value_or(Bytes{});

  sigevent event = {};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = timerSignal;
  event.sigev_value.sival_ptr = &earlierActions;
  event._sigev_un._tid = gettid();
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time.time_since_epoch());
  const itimerspec times = {{0, nanosecondsBetweenTries},
                            {seconds.count(), (time.time_since_epoch() - seconds).count()}};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer_) != 0 ||
      timer_settime(timer_, TIMER_ABSTIME, &times, nullptr) != 0)
    throw std::system_error(errno, std::generic_category(), "bangcc: cannot set BANGCC_TIMEOUT");
}

Deadline::~Deadline() {
  timer_delete(timer_);
  isLate = false;
}

bool Deadline::hasPassed() { return isLate; }

}  // namespace bangcc
