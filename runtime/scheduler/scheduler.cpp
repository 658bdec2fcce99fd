#include "scheduler/scheduler.h"

#include <algorithm>
#include <cstdlib>
#include <thread>
#include <utility>

#include "checks/suppressions.h"
#include "device/immortal.h"
#include "device/settings.h"
#include "device/unloading.h"
#include "scheduler/core.h"

namespace bangcc {
namespace {

class Action final : public Work {
 public:
  explicit Action(std::function<void(const Order&)> action) : action_(std::move(action)) {}

  std::size_t width() const override { return 1; }
  void participate(Worker& /*worker*/) override { action_(order); }
  bool finish() override { return true; }

 private:
  std::function<void(const Order&)> action_;
};

void finishPendingWork() {
  if (Core::current() == nullptr) immortal<Scheduler>().waitForAll();
}

}  // namespace

Scheduler::Scheduler() {
  loadSuppressions();
  while (idle_.size() < settings().workers) idle_.push_back(std::make_unique<Worker>(idle_.size()));
  pendingWorkFinisher = finishPendingWork;
  std::atexit(prepareToUnload);
}

void Scheduler::submit(const std::shared_ptr<Queue>& queue, std::unique_ptr<Work> work) {
  const Lock lock(mutex_);
  work->order = queue->order_.issue();
  push(queue, {.work = std::move(work)});
}

void Scheduler::submit(const std::shared_ptr<Queue>& queue,
                       std::function<void(const Order&)> action) {
  submit(queue, std::make_unique<Action>(std::move(action)));
}

std::shared_ptr<const Mark> Scheduler::place(const std::shared_ptr<Queue>& queue) {
  const Lock lock(mutex_);
  auto mark = std::make_shared<Mark>(endOf(queue));
  ++mark->position;
  push(queue, {.placed = mark});
  return mark;
}

void Scheduler::holdUntil(const std::shared_ptr<Queue>& queue, std::shared_ptr<const Mark> mark) {
  const Lock lock(mutex_);
  queue->order_.waitFor(mark->horizon);
  push(queue, {.awaited = std::move(mark)});
}

Mark Scheduler::endOf(const std::shared_ptr<Queue>& queue) {
  return {queue, queue->completed_ + queue->entries_.size(), {}, queue->order_.end()};
}

Mark Scheduler::end(const std::shared_ptr<Queue>& queue) {
  const Lock lock(mutex_);
  return endOf(queue);
}

Scheduler::Status Scheduler::statusOf(const Mark& mark) {
  if (mark.queue->completed_ < mark.position) return Status::Pending;
  return mark.queue->failedAt_.value_or(mark.position) < mark.position ? Status::Failed
                                                                       : Status::Done;
}

// What the host has seen to be over comes before all that it does next.
Scheduler::Status Scheduler::observe(const Mark& mark) {
  const Status status = statusOf(mark);
  if (status != Status::Pending) learnOnHost(mark.horizon);
  return status;
}

Scheduler::Status Scheduler::status(const Mark& mark) {
  const Lock lock(mutex_);
  return observe(mark);
}

Scheduler::Status Scheduler::wait(const Mark& mark) {
  Lock lock(mutex_);
  while (statusOf(mark) == Status::Pending) {
    if (wantsWorker(*mark.queue)) {
      join(*mark.queue, lock);
      continue;
    }
    recruit();
    const std::uint64_t seen = progress_.epoch();
    lock.unlock();
    progress_.wait(seen);
    lock.lock();
  }
  recruit();
  return observe(mark);
}

void Scheduler::waitForAll() {
  std::vector<Mark> marks;
  Horizon all;
  {
    const Lock lock(mutex_);
    std::ranges::transform(busy_, std::back_inserter(marks), endOf);
    all = allIssued();
  }
  for (const Mark& mark : marks) wait(mark);
  learnOnHost(all);
}

void Scheduler::push(const std::shared_ptr<Queue>& queue, Queue::Entry entry) {
  queue->entries_.push_back(std::move(entry));
  if (queue->entries_.size() > 1) return;
  busy_.push_back(queue);
  advance();
  recruit();
}

// Completes the entries that need no worker.
void Scheduler::advance() {
  for (bool moved = true; std::exchange(moved, false);) {
    for (const std::shared_ptr<Queue>& queue : busy_) {
      for (; !queue->entries_.empty(); queue->entries_.pop_front(), ++queue->completed_) {
        const Queue::Entry& entry = queue->entries_.front();
        if (entry.work && !queue->failedAt_) break;
        if (entry.awaited) {
          const Status awaited = statusOf(*entry.awaited);
          if (awaited == Status::Pending) break;
          if (awaited == Status::Failed && !queue->failedAt_) queue->failedAt_ = queue->completed_;
        }
        if (entry.placed) entry.placed->reachedAt = Event::Clock::now();
        moved = true;
      }
    }
  }
  std::erase_if(busy_, [](const auto& queue) { return queue->entries_.empty(); });
}

bool Scheduler::wantsWorker(const Queue& queue) const {
  if (idle_.empty() || queue.entries_.empty() || queue.isFullyTaken_) return false;
  const std::unique_ptr<Work>& work = queue.entries_.front().work;
  return work && queue.participants_ < work->width();
}

// Brings in one more thread if there is a use for it. That thread then does the same.
void Scheduler::recruit() {
  if (std::ranges::none_of(busy_, [&](const auto& queue) { return wantsWorker(*queue); })) return;
  if (threadsWaiting_ != 0) {
    workAvailable_.notifyOne();
  } else if (threads_ < settings().workers) {
    ++threads_;
    ++threadsWaiting_;
    std::thread([this] { serve(); }).detach();
  }
}

void Scheduler::join(Queue& queue, Lock& lock) {
  Work& work = *queue.entries_.front().work;
  std::unique_ptr<Worker> worker = std::move(idle_.back());
  idle_.pop_back();
  ++queue.participants_;
  recruit();

  lock.unlock();
  work.participate(*worker);
  if (isSanitizing) worker->forgetShared();
  lock.lock();

  idle_.push_back(std::move(worker));
  queue.isFullyTaken_ = --queue.participants_ != 0;
  if (queue.isFullyTaken_) return;
  if (!work.finish()) queue.failedAt_ = queue.completed_;
  queue.entries_.pop_front();
  ++queue.completed_;
  advance();
  progress_.notifyAll();
}

void Scheduler::serve() {
  Lock lock(mutex_);
  --threadsWaiting_;
  while (true) {
    const auto found =
        std::ranges::find_if(busy_, [&](const auto& queue) { return wantsWorker(*queue); });
    if (found != busy_.end()) {
      // To the back, so that a queue that is never empty does not starve the others.
      std::rotate(found, found + 1, busy_.end());
      const std::shared_ptr<Queue> queue = busy_.back();
      join(*queue, lock);
      continue;
    }
    const std::uint64_t seen = workAvailable_.epoch();
    ++threadsWaiting_;
    lock.unlock();
    workAvailable_.wait(seen);
    lock.lock();
    --threadsWaiting_;
  }
}

}  // namespace bangcc
