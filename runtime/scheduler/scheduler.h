#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "scheduler/event.h"
#include "scheduler/worker.h"

namespace bangcc {

class Queue;

// A point in a queue: everything submitted before it.
struct Mark {
  std::shared_ptr<Queue> queue;
  std::uint64_t position = 0;
  Event::Clock::time_point reachedAt{};  // for a placed mark, once reached
  Horizon horizon = {};
};

// Work that runs in order. After a failure, the rest is skipped.
class Queue {
  friend class Scheduler;

  // Exactly one member is set.
  struct Entry {
    std::unique_ptr<Work> work = nullptr;
    std::shared_ptr<Mark> placed = nullptr;
    std::shared_ptr<const Mark> awaited = nullptr;
  };

  std::deque<Entry> entries_;
  QueueOrder order_;
  std::uint64_t completed_ = 0;
  std::optional<std::uint64_t> failedAt_;
  // Of the first entry.
  std::size_t participants_ = 0;
  bool isFullyTaken_ = false;
};

// Runs the queues on a pool of threads. A thread that waits for a queue runs its work too, taking
// a pool thread's turn, so no more than BANGCC_THREADS work at once.
class Scheduler {
 public:
  enum class Status : std::uint8_t { Done, Pending, Failed };

  Scheduler();

  void submit(const std::shared_ptr<Queue>& queue, std::unique_ptr<Work> work);
  void submit(const std::shared_ptr<Queue>& queue, std::function<void(const Order&)> action);
  std::shared_ptr<const Mark> place(const std::shared_ptr<Queue>& queue);
  // Later work in the queue waits for the mark.
  void holdUntil(const std::shared_ptr<Queue>& queue, std::shared_ptr<const Mark> mark);

  Mark end(const std::shared_ptr<Queue>& queue);
  Status status(const Mark& mark);
  Status wait(const Mark& mark);
  // Waits for what every queue holds now.
  void waitForAll();

 private:
  using Lock = std::unique_lock<std::mutex>;

  static Mark endOf(const std::shared_ptr<Queue>& queue);
  static Status statusOf(const Mark& mark);
  static Status observe(const Mark& mark);
  void push(const std::shared_ptr<Queue>& queue, Queue::Entry entry);
  void advance();
  bool wantsWorker(const Queue& queue) const;
  void recruit();
  void join(Queue& queue, Lock& lock);
  [[noreturn]] void serve();

  std::mutex mutex_;
  std::vector<std::shared_ptr<Queue>> busy_;
  std::vector<std::unique_ptr<Worker>> idle_;
  std::size_t threads_ = 0;
  std::size_t threadsWaiting_ = 0;
  Event workAvailable_{1};
  Event progress_{1};
};

}  // namespace bangcc
