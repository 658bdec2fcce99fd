#include "exec/kernel_run.h"

#include <fmt/format.h>
#include <hwy/cache_control.h>

#include <algorithm>
#include <cstring>
#include <thread>
#include <utility>

#include "exec/exit.h"
#include "exec/scheduler.h"
#include "memory/region.h"
#include "support/settings.h"

namespace bangcc {
namespace {

// How long a worker that has its share of a job leaves the rest for workers that are waking up.
constexpr auto wakeUpTime = std::chrono::microseconds(500);
constexpr int maxIdleTurns = 64;
// With a seed a core runs for up to this many calls at a time.
constexpr int longestShuffledSlice = 32;

std::unique_ptr<std::mt19937_64> seededGenerator() {
  const std::optional<std::uint64_t>& seed = settings().seed;
  return seed ? std::make_unique<std::mt19937_64>(*seed) : nullptr;
}

// A core that keeps yielding may be waiting for another queue, so that gets turns of its own.
void shareWorker(Worker& worker, std::optional<Event::Clock::time_point>& turnEnd) {
  const Event::Clock::time_point now = Event::Clock::now();
  if (!turnEnd) turnEnd = now + Worker::turn;
  if (now < *turnEnd) return;
  immortal<Scheduler>().giveWay(worker);
  turnEnd.reset();
}

}  // namespace

bool KernelRun::Idling::looksAgain(bool isWorthIt) {
  if (listens_) return false;
  if (isWorthIt && ++turns_ < maxIdleTurns) {
    hwy::Pause();
  } else {
    listens_ = true;
    ++listeners_;
  }
  return true;
}

void KernelRun::Idling::end() {
  turns_ = 0;
  if (std::exchange(listens_, false)) --listeners_;
}

KernelRun::KernelRun(const Kernel& kernel, cnrtDim3_t dim, cnrtFunctionType_t type,
                     void* const* arguments, std::span<const Tool* const> tools)
    : grid_(kernel, dim, type, settings().workers, tools),
      random_(seededGenerator()),
      jobOrder_(grid_.groups() / grid_.groupsPerJob(), random_.get()),
      groupOrder_(grid_.groupsPerJob(), random_.get()),
      progress_(settings().workers) {
  noteLaunchByHost();
  for (const Tool* tool : tools) {
    if (tool->submitLaunch != nullptr) tool->submitLaunch(grid_);
  }
  const std::span parameters(kernel.parameters, kernel.parameterCount);
  std::size_t room = 0;
  for (const Parameter& parameter : parameters) room += parameter.size + parameter.alignment;
  argumentBytes_.resize(room);
  arguments_.reserve(parameters.size());
  void* next = argumentBytes_.data();
  for (const Parameter& parameter : parameters) {
    std::align(parameter.alignment, parameter.size, next, room);
    arguments_.push_back(std::memcpy(next, *arguments++, parameter.size));
    next = static_cast<std::byte*>(next) + parameter.size;
    room -= parameter.size;
  }
}

void KernelRun::participate(Worker* worker) {
  std::vector<Group> mine;
  try {
    runGroups(mine, *worker);
  } catch (const std::bad_alloc&) {
    isOutOfMemory_ = true;
    fail(0, {});
  }
  for (const Group& group : mine) {
    for (Core& core : group.cores) core.abandon(*worker);
  }
  if (isOutOfMemory_) worker->dropSpare();
}

// Leaves the groups that it has given up.
void KernelRun::runGroups(std::vector<Group>& mine, Worker& worker) {
  const Event::Clock::time_point startTime = start();
  provideSignalStack();
  const KernelStdio stdio;
  std::optional<Deadline> timer;
  if (const auto& timeout = settings().timeout)
    timer.emplace(startTime + std::chrono::ceil<Event::Clock::duration>(*timeout), grid_.kernel);

  std::optional<Event::Clock::time_point> patience;
  std::optional<Event::Clock::time_point> turnEnd;
  Idling idling(listeners_);
  while (!mine.empty() || claim(mine, Claim::Any)) {
    const std::uint64_t seen = progress_.epoch();
    Turn turn;
    for (auto group = mine.begin(); group != mine.end();)
      group = advance(*group, worker, stdio, turn) ? mine.erase(group) : group + 1;

    if (turn.ran) idling.end();
    if (turn.ran && !turn.yielded) continue;
    if (hasFailed() && givesUp(mine, turn.yielded)) return;
    if (turn.yielded) {
      // It may be spinning on a task that the card would be running by now.
      if (!claim(mine, Claim::IfChipHasRoom)) std::this_thread::yield();
      shareWorker(worker, turnEnd);
    } else if (!idling.looksAgain(claimed_ % grid_.groupsPerJob() == 0)) {
      waitForOthers(mine, worker, seen, patience);
    }
  }
}

// After a fault, what cores wait for may never come. But the barriers of an earlier job still
// complete, or are its own fault, unless one of its cores was spinning and has been given up.
bool KernelRun::givesUp(const std::vector<Group>& mine, bool spins) {
  const std::size_t perJob = grid_.groupsPerJob();
  if (mine.empty() || mine.front().index / perJob >= failedGroup_ / perJob) return true;
  if (spins) {
    hasGivenUpEarlierJob_ = true;
    progress_.notifyAll();
  }
  return hasGivenUpEarlierJob_;
}

bool KernelRun::claim(std::vector<Group>& mine, Claim rule) {
  const std::lock_guard lock(mutex_);
  if (claimed_ == grid_.groups() || hasFailed()) return false;
  if (rule == Claim::OfStartedJob &&
      std::ranges::find(mine, startedJob_, &Group::job) == mine.end()) {
    return false;
  }
  if (rule == Claim::IfChipHasRoom && claimed_ - done_ >= grid_.groupsOnChip() && !startedJob_) {
    return false;
  }

  const std::size_t inJob = claimed_ % grid_.groupsPerJob();
  if (inJob == 0) {
    startedJob_ = std::make_shared<Job>(grid_, arguments_.data(), submission,
                                        jobOrder_[claimed_ / grid_.groupsPerJob()]);
  }
  mine.push_back({claimed_++, startedJob_, startedJob_->group(groupOrder_[inJob])});
  if (inJob + 1 == grid_.groupsPerJob()) startedJob_.reset();
  return true;
}

// Runs each ready core once. True when the group is over.
bool KernelRun::advance(const Group& group, Worker& worker, const KernelStdio& stdio, Turn& turn) {
  const Shuffle coreOrder(group.cores.size(), random_.get());
  for (std::size_t index = 0; index < group.cores.size(); ++index) {
    Core& core = group.cores[coreOrder[index]];
    // Groups before a fault go on, so that the task which is reported does not depend on timing.
    if (group.index >= failedGroup_) break;
    if (!core.isReady()) continue;

    const Core::Pause pause =
        core.resume(worker, random_ ? static_cast<int>(1 + ((*random_)() % longestShuffledSlice))
                                    : Core::timeSlice);
    turn.ran = true;
    turn.yielded = turn.yielded || pause == Core::Pause::Yielded || pause == Core::Pause::Polled;
    if (pause == Core::Pause::Polled) noteActivity(Activity::Polling);
    if (pause == Core::Pause::Failed) stdio.unlockStreams();
    if (Deadline::hasPassed()) {
      fail(group.index, {}, group.job);
    } else if (pause == Core::Pause::Failed) {
      fail(group.index, core.takeFault());
    }
    if (grid_.groupsPerCluster > 1 || (grid_.clustersPerJob > 1 && core.metOtherClusters())) {
      announceProgress();
    }
  }

  if (group.index >= failedGroup_) {
    for (Core& core : group.cores) core.abandon(worker);
    turn.ran = true;
    return true;
  }
  if (!std::ranges::all_of(group.cores, &Core::hasReturned)) return false;
  ++done_;
  noteActivity(Activity::Progress);
  // Those who wait for these cores must look for deadlock again.
  if (grid_.groupsPerJob() > 1) announceProgress();
  return true;
}

void KernelRun::waitForOthers(std::vector<Group>& mine, Worker& worker, std::uint64_t seen,
                              std::optional<Event::Clock::time_point>& patience) {
  const std::size_t share = roundUp(grid_.groupsPerJob(), settings().workers) / settings().workers;
  if (!patience) patience = Event::Clock::now() + wakeUpTime;
  const bool isPatient = mine.size() >= share && Event::Clock::now() < *patience;
  if (!isPatient && claim(mine, Claim::OfStartedJob)) return;

  for (const Group& group : mine) {
    if (std::optional<Report> deadlock = group.job->findDeadlock()) {
      fail(group.index, std::move(*deadlock));
      return;
    }
  }
  // The cores that it waits for may be on a thread that needs this worker back.
  if (worker.lenders != 0 && immortal<Scheduler>().giveWay(worker)) return;
  progress_.wait(seen, isPatient ? patience : std::nullopt);
}

Event::Clock::time_point KernelRun::start() {
  const std::lock_guard lock(mutex_);
  if (!start_) {
    catchCrashes();
    start_ = Event::Clock::now();
  }
  return *start_;
}

void KernelRun::fail(std::size_t group, Report report, std::shared_ptr<Job> lateJob) {
  {
    const std::lock_guard lock(mutex_);
    if (group < failedGroup_) {
      failedGroup_ = group;
      fault_ = std::move(report);
      lateJob_ = std::move(lateJob);
    }
  }
  progress_.notifyAll();
}

bool KernelRun::finish() {
  try {
    conclude();
  } catch (const std::bad_alloc&) {
    isOutOfMemory_ = true;
  }
  if (isOutOfMemory_) emitOutOfMemory(grid_.kernel.source.name, grid_.kernel.source.site);
  return !fault_ && !isOutOfMemory_;
}

void KernelRun::conclude() {
  if (lateJob_) {
    const KernelSource& kernel = grid_.kernel.source;
    fault_ = lateJob_->describeCores(
        Check::Timeout, kernel.site,
        fmt::format("{} runs for longer than BANGCC_TIMEOUT allows", kernel.name));
  }
  if (fault_ && !fault_->message.empty()) {
    fault_->failsLaunch = true;
    emit(*fault_);
  }
  for (const Tool* tool : grid_.tools) {
    if (tool->endLaunch != nullptr) tool->endLaunch(grid_, fault_.has_value());
  }
}

}  // namespace bangcc
