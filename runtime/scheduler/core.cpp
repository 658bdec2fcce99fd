#include "scheduler/core.h"

#include <fmt/format.h>
#include <hwy/cache_control.h>

#include <algorithm>
#include <utility>

#include "scheduler/job.h"

namespace bangcc {
namespace {

constexpr int pollsPerTimeSlice = 128;

}  // namespace

__thread int registers[RegisterCount];

void Core::assign(Job& job, std::size_t cluster, int id) {
  job_ = &job;
  grid_ = &job.grid();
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
  registers_[Saturates] = static_cast<int>(grid_->chip.generation.saturates);
  registers_[TruncatesHalf] = static_cast<int>(grid_->chip.generation.truncatesScalarHalf);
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
  return grid_->isBlock || isMemoryCore() || !job_->memoryCore(cluster_).holdsClusterBack();
}

Core::Pause Core::resume(Worker& worker) {
  if (!resources_) {
    resources_ = worker.lend();
    resources_->memory.beginTask(*grid_->kernel.source.module, job_->sram(cluster_));
    resources_->fiber.prepare(run, this);
  }
  running = this;
  ticksLeft_ = timeSlice;
  std::ranges::copy(registers_, registers);
  resources_->fiber.resume();
  std::ranges::fill(registers, 0);
  running = nullptr;

  if (pause_ == Pause::Returned) {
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
  core->grid_->kernel.run(core->job_->arguments());
  if (core->lastCall_.name != nullptr) core->lastCall_ = {};
  core->pauseForGood(Pause::Returned);
}

void Core::waitAt(BarrierKind kind, const Call& call) {
  fenceStreamingStores();
  metOtherClusters_ = kind >= BarrierKind::Job;
  const auto number = static_cast<std::uint32_t>(kind);
  Barrier& barrier = job_->barrier(number, cluster_);
  const std::uint32_t round = barrier.round();
  hasYielded_.store(false, std::memory_order_relaxed);
  meet(number, barrier.arrive(job_->partySize(kind)) ? std::nullopt : std::optional(round), call);
}

bool Core::signal(CountedKind kind, unsigned id, unsigned count, const Call& call) {
  fenceStreamingStores();
  metOtherClusters_ = kind >= CountedKind::JobArrive;
  const bool waits = kind == CountedKind::ClusterWait || kind == CountedKind::JobWait;
  if (waits) hasYielded_.store(false, std::memory_order_relaxed);
  const auto arrival =
      job_->arriveCounted(metOtherClusters_ ? std::nullopt : std::optional(cluster_), id, count);
  if (arrival) meet(arrival->barrier, waits ? arrival->pendingRound : std::nullopt, call);
  return arrival.has_value();
}

// Only after arriving may a core be seen to wait, or a search for deadlock could end too early.
void Core::meet(std::uint32_t barrier, std::optional<std::uint32_t> awaitedRound,
                const Call& call) {
  lastCall_ = call;
  if (awaitedRound) state_ = (std::uint64_t{barrier} << 32) | *awaitedRound;
  pause(Pause::AtBarrier);
  state_.store(runnable, std::memory_order_release);
}

void Core::poll() {
  fenceStreamingStores();
  spend(timeSlice / pollsPerTimeSlice);
}

void Core::noteRead(const void* address) {
  if (std::exchange(lastRead_, address) == address) poll();
}

void Core::fenceStreamingStores() {
  if (std::exchange(hasStreamed_, false)) hwy::FlushStream();
}

void Core::yield() {
  hasYielded_ = true;
  pause(Pause::Yielded);
}

void Core::pause(Pause reason) {
  fenceStreamingStores();
  pause_ = reason;
  resources_->fiber.suspend();
}

void Core::pauseForGood(Pause reason) {
  fenceStreamingStores();
  pause_ = reason;
  resources_->fiber.leave();
}

std::string Core::name() const {
  if (grid_->isBlock) return fmt::format("task {}", registers_[TaskId]);
  if (isMemoryCore()) return fmt::format("the memory core of cluster {}", cluster_);
  return fmt::format("task {} (cluster {}, core {})", registers_[TaskId], cluster_,
                     registers_[CoreId]);
}

void Core::addContext(Report& report) const {
  report.directory = grid_->kernel.source.module->directory;
  report.notes.push_back(
      fmt::format("in {}, {}, {}", grid_->kernel.source.name, name(), grid_->chip.name()));
}

void Core::warn(Report report) const {
  addContext(report);
  emit(report);
}

void Core::fail(Report report) {
  addContext(report);
  fault_ = std::make_unique<Report>(std::move(report));
}

Report Core::takeFault() { return std::move(*fault_); }

void Core::rejectHostCall(const Call& call) {
  emitAndExit({Check::BadLaunch, call.site,
               fmt::format("{} is used by host code, outside any kernel", call.name)});
}

}  // namespace bangcc
