#include "exec/scheduler.h"

#include <algorithm>
#include <system_error>
#include <thread>
#include <utility>

#include "exec/exit.h"
#include "memory/protection_key.h"
#include "report/report.h"
#include "report/suppressions.h"
#include "support/float_mode.h"
#include "support/immortal.h"
#include "support/process_state.h"
#include "support/settings.h"

namespace bangcc {
namespace {

// Each takes a thread. No chip has more cores, so none can run more kernels at once.
constexpr std::size_t maxGivingWay = 64;

__thread bool isWorking __attribute__((tls_model("initial-exec"))) = false;
__thread bool hasStoppedWaiting __attribute__((tls_model("initial-exec"))) = false;

class Action final : public Work {
 public:
  Action(std::function<void(const Submission&)> action, bool isHostFunction)
      : action_(std::move(action)), isHostFunction_(isHostFunction) {}

  std::size_t width() const override { return 1; }
  bool isHostFunction() const override { return isHostFunction_; }
  void participate(Worker* /*worker*/) override {
    try {
      action_(submission);
    } catch (const std::bad_alloc&) {
      emitOutOfMemory(isHostFunction_ ? "a host function" : "a queued copy");
      hasFailed_ = true;
    }
  }
  bool finish() override { return !hasFailed_; }

 private:
  std::function<void(const Submission&)> action_;
  bool isHostFunction_;
  bool hasFailed_ = false;
};

// Queued work would wait for itself.
bool mayWait() {
  if (!isWorking) return true;
  emit({Check::Unsupported,
        {},
        "a host function or a kernel makes a CNRT call that waits for the device",
        {"a sync, cnrtFree and cnrtDeviceReset wait; call them from the host's own threads"}});
  return false;
}

}  // namespace

Scheduler::Scheduler() {
  loadSuppressions();
  while (idle_.size() < settings().workers) idle_.push_back(&workers_.emplace_back(idle_.size()));
  pendingWorkFinisher = [] {
    if (!isWorking) immortal<Scheduler>().waitForAll();
  };
}

bool Scheduler::isInWork() { return isWorking; }

void Scheduler::stopWaiting() { hasStoppedWaiting = true; }

// Only the forking thread lives on. Work that the others were doing is half done.
void Scheduler::restartInChild() {
  threads_ = threadsWaiting_ = 0;
  std::construct_at(&workAvailable_, 1);
  std::construct_at(&progress_, 1);
  if (busy_.empty()) return;
  isLost_ = true;
  // They may have held the locks of shadow memory.
  isSanitizing = false;
}

bool Scheduler::isUsable() const {
  if (!isLost_) return true;
  emit({Check::Unsupported,
        {},
        "this process cannot use the device, because it was forked while queued work was running",
        {"call cnrtSyncDevice before fork, or start the process with exec or Python's 'spawn'"}});
  return false;
}

bool Scheduler::submit(const std::shared_ptr<Queue>& queue, std::unique_ptr<Work> work) {
  if (!isUsable()) return false;
  const Lock lock(mutex_);
  finishWorkAtExit();
  work->submission = queue->order_.issue();
  push(queue, {.work = std::move(work)});
  return true;
}

bool Scheduler::submit(const std::shared_ptr<Queue>& queue,
                       std::function<void(const Submission&)> action) {
  return submit(queue, std::make_unique<Action>(std::move(action), false));
}

bool Scheduler::submitHostFunction(const std::shared_ptr<Queue>& queue,
                                   std::function<void()> function) {
  auto action = [function = std::move(function)](const Submission& submission) {
    // The function may tell the host's threads that the queue has come this far.
    learnOnHost(submission.frontier);
    function();
  };
  return submit(queue, std::make_unique<Action>(std::move(action), true));
}

std::shared_ptr<const Mark> Scheduler::place(const std::shared_ptr<Queue>& queue) {
  if (!isUsable()) return nullptr;
  const Lock lock(mutex_);
  auto mark = std::make_shared<Mark>(endOf(queue));
  ++mark->position;
  push(queue, {.placed = mark});
  return mark;
}

bool Scheduler::holdUntil(const std::shared_ptr<Queue>& queue, std::shared_ptr<const Mark> mark) {
  if (!isUsable()) return false;
  const Lock lock(mutex_);
  queue->order_.waitFor(mark->frontier);
  push(queue, {.awaited = std::move(mark)});
  return true;
}

Mark Scheduler::endOf(const std::shared_ptr<Queue>& queue) {
  return {queue, queue->completed_ + queue->entries_.size(), {}, queue->order_.end()};
}

Mark Scheduler::end(const std::shared_ptr<Queue>& queue) {
  const Lock lock(mutex_);
  return endOf(queue);
}

std::vector<Mark> Scheduler::ends() {
  std::vector<Mark> marks;
  marks.reserve(busy_.size());
  for (const Queue& queue : busy_) marks.push_back(endOf(queue.self_));
  return marks;
}

Scheduler::Status Scheduler::statusOf(const Mark& mark) {
  if (mark.queue->completed_ < mark.position) return Status::Pending;
  return mark.queue->failedAt_.value_or(mark.position) < mark.position ? Status::Failed
                                                                       : Status::Done;
}

// What the host has seen to be over comes before all that it does next.
Scheduler::Status Scheduler::observe(const Mark& mark) {
  const Status status = statusOf(mark);
  if (status == Status::Pending) return status;
  learnOnHost(mark.frontier);
  const bool isAtEnd = mark.queue->completed_ == mark.position;
  cardTimeOnHost_ = std::max(cardTimeOnHost_, isAtEnd ? mark.queue->cardTime_ : mark.reachedOnCard);
  return status;
}

Scheduler::Status Scheduler::status(const Mark& mark) {
  if (!isUsable()) return Status::Refused;
  const Lock lock(mutex_);
  return observe(mark);
}

Scheduler::Status Scheduler::wait(const Mark& mark) {
  if (hasStoppedWaiting) return status(mark);
  if (!isUsable() || !mayWait()) return Status::Refused;
  std::optional<SignalMask> signals;
  Lock lock(mutex_);
  while (statusOf(mark) == Status::Pending) {
    if (wantsThread(*mark.queue)) {
      join(*mark.queue, lock, signals);
      continue;
    }
    const std::uint64_t seen = progress_.epoch();
    recruit();
    lock.unlock();
    progress_.wait(seen);
    lock.lock();
  }
  recruit();
  return observe(mark);
}

void Scheduler::recover(Queue& queue) {
  const Lock lock(mutex_);
  if (!queue.failedAt_) return;
  // They are behind another queue's mark, and stay skipped.
  for (Queue::Entry& entry : queue.entries_) entry.work = nullptr;
  queue.failedAt_.reset();
}

bool Scheduler::waitForAll() {
  if (isLost_ || hasStoppedWaiting) return true;
  if (!mayWait()) return false;
  Lock lock(mutex_);
  const std::vector<Mark> marks = ends();
  const Frontier all = allIssued();
  lock.unlock();
  for (const Mark& mark : marks) wait(mark);
  learnOnHost(all);
  return true;
}

std::function<bool()> Scheduler::watchAll() {
  const Lock lock(mutex_);
  return [this, marks = ends()] {
    const Lock lock(mutex_);
    return isLost_ || std::ranges::count(marks, Status::Pending, statusOf) == 0;
  };
}

void Scheduler::push(const std::shared_ptr<Queue>& queue, Queue::Entry entry) {
  entry.submittedOnCard = cardTimeOnHost_;
  queue->entries_.push_back(std::move(entry));
  if (queue->self_) return;
  queue->self_ = queue;
  busy_.push_back(*queue);
  ++busyCount_;
  advance(*queue);
  recruit();
}

// Takes a queue that is in no line as far as it goes without a thread, and those that await it.
void Scheduler::advance(Queue& queue) {
  Line moving;
  settle(queue, moving);
  while (!moving.empty()) {
    Queue& next = moving.front();
    moving.pop_front();
    settle(next, moving);
  }
}

void Scheduler::settle(Queue& queue, Line& moving) {
  for (; !queue.entries_.empty(); queue.entries_.pop_front(), ++queue.completed_) {
    Queue::Entry& entry = queue.entries_.front();
    queue.cardTime_ = std::max(queue.cardTime_, entry.submittedOnCard);
    if (entry.work && !queue.failedAt_) return lineFor(*entry.work).push_back(queue);
    if (const Mark* mark = entry.awaited.get()) {
      const Status awaited = statusOf(*mark);
      if (awaited == Status::Pending) {
        Queue& other = *mark->queue;
        return other.entries_[mark->position - other.completed_ - 1].waiters.push_back(queue);
      }
      if (awaited == Status::Failed && !queue.failedAt_) queue.failedAt_ = queue.completed_;
      queue.cardTime_ = std::max(queue.cardTime_, mark->reachedOnCard);
    }
    if (entry.placed) {
      entry.placed->reachedAt = Event::Clock::now();
      entry.placed->reachedOnCard = queue.cardTime_;
    }
    moving.splice(moving.end(), entry.waiters);
  }
  busy_.erase(busy_.iterator_to(queue));
  --busyCount_;
  const std::shared_ptr<Queue> last = std::move(queue.self_);
}

bool Scheduler::wantsThread(const Queue& queue) const {
  if (queue.entries_.empty() || queue.isFullyTaken_) return false;
  const Work* work = queue.entries_.front().work.get();
  if (work == nullptr || queue.participants_ >= std::min(work->width(), workers_.size()))
    return false;
  return work->isHostFunction() ? hostFunctions_ < workers_.size() : !idle_.empty();
}

// Work that has not started goes first, so that no queue starves.
Queue* Scheduler::nextToJoin() {
  for (Line* line : {&forHost_, &forWorker_}) {
    if (!line->empty() && wantsThread(line->front())) return &line->front();
  }
  const auto found =
      std::ranges::find_if(running_, [&](const Queue& queue) { return wantsThread(queue); });
  return found == running_.end() ? nullptr : &*found;
}

// Brings in one more thread if there is a use for it. That thread then does the same.
void Scheduler::recruit() {
  while (Queue* queue = nextToJoin()) {
    if (threadsWaiting_ != 0) return workAvailable_.notifyOne();
    // These may never come free before the queue has run.
    const std::size_t held = threadsGivingWay_ + hostFunctions_;
    if (threads_ >= workers_.size() + held || startThread()) return;
    if (threads_ > held || queue->participants_ != 0) return;
    emitOutOfMemory("a thread to run a queue");
    Line& line = lineFor(*queue->entries_.front().work);
    line.erase(line.iterator_to(*queue));
    queue->failedAt_ = queue->completed_;
    advance(*queue);
    progress_.notifyAll();
  }
}

bool Scheduler::startThread() {
  // The new thread inherits it.
  const SignalMask signals(SIG_BLOCK, hostSignals());
  try {
    std::thread([this] { serve(); }).detach();
  } catch (const std::exception&) {
    return false;
  }
  ++threads_;
  ++threadsWaiting_;
  return true;
}

void Scheduler::join(Queue& queue, Lock& lock, std::optional<SignalMask>& signals) {
  Work& work = *queue.entries_.front().work;
  const ReportScope reports(work.reports);
  // A host function takes no worker, because it may wait for a kernel and cannot give way.
  Worker* worker = work.isHostFunction() ? nullptr : idle_.back();
  worker != nullptr ? idle_.pop_back() : void(++hostFunctions_);
  if (queue.participants_++ == 0)
    running_.splice(running_.end(), lineFor(work), Line::s_iterator_to(queue));
  recruit();

  lock.unlock();
  if (!signals) signals.emplace(SIG_UNBLOCK, setOf(crashSignals));
  {
    const DefaultFloatMode floatMode;
    const DeviceMemoryAccess access;
    if (worker == nullptr) allowDeviceMemory(false);
    isWorking = true;
    work.participate(worker);
    isWorking = false;
  }
  if (isSanitizing && worker != nullptr) worker->forgetShared();
  lock.lock();

  worker != nullptr ? release(*worker) : void(--hostFunctions_);
  queue.isFullyTaken_ = --queue.participants_ != 0;
  if (queue.isFullyTaken_) return;
  running_.erase(running_.iterator_to(queue));
  if (!work.finish()) queue.failedAt_ = queue.completed_;
  queue.cardTime_ += work.cardTime();
  queue.entries_.front().work = nullptr;
  noteActivity(Activity::Progress);
  advance(queue);
  progress_.notifyAll();
}

void Scheduler::release(Worker& worker) {
  if (worker.ticketsServed == worker.ticketsTaken) return idle_.push_back(&worker);
  ++worker.ticketsServed;
  handedBack_.notify_all();
}

// A fiber cannot change thread, so the thread sleeps and another one takes its worker. It must get
// the same worker back, because its cores count in that worker's part of the profile.
bool Scheduler::giveWay(Worker& worker) {
  Lock lock(mutex_);
  const bool startsOther = !forWorker_.empty() && idle_.empty() && threadsGivingWay_ < maxGivingWay;
  if (!startsOther && worker.lenders == 0) return false;
  ++threadsGivingWay_;
  ++worker.lenders;
  startsOther ? idle_.push_back(&worker) : release(worker);
  recruit();

  lock.unlock();
  std::this_thread::sleep_for(Worker::turn);
  lock.lock();

  if (std::erase(idle_, &worker) == 0) {
    const std::uint64_t ticket = ++worker.ticketsTaken;
    handedBack_.wait(lock, [&] { return worker.ticketsServed >= ticket; });
  }
  --worker.lenders;
  --threadsGivingWay_;
  return true;
}

void Scheduler::serve() {
  std::optional<SignalMask> signals;
  Lock lock(mutex_);
  --threadsWaiting_;
  while (true) {
    if (Queue* queue = nextToJoin()) {
      join(*queue, lock, signals);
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
