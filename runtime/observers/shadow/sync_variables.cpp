#include "observers/shadow/sync_variables.h"

#include <algorithm>

namespace bangcc {
namespace {

constexpr std::size_t maxAcquired = 16;
constexpr std::size_t maxReleases = 256;
constexpr std::uint32_t anyVariable = UINT32_MAX;

void raise(CoreClocks& clocks, const CoreClocks& other) {
  clocks.resize(std::max(clocks.size(), other.size()));
  for (std::size_t core = 0; core < other.size(); ++core)
    clocks[core] = std::max(clocks[core], other[core]);
}

}  // namespace

bool AcquiredSet::covers(std::uint32_t variable, std::uint64_t time) const {
  return time <= (variable == anyVariable ? latest_ : ofEveryVariable_) ||
         std::ranges::any_of(
             times_, [&](auto each) { return each.first == variable && time <= each.second; });
}

void AcquiredSet::add(std::uint32_t variable, std::uint64_t time) {
  latest_ = std::max(latest_, time);
  if (time <= ofEveryVariable_) return;
  for (auto& [known, last] : times_) {
    if (known != variable) continue;
    last = std::max(last, time);
    return;
  }
  times_.emplace_back(variable, time);
  if (times_.size() <= maxAcquired) return;
  times_.clear();
  ofEveryVariable_ = latest_;
}

void AcquiredSet::add(const AcquiredSet& other) {
  ofEveryVariable_ = std::max(ofEveryVariable_, other.ofEveryVariable_);
  latest_ = std::max(latest_, other.latest_);
  for (const auto& [variable, time] : other.times_) add(variable, time);
}

void VectorClock::add(const VectorClock& other) {
  raise(clocks, other.clocks);
  acquired.add(other.acquired);
}

void SyncVariables::release(const void* address, JobId job, const VectorClock& releaser) {
  const auto variable =
      static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(address) % variables_.size());
  const std::lock_guard lock(mutex_);
  variables_[variable].add(releaser.acquired);
  variables_[variable].add(variable, ++now_);
  std::vector<Release>& log = logs_[job];
  if (log.size() == maxReleases) {
    const auto kept = log.begin() + (maxReleases / 2);
    for (auto old = log.begin() + 1; old != kept; ++old) raise(log.front().clocks, old->clocks);
    log.front().variable = anyVariable;
    log.erase(log.begin() + 1, kept);
  }
  log.push_back({variable, now_, releaser.clocks});
}

void SyncVariables::acquire(const void* address, AcquiredSet& reader) {
  const std::lock_guard lock(mutex_);
  reader.add(variables_[reinterpret_cast<std::uintptr_t>(address) % variables_.size()]);
}

bool SyncVariables::orders(const AcquiredSet& acquired, JobId job, std::size_t core,
                           std::uint32_t clock) {
  const std::lock_guard lock(mutex_);
  if (const auto log = logs_.find(job); log != logs_.end()) {
    for (const Release& release : log->second) {
      if (core < release.clocks.size() && release.clocks[core] >= clock &&
          acquired.covers(release.variable, release.time))
        return true;
    }
  }
  // A later launch in the same queue has the whole of this one behind it.
  for (auto later = logs_.upper_bound({job.launch, UINT32_MAX, 0});
       later != logs_.end() && later->first.launch.queue == job.launch.queue; ++later) {
    if (later->second.front().time <= acquired.latest()) return true;
  }
  return false;
}

void SyncVariables::forget(const Frontier& over) {
  const std::lock_guard lock(mutex_);
  for (auto log = logs_.begin(); log != logs_.end();) {
    const QueuePosition launch = log->first.launch;
    log = over.covers(launch) ? logs_.erase(log) : logs_.lower_bound({{launch.queue + 1, 0}, 0, 0});
  }
}

}  // namespace bangcc
