#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <utility>

#include "bangcc/families/control.h"
#include "bangcc/registers.h"
#include "exec/grid.h"
#include "exec/interruptions.h"
#include "exec/worker.h"
#include "report/report.h"

namespace bangcc {

class Job;

// One core running the kernel once: a task, or a cluster's memory core.
class Core {
 public:
  // Why resume returned.
  enum class Pause : std::uint8_t { AtBarrier, Yielded, Polled, Returned, Failed };

  static constexpr int timeSlice = 1 << 20;

  // Id is the value of coreId.
  void assign(Job& job, std::size_t cluster, int id);

  // For its worker.
  bool isReady() const;
  // It yields after this many calls.
  Pause resume(Worker& worker, int calls = timeSlice);
  void abandon(Worker& worker);
  // Throws bad_alloc if that was the fault.
  Report takeFault();
  // Whether cores of other clusters take part in the barrier that it last came to.
  bool metOtherClusters() const { return metOtherClusters_; }

  // For any thread.
  bool hasReturned() const { return state_.load() == returned; }
  bool isWaiting() const;
  // Only while the core does not run.
  const Call& lastCall() const { return lastCall_; }
  std::string name() const { return grid_->nameOfCore(task(), isMemoryCore()); }

  // For the code that it runs.
  static Core* current() { return running; }
  // Ends the process if called by the host.
  static Core& current(const Call& call) {
    if (running == nullptr) rejectHostCall(call);
    return *running;
  }
  const Grid& grid() const { return *grid_; }
  const Generation& generation() const { return *generation_; }
  bool isMemoryCore() const { return registers_[CoreId] == memoryCoreId; }
  std::uint32_t task() const { return registers_[TaskId]; }
  bool isOnStack(const void* address) const { return resources_->fiber.holds(address); }
  bool isSanitized() const { return isSanitized_; }
  // Whether a mistake that the kernel can go on after is only a warning.
  bool recovers() const { return grid_->kernel.source.module->recovers; }
  Bytes stack() const { return resources_->fiber.stack(); }
  Coalescer::Time time() const {
    return (resources_->resumes << 32) | static_cast<std::uint32_t>(ticksLeft_);
  }
  Executor& executor() { return resources_->executor; }
  CoreMemory& memory() { return executor().memory(); }
  std::size_t worker() const { return worker_; }
  Job& job() const { return *job_; }
  std::size_t cluster() const { return cluster_; }
  std::minstd_rand& random() { return random_; }
  void waitAt(BarrierKind kind, const Call& call);
  // False if the job has too many different barriers.
  bool signal(CountedKind kind, unsigned id, unsigned count, const Call& call);
  // Member by member, as the caller has just stored them: a wider load would have to wait.
  void noteCall(const Call& call) {
    lastCall_.name = call.name;
    lastCall_.site.file = call.site.file;
    lastCall_.site.line = call.site.line;
  }
  void returnAt(Site site) { lastCall_ = {nullptr, site, false}; }
  // Both let other cores run now and then. Polling suggests that this core waits for one of them.
  void tick() { spend(1, Pause::Yielded); }
  void poll();
  // Notes a read of shared memory: reading one place again and again is polling.
  void noteRead(const void* address) {
    if (std::exchange(lastRead_, address) == address) poll();
  }
  // Streaming stores must be fenced before another core may look at them.
  void noteStreamingStores() { hasStreamed_ = true; }
  void fenceStreamingStores() {
    if (hasStreamed_) fence();
  }
  // Before the core's pipelines wait for each other.
  void closeRuns() {
    if (executor().coalescer().isOpen()) [[unlikely]]
      flushOrStop(false);
  }
  // Before the core does anything that another may depend on.
  void flush() {
    if (executor().coalescer().isOpen() || !executor().reads().isEmpty()) flushOrStop(true);
  }
  // Runs the body of a call, and stops the kernel if that throws.
  template <class Body>
  BANGCC_INLINE void guard(const Call& call, Body body) {
    noteCall(call);
    memory().scratchUsed = 0;
    try {
      body();
      return;
    } catch (...) {
      failWithException();
    }
    stop();
  }
  // For what the kernel could go on after: prints a warning or throws an error, unless suppressed.
  // It returns the warning as it was printed.
  std::optional<Report> raise(Report report);
  // The same, as an error only with -fsanitize=bang.
  std::optional<Report> raiseRecoverable(Report report) {
    report.isWarning = recovers();
    return raise(std::move(report));
  }
  // Records the fault. The caller then cleans up and calls stop.
  void fail(Report report);
  // The same inside a catch block, for a Report, bad_alloc or what a host library has thrown.
  void failWithException() noexcept;
  // These two are for signal handlers.
  [[noreturn]] void crash(int signal, const void* address);
  void yieldSoon() { ticksLeft_ = 0; }
  [[noreturn]] void returnNow() {
    flush();
    pauseForGood(Pause::Returned);
  }
  [[noreturn]] void stop() { pauseForGood(Pause::Failed); }

  Attachments attachments;

 private:
  // Otherwise the state is a barrier's number and the round that the core waits to see end.
  static constexpr std::uint64_t runnable = ~std::uint64_t{0};
  static constexpr std::uint64_t returned = runnable - 1;

  static void run(void* self);
  [[noreturn]] static void rejectHostCall(const Call& call);
  void spend(int ticks, Pause reason) {
    ticksLeft_ -= ticks;
    if (ticksLeft_ <= 0) yield(reason);
  }
  void yield(Pause reason);
  void fence();
  void flushOrStop(bool checksReads);
  void meet(std::uint32_t barrier, std::uint32_t round, bool waits, const Call& call);
  void pause(Pause reason);
  [[noreturn]] void pauseForGood(Pause reason);
  bool holdsClusterBack() const;
  void addContext(Report& report, OriginId calls) const;

  static inline __thread Core* running __attribute__((tls_model("initial-exec"))) = nullptr;

  Job* job_ = nullptr;
  const Grid* grid_ = nullptr;
  const Generation* generation_ = nullptr;
  std::size_t cluster_ = 0;
  std::size_t worker_ = 0;
  std::array<int, RegisterCount> registers_{};
  std::unique_ptr<CoreResources> resources_;
  std::atomic<std::uint64_t> state_ = runnable;
  std::atomic<bool> hasYielded_ = false;  // since its last barrier
  Pause pause_ = Pause::Yielded;
  bool metOtherClusters_ = false;
  bool isSanitized_ = false;
  bool hasStreamed_ = false;
  bool isOutOfMemory_ = false;
  int ticksLeft_ = timeSlice;
  const void* lastRead_ = nullptr;
  Call lastCall_{};
  std::minstd_rand random_;
  CallStack callStack_{};
  Crash crash_{};
  std::unique_ptr<Report> fault_;
};

}  // namespace bangcc
