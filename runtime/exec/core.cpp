#include "exec/core.h"

#include <fmt/format.h>
#include <hwy/cache_control.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "exec/job.h"
#include "report/regions.h"
#include "report/suppressions.h"
#include "support/thread_sanitizer.h"

namespace bangcc {
namespace {

constexpr int pollsPerTimeSlice = 128;

}  // namespace

void Core::assign(Job& job, std::size_t cluster, int id) {
  job_ = &job;
  grid_ = &job.grid();
  generation_ = &grid_->chip.generation;
  isSanitized_ = grid_->kernel.source.module->isSanitized;
  cluster_ = cluster;

  // The memory core shares core 0's task.
  const int task = static_cast<int>(job.firstTask() + (cluster * grid_->tasksPerCluster)) +
                   (id == memoryCoreId ? 0 : id);
  const auto width = static_cast<int>(grid_->dim.x);
  const auto height = static_cast<int>(grid_->dim.y);
  random_.seed((static_cast<std::uint32_t>(task) * 2654435761U) + 1);
  registers_[TaskIdX] = task % width;
  registers_[TaskIdY] = task / width % height;
  registers_[TaskIdZ] = task / width / height;
  registers_[TaskId] = task;
  registers_[TaskDimX] = width;
  registers_[TaskDimY] = height;
  registers_[TaskDimZ] = static_cast<int>(grid_->dim.z);
  registers_[TaskDim] = static_cast<int>(grid_->tasks);
  registers_[ClusterId] = static_cast<int>(cluster);
  registers_[ClusterDim] = grid_->isBlock ? 0 : static_cast<int>(grid_->clustersPerJob);
  registers_[CoreId] = id;
  registers_[CoreDim] = static_cast<int>(grid_->tasksPerCluster);
  registers_[Saturates] = static_cast<int>(generation_->saturates);
  registers_[TruncatesHalf] = static_cast<int>(generation_->truncatesScalarHalf);
}

bool Core::isWaiting() const {
  const std::uint64_t state = state_.load();
  return state < returned &&
         job_->barrier(static_cast<std::uint32_t>(state >> 32), cluster_).round() ==
             static_cast<std::uint32_t>(state);
}

// Between barriers the memory core goes first: it shares core 0's taskId, so a store that a kernel
// guards by taskId alone must be overwritten by core 0's, not the other way round.
bool Core::holdsClusterBack() const { return !hasYielded_ && !isWaiting() && !hasReturned(); }

bool Core::isReady() const {
  if (isWaiting() || hasReturned()) return false;
  return grid_->isBlock || isMemoryCore() || job_->isShuffled() ||
         !job_->memoryCore(cluster_).holdsClusterBack();
}

Core::Pause Core::resume(Worker& worker, int calls) {
  if (!resources_) {
    resources_ = worker.lend(isMemoryCore() ? OnChipMemory::User::MemoryCore
                                            : OnChipMemory::User::ComputeCore);
    worker_ = worker.index();
    executor().beginTask(*this);
    resources_->fiber.prepare(run, this);
  }
  running = this;
  ticksLeft_ = calls;
  ++resources_->resumes;
  if (isSanitized_) scalarWindows = executor().coalescer().windows();
  callStack = callStack_;
  std::ranges::copy(registers_, registers);
  resources_->fiber.resume();
  std::ranges::fill(registers, 0);
  callStack_ = std::exchange(callStack, {});
  scalarWindows = openWindows.data();
  running = nullptr;

  if (pause_ == Pause::Failed) executor().coalescer().abandon();
  // A race may be what has led to the error. After a signal, the core may still hold a lock.
  if (pause_ == Pause::Failed && fault_ && recovers()) executor().notify(&Observer::checkReads);
  if (pause_ == Pause::Returned) {
    executor().notify(&Observer::endTask);
    state_ = returned;
    worker.takeBack(std::move(resources_));
  }
  return pause_;
}

void Core::abandon(Worker& worker) {
  if (resources_) worker.takeBack(std::move(resources_));
}

void Core::run(void* self) {
  auto* core = static_cast<Core*>(self);
  Pause outcome = Pause::Returned;
  try {
    core->grid_->kernel.run(core->job_->arguments());
  } catch (...) {
    core->failWithException();
    outcome = Pause::Failed;
  }
  if (outcome == Pause::Returned) core->flush();
  if (core->lastCall_.name != nullptr) core->lastCall_ = {};
  core->pauseForGood(outcome);
}

void Core::waitAt(BarrierKind kind, const Call& call) {
  flush();
  fenceStreamingStores();
  metOtherClusters_ = kind != BarrierKind::Cluster && kind != BarrierKind::ClusterCompute;
  const auto number = static_cast<std::uint32_t>(kind);
  hasYielded_.store(false, std::memory_order_relaxed);
  meet(number, job_->arrive(number, job_->partySize(kind), *this), true, call);
}

bool Core::signal(CountedKind kind, unsigned id, unsigned count, const Call& call) {
  flush();
  fenceStreamingStores();
  metOtherClusters_ = kind == CountedKind::JobArrive || kind == CountedKind::JobWait;
  const bool waits = kind == CountedKind::ClusterWait || kind == CountedKind::JobWait;
  if (waits) hasYielded_.store(false, std::memory_order_relaxed);
  const std::optional<std::uint32_t> number =
      job_->numberOfCounted(metOtherClusters_ ? std::nullopt : std::optional(cluster_), id);
  if (number) meet(*number, job_->arrive(*number, count, *this), waits, call);
  return number.has_value();
}

// Only after arriving may a core be seen to wait, or a search for deadlock could end too early.
HWY_INLINE void Core::meet(std::uint32_t barrier, std::uint32_t round, bool waits,
                           const Call& call) {
  lastCall_ = call;
  if (waits) state_ = (std::uint64_t{barrier} << 32) | round;
  pause(Pause::AtBarrier);
  state_.store(runnable, std::memory_order_release);
  if (waits) announceAcquire(&job_->barrier(barrier, cluster_));
  executor().sync(allPipelines, allPipelines);
  if (waits && executor().wants(interest::barriers))
    executor().notify(&Observer::leave, job_->barrier(barrier, cluster_), round, call);
}

void Core::poll() {
  executor().count(&Observer::poll);
  fenceStreamingStores();
  spend(timeSlice / pollsPerTimeSlice, Pause::Polled);
}

void Core::fence() {
  hasStreamed_ = false;
  hwy::FlushStream();
}

void Core::flushOrStop(bool checksReads) {
  try {
    executor().coalescer().flush();
    if (checksReads) executor().notify(&Observer::checkReads);
    return;
  } catch (...) {
    failWithException();
  }
  stop();
}

void Core::yield(Pause reason) {
  flush();
  hasYielded_ = true;
  pause(reason);
}

HWY_INLINE void Core::pause(Pause reason) {
  fenceStreamingStores();
  pause_ = reason;
  resources_->fiber.suspend();
}

void Core::pauseForGood(Pause reason) {
  fenceStreamingStores();
  pause_ = reason;
  resources_->fiber.leave();
}

void Core::addContext(Report& report, OriginId calls) const {
  const KernelSource& kernel = grid_->kernel.source;
  report.directory = kernel.module->directory;
  report.scopes.emplace_back(kernel.name);
  if (const Region* region = report.address != nullptr
                                 ? resources_->executor.memory().find(report.address)
                                 : nullptr) {
    const std::byte* address = asBytes(report.address);
    if (const Carving* carving = resources_->executor.memory().carvings.at(address, *region))
      report.notes.insert(report.notes.begin(), describe(*carving, address, *region));
  }
  addCalls(calls, report.notes, report);
  report.notes.push_back(fmt::format("in {}, {}, {}", kernel.name, name(), grid_->chip.name()));
}

std::optional<Report> Core::raise(Report report) {
  Report complete = report;
  addContext(complete, executor().origins().chain());
  if (isSuppressed(complete)) return std::nullopt;
  if (!report.isWarning) throw std::move(report);
  emit(complete);
  return complete;
}

void Core::fail(Report report) {
  addContext(report, executor().origins().chain());
  fault_ = std::make_unique<Report>(std::move(report));
}

void Core::failWithException() noexcept {
  try {
    try {
      throw;
    } catch (Report& report) {
      fail(std::move(report));
    } catch (const std::bad_alloc&) {
      throw;
    } catch (...) {
      const KernelSource& kernel = grid_->kernel.source;
      fail({Check::Trap, kernel.site, fmt::format("{} throws an exception", kernel.name)});
    }
  } catch (...) {
    isOutOfMemory_ = true;
  }
}

void Core::crash(int signal, const void* address) {
  crash_ = {signal, address, signal == SIGSEGV && isOnStack(address)};
  stop();
}

Report Core::takeFault() {
  if (isOutOfMemory_) throw std::bad_alloc();
  if (fault_) return std::move(*fault_);
  Report report = explain(crash_, grid_->kernel, lastCall_);
  addContext(report, 0);
  return report;
}

void Core::rejectHostCall(const Call& call) {
  emitAndExit({Check::BadLaunch, call.site,
               fmt::format("{} is used by host code, outside any kernel", call.name)});
}

}  // namespace bangcc
