#include "sanitizer/flags.h"

#include <algorithm>

namespace bangcc {
namespace {

constexpr std::size_t mostFlagsHeard = 16;
constexpr std::size_t mostSettings = 256;
constexpr std::uint32_t anyFlag = UINT32_MAX;

void raise(std::vector<std::uint32_t>& clocks, const std::vector<std::uint32_t>& other) {
  clocks.resize(std::max(clocks.size(), other.size()));
  for (std::size_t core = 0; core < other.size(); ++core)
    clocks[core] = std::max(clocks[core], other[core]);
}

}  // namespace

bool Heard::covers(std::uint32_t flag, std::uint64_t time) const {
  return time <= (flag == anyFlag ? latest_ : ofEveryFlag_) ||
         std::ranges::any_of(times_,
                             [&](auto each) { return each.first == flag && time <= each.second; });
}

void Heard::add(std::uint32_t flag, std::uint64_t time) {
  latest_ = std::max(latest_, time);
  if (time <= ofEveryFlag_) return;
  for (auto& [known, last] : times_) {
    if (known != flag) continue;
    last = std::max(last, time);
    return;
  }
  times_.emplace_back(flag, time);
  if (times_.size() <= mostFlagsHeard) return;
  times_.clear();
  ofEveryFlag_ = latest_;
}

void Heard::add(const Heard& other) {
  ofEveryFlag_ = std::max(ofEveryFlag_, other.ofEveryFlag_);
  latest_ = std::max(latest_, other.latest_);
  for (const auto& [flag, time] : other.times_) add(flag, time);
}

void Knowledge::add(const Knowledge& other) {
  raise(clocks, other.clocks);
  heard.add(other.heard);
}

void Flags::set(const void* address, JobId job, const Knowledge& setter) {
  const auto flag =
      static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(address) % flags_.size());
  const std::lock_guard lock(mutex_);
  flags_[flag].add(setter.heard);
  flags_[flag].add(flag, ++now_);
  std::vector<Setting>& log = logs_[job];
  if (log.size() == mostSettings) {
    const auto kept = log.begin() + (mostSettings / 2);
    for (auto old = log.begin() + 1; old != kept; ++old) raise(log.front().clocks, old->clocks);
    log.front().flag = anyFlag;
    log.erase(log.begin() + 1, kept);
  }
  log.push_back({flag, now_, setter.clocks});
}

void Flags::read(const void* address, Heard& reader) {
  const std::lock_guard lock(mutex_);
  reader.add(flags_[reinterpret_cast<std::uintptr_t>(address) % flags_.size()]);
}

bool Flags::tellOf(const Heard& heard, JobId job, std::size_t core, std::uint32_t clock) {
  const std::lock_guard lock(mutex_);
  if (const auto log = logs_.find(job); log != logs_.end()) {
    for (const Setting& setting : log->second) {
      if (core < setting.clocks.size() && setting.clocks[core] >= clock &&
          heard.covers(setting.flag, setting.time))
        return true;
    }
  }
  // A later launch in the same queue has the whole of this one behind it.
  for (auto later = logs_.upper_bound({job.launch, UINT32_MAX, 0});
       later != logs_.end() && later->first.launch.queue == job.launch.queue; ++later) {
    if (later->second.front().time <= heard.latest()) return true;
  }
  return false;
}

void Flags::forget(const Horizon& over) {
  const std::lock_guard lock(mutex_);
  for (auto log = logs_.begin(); log != logs_.end();) {
    const Position launch = log->first.launch;
    log = over.covers(launch) ? logs_.erase(log) : logs_.lower_bound({{launch.queue + 1, 0}, 0, 0});
  }
}

}  // namespace bangcc
