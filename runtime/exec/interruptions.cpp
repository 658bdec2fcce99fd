#include "exec/interruptions.h"

#include <fmt/format.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <memory>
#include <mutex>
#include <tuple>

#include "exec/core.h"
#include "exec/signal_chain.h"
#include "memory/protection_key.h"
#include "report/regions.h"
#include "support/loaded_image.h"
#include "support/mapping.h"
#include "support/per_thread.h"
#include "support/process_state.h"

namespace bangcc {
namespace {

constexpr int timerSignal = SIGVTALRM;
constexpr long nanosecondsBetweenTries = 1'000'000;

// Looking at a handler is a system call, and can take as long as a small launch. So after a call of
// the host's we look at SIGSEGV, with which hosts set the others, and at all of them only this
// often.
constexpr auto timeBetweenFullLooks = std::chrono::microseconds(100);
std::atomic<bool> hasHostLaunched = false;
// Only running work takes it, so fork need not.
std::mutex lookMutex;
std::chrono::steady_clock::time_point nextFullLook;

// Its address tells our timers from the host's.
char timerTag;

__thread volatile bool isLate __attribute__((tls_model("initial-exec"))) = false;
__thread Bytes kernelCode __attribute__((tls_model("initial-exec"))) = {};

void rejectHostAccess(const void* address) {
  const std::optional<Region> region = immortal<Gdram>().find(address);
  if (!region) return;
  emitAndExit({Check::WrongSpace,
               {},
               "host code uses GDRAM through a pointer, which only a kernel can do",
               {describe(*region), "copy the data with cnrtMemcpy; a debugger stops at the line"}});
}

bool onCrash(int signal, siginfo_t* info, void* context) {
  Core* core = Core::current();
  if (core == nullptr && signal == SIGSEGV && info->si_code == SEGV_PKUERR)
    rejectHostAccess(info->si_addr);
  if (core == nullptr || info->si_code <= 0) return false;
  allowDeviceMemory(true);
  // The handler never returns, and one of the host's that has called it may have blocked signals.
  pthread_sigmask(SIG_SETMASK, &static_cast<ucontext_t*>(context)->uc_sigmask, nullptr);
  core->crash(signal, info->si_addr);
}

std::uintptr_t instructionOf(const ucontext_t& context) {
#ifdef __x86_64__
  return context.uc_mcontext.gregs[REG_RIP];
#else
  return context.uc_mcontext.pc;
#endif
}

// A library may hold a lock, so a core is stopped only in its own code, or else at its next call.
bool onTimer(int /*signal*/, siginfo_t* info, void* context) {
  if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &timerTag) return false;
  isLate = true;
  Core* core = Core::current();
  if (core == nullptr) return true;
  allowDeviceMemory(true);
  if (instructionOf(*static_cast<ucontext_t*>(context)) -
          reinterpret_cast<std::uintptr_t>(kernelCode.begin) <
      kernelCode.size())
    core->stop();
  core->yieldSoon();
  return true;
}

class SignalStack : boost::noncopyable {
 public:
  SignalStack() {
    stack_t present{};
    sigaltstack(nullptr, &present);
    if ((present.ss_flags & SS_DISABLE) == 0) return;
    memory_ = std::make_unique<Mapping>(size);
    const stack_t own = {memory_->begin(), 0, size};
    sigaltstack(&own, nullptr);
  }
  ~SignalStack() {
    const stack_t none = {nullptr, SS_DISABLE, 0};
    // It fails if a handler that runs on this stack has called exit.
    if (memory_ && sigaltstack(&none, nullptr) != 0) std::ignore = memory_.release();
  }

 private:
  static constexpr std::size_t size = std::size_t{256} << 10;

  std::unique_ptr<Mapping> memory_;
};

}  // namespace

void noteLaunchByHost() { hasHostLaunched.store(true, std::memory_order_relaxed); }

void catchCrashes() {
  // Their reports have the line and the whole stack.
  if (Fiber::isUnderSanitizer()) return;
  // The look must be over before any other launch takes it as done.
  const std::lock_guard lock(lookMutex);
  const auto now = std::chrono::steady_clock::now();
  const bool hasChanged =
      hasHostLaunched.exchange(false) && filterSignal(SIGSEGV, onCrash, SA_ONSTACK);
  if (!hasChanged && now < nextFullLook) return;
  for (const int signal : crashSignals) filterSignal(signal, onCrash, SA_ONSTACK);
  nextFullLook = now + timeBetweenFullLooks;
}

void catchHostAccesses() {
  if (isSanitizing) filterSignal(SIGSEGV, onCrash, SA_ONSTACK);
}

void provideSignalStack() {
  if (Fiber::isUnderSanitizer()) return;
  perThread<SignalStack>();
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
      report.notes.emplace_back("without -fno-sanitize=bang, the line is found");
  }
  if (lastCall.name != nullptr) {
    report.notes.push_back(
        fmt::format("it was last seen in {} at {}", lastCall.name, describe(lastCall.site)));
  }
  return report;
}

Deadline::Deadline(std::chrono::steady_clock::time_point time, const Kernel& kernel)
    : signals_(SIG_UNBLOCK, setOf(std::array{timerSignal})) {
  filterSignal(timerSignal, onTimer, SA_RESTART);
  kernelCode = loadedSegmentAt(reinterpret_cast<const void*>(kernel.run)).value_or(Bytes{});

  sigevent event = {};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = timerSignal;
  event.sigev_value.sival_ptr = &timerTag;
  event._sigev_un._tid = gettid();
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time.time_since_epoch());
  const itimerspec times = {{0, nanosecondsBetweenTries},
                            {seconds.count(), (time.time_since_epoch() - seconds).count()}};
  // It fails only if the system has no room for another timer.
  if (timer_create(CLOCK_MONOTONIC, &event, &timer_) != 0) throw std::bad_alloc();
  timer_settime(timer_, TIMER_ABSTIME, &times, nullptr);
}

Deadline::~Deadline() {
  timer_delete(timer_);
  isLate = false;
}

bool Deadline::hasPassed() { return isLate; }

}  // namespace bangcc
