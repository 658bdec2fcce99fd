#include "exec/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "support/settings.h"

namespace bangcc {
namespace {

std::string whereabouts(const Core& core) {
  const Call& call = core.lastCall();
  if (!core.hasReturned()) {
    if (call.name == nullptr) return "has made no call yet";
    return fmt::format("{} in {} at {}", core.isWaiting() ? "waiting" : "last seen", call.name,
                       describe(call.site));
  }
  if (call.site.file == nullptr) return "returned at the end of the kernel";
  return fmt::format("returned at {}", describe(call.site));
}

}  // namespace

std::string Grid::nameOfCore(std::size_t task, bool isMemoryCore) const {
  if (isBlock) return fmt::format("task {}", task);
  const std::size_t cluster = task / coresPerCluster % clustersPerJob;
  if (!isMemoryCore)
    return fmt::format("task {} (cluster {}, core {})", task, cluster, task % coresPerCluster);
  return fmt::format("the memory core of cluster {}{}", cluster,
                     groups() > groupsPerJob() ? fmt::format(" (beside task {})", task) : "");
}

Job::Job(const Grid& grid, void* const* arguments, const Submission& submission, std::size_t index)
    : grid_(grid),
      arguments_(arguments),
      submission_(submission),
      isShuffled_(settings().seed.has_value()),
      index_(index),
      clusters_(grid.clustersPerJob),
      cores_(grid.clustersPerJob * grid.coresInCluster()) {
  auto core = cores_.begin();
  for (std::size_t cluster = 0; cluster < grid.clustersPerJob; ++cluster) {
    if (!grid.isBlock) (core++)->assign(*this, cluster, memoryCoreId);
    for (std::size_t id = 0; id < grid.tasksPerCluster; ++id) {
      (core++)->assign(*this, cluster, static_cast<int>(id));
    }
  }
}

std::span<Core> Job::group(std::size_t index) {
  const std::size_t tasks = grid_.tasksPerCluster / grid_.groupsPerCluster;
  const std::size_t part = index % grid_.groupsPerCluster;
  const std::size_t memoryCores = grid_.coresInCluster() - grid_.tasksPerCluster;
  const std::span cluster =
      std::span(cores_).subspan(index / grid_.groupsPerCluster * grid_.coresInCluster());
  return part == 0 ? cluster.first(memoryCores + tasks)
                   : cluster.subspan(memoryCores + (part * tasks), tasks);
}

std::size_t Job::partySize(BarrierKind kind) const {
  switch (kind) {
    case BarrierKind::Cluster: return coresPerCluster + 1;
    case BarrierKind::ClusterCompute: return coresPerCluster;
    case BarrierKind::Job: return cores_.size();
    case BarrierKind::JobCompute: return clusters_.size() * coresPerCluster;
    case BarrierKind::JobMemory: return clusters_.size();
  }
  __builtin_unreachable();
}

std::optional<std::uint32_t> Job::numberOfCounted(std::optional<std::size_t> cluster, unsigned id) {
  const std::lock_guard lock(mutex_);
  if (!counted_) counted_ = std::make_unique<std::array<Barrier, maxCounted>>();
  if (countedIndices_.size() == maxCounted && !countedIndices_.contains({cluster, id}))
    return std::nullopt;
  return kinds + countedIndices_.try_emplace({cluster, id}, countedIndices_.size()).first->second;
}

std::uint32_t Job::arrive(std::uint32_t number, std::size_t partySize, Core& core) {
  // A round of the other kinds cannot end without this core.
  std::unique_lock lock(mutex_, std::defer_lock);
  if (number >= kinds) lock.lock();
  Barrier& joined = barrier(number, core.cluster());
  const std::uint32_t round = joined.round();
  if (core.executor().wants(interest::barriers))
    core.executor().notify(&Observer::arrive, joined, round);
  joined.arrive(partySize);
  return round;
}

std::uint64_t Job::roundsCompleted() const {
  std::uint64_t rounds = 0;
  const std::lock_guard lock(mutex_);
  for (std::size_t index = 0; index < countedIndices_.size(); ++index)
    rounds += (*counted_)[index].round();
  for (const Barrier& barrier : barriers_) rounds += barrier.round();
  for (const Cluster& cluster : clusters_) {
    for (const Barrier& barrier : cluster.barriers) rounds += barrier.round();
  }
  return rounds;
}

std::optional<Report> Job::findDeadlock() const {
  // Other workers go on meanwhile. A core seen waiting still waits if no round has ended since.
  const std::uint64_t before = roundsCompleted();
  const bool allStopped = std::ranges::all_of(
      cores_, [](const Core& core) { return core.isWaiting() || core.hasReturned(); });
  if (!allStopped || roundsCompleted() != before) return std::nullopt;
  const auto waiter = std::ranges::find_if(cores_, &Core::isWaiting);
  if (waiter == cores_.end()) return std::nullopt;

  return describeCores(
      Check::Barrier, waiter->lastCall().site,
      fmt::format("{} can never complete: some of its cores have returned or wait elsewhere",
                  waiter->lastCall().name));
}

Report Job::describeCores(Check check, Site site, std::string message) const {
  Report report{check, site, std::move(message)};
  report.directory = grid_.kernel.source.module->directory;
  for (const Core& core : cores_) {
    report.notes.push_back(fmt::format("{}: {}", core.name(), whereabouts(core)));
  }
  report.notes.push_back(fmt::format("in {}, {}", grid_.kernel.source.name, grid_.chip.name()));
  return report;
}

}  // namespace bangcc
