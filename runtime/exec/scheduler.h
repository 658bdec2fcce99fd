#pragma once

#include <atomic>
#include <boost/intrusive/list.hpp>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "exec/event.h"
#include "exec/signal_mask.h"
#include "exec/worker.h"
#include "support/fork_safe.h"

namespace bangcc {

class Queue;

// A point in a queue: everything submitted before it.
struct Mark {
  std::shared_ptr<Queue> queue;
  std::uint64_t position = 0;
  Event::Clock::time_point reachedAt{};  // for a placed mark, once reached
  Frontier frontier = {};
  CardTime reachedOnCard{};
};

// A queue with entries is among the busy ones, and in the line for what its first entry needs. The
// lists are intrusive, so that moving on takes neither a search nor memory.
using BusyHook = boost::intrusive::list_base_hook<boost::intrusive::tag<struct BusyTag>>;
using LineHook = boost::intrusive::list_base_hook<boost::intrusive::tag<struct LineTag>>;
template <class Hook>
using QueueList = boost::intrusive::list<Queue, boost::intrusive::base_hook<Hook>>;

// Work that runs in order. After a failure, the rest is skipped.
class Queue : public BusyHook, public LineHook {
 public:
  Attachments attachments;

 private:
  friend class Scheduler;

  // Exactly one of the first three is set.
  struct Entry {
    std::unique_ptr<Work> work = nullptr;
    std::shared_ptr<Mark> placed = nullptr;
    std::shared_ptr<const Mark> awaited = nullptr;
    QueueList<LineHook> waiters = {};  // those that await its end
    CardTime submittedOnCard{};
  };

  std::deque<Entry> entries_;
  std::shared_ptr<Queue> self_;  // while it is busy
  QueueOrder order_;
  std::uint64_t completed_ = 0;
  std::optional<std::uint64_t> failedAt_;
  CardTime cardTime_{};  // when a card would be done with the entries that are over
  // Of the first entry.
  std::size_t participants_ = 0;
  bool isFullyTaken_ = false;
};

// Runs the queues on a pool of threads. A thread that waits for a queue runs its work too, taking
// a pool thread's turn, so no more than BANGCC_THREADS do device work at once.
class Scheduler {
 public:
  // Refused comes with a report: the caller is itself queued work, or fork has lost the queues.
  enum class Status : std::uint8_t { Done, Pending, Failed, Refused };

  Scheduler();

  // These return false if they refuse.
  bool submit(const std::shared_ptr<Queue>& queue, std::unique_ptr<Work> work);
  bool submit(const std::shared_ptr<Queue>& queue, std::function<void(const Submission&)> action);
  bool submitHostFunction(const std::shared_ptr<Queue>& queue, std::function<void()> function);
  // Later work in the queue waits for the mark.
  bool holdUntil(const std::shared_ptr<Queue>& queue, std::shared_ptr<const Mark> mark);
  // Null if it refuses.
  std::shared_ptr<const Mark> place(const std::shared_ptr<Queue>& queue);

  Mark end(const std::shared_ptr<Queue>& queue);
  Status status(const Mark& mark);
  Status wait(const Mark& mark);
  // Ends a failure, for the work that comes after.
  void recover(Queue& queue);
  // Waits for what every queue holds now. False if it refuses. Work that can never end is not
  // waited for: the parent's after fork, or what exit has given up on.
  bool waitForAll();
  // A test of whether what every queue holds now is over. The host learns nothing by it.
  std::function<bool()> watchAll();

  // For a kernel that may be waiting for another queue: lets that have the worker for a while.
  // False if nobody wants it.
  bool giveWay(Worker& worker);

  // For exit, which may come from a signal handler, and so can take no lock.
  std::size_t busyQueues() const { return isLost_ ? 0 : busyCount_.load(); }
  static bool isInWork();
  // The calling thread waits for nothing from now on.
  static void stopWaiting();

 private:
  using Lock = std::unique_lock<std::mutex>;
  using Line = QueueList<LineHook>;

  static Mark endOf(const std::shared_ptr<Queue>& queue);
  static Status statusOf(const Mark& mark);
  Status observe(const Mark& mark);
  std::vector<Mark> ends();
  bool isUsable() const;
  void push(const std::shared_ptr<Queue>& queue, Queue::Entry entry);
  void advance(Queue& queue);
  void settle(Queue& queue, Line& moving);
  Line& lineFor(const Work& work) { return work.isHostFunction() ? forHost_ : forWorker_; }
  bool wantsThread(const Queue& queue) const;
  Queue* nextToJoin();
  void recruit();
  bool startThread();
  void join(Queue& queue, Lock& lock, std::optional<SignalMask>& signals);
  void release(Worker& worker);
  [[noreturn]] void serve();
  void restartInChild();

  ForkSafe<> mutex_{[this] { restartInChild(); }};
  QueueList<BusyHook> busy_;
  Line forWorker_;
  Line forHost_;
  Line running_;
  std::atomic<std::size_t> busyCount_ = 0;
  std::deque<Worker> workers_;
  std::vector<Worker*> idle_;
  std::size_t threads_ = 0;
  std::size_t threadsWaiting_ = 0;
  std::size_t threadsGivingWay_ = 0;
  std::size_t hostFunctions_ = 0;  // that are running
  bool isLost_ = false;
  CardTime cardTimeOnHost_{};  // the latest that the host has waited for
  Event workAvailable_{1};
  Event progress_{1};
  std::condition_variable handedBack_;
};

}  // namespace bangcc
