// Which work of the queues and the host is certain to be over when other work starts.
//
// All host threads count as one, because their own synchronisation cannot be seen.
#pragma once

#include <cstdint>

#include "exec/queue_clock.h"

namespace bangcc {

// A launch, or a copy that the host asks for. Serial numbers count all of them as they are issued.
struct QueuePosition {
  std::uint32_t queue = 0;  // 0 for what the host does itself
  std::uint32_t serial = 0;

  auto operator<=>(const QueuePosition&) const = default;
};

// The completed frontier: what is known to be over.
class Frontier {
 public:
  bool covers(QueuePosition position) const {
    const auto [queue, serial] = position;
    if (serial < floor_) return true;
    return queue == 0 ? serial < next_
                      : serial <= ofQueues_.of(queue) || serial <= ofHost_.of(queue);
  }

  void learn(const Frontier& other);
  // That piece of work, and all before it in its queue.
  void learnUpTo(QueuePosition position) { ofQueues_.raise(position.queue, position.serial); }
  void learnAll() { floor_ = next_; }

 private:
  friend class HostOrder;

  std::uint32_t floor_ = 1;  // all work with a lower serial is over
  QueueClock ofQueues_;      // from a queue's own order, and the notifiers that it waits for
  // What the host knew at some time. It forgets nothing, so the later version replaces the earlier.
  std::uint64_t version_ = 0;
  std::uint32_t next_ = 1;
  QueueClock ofHost_;
};

// A piece of work, and what is over before it.
struct Submission {
  QueuePosition position;
  Frontier frontier;
};

// Its owner keeps threads apart.
class QueueOrder {
 public:
  Submission issue();
  void waitFor(const Frontier& other) { end_.learn(other); }
  // What is over once the queue's work so far is.
  const Frontier& end() const { return end_; }

 private:
  std::uint32_t id_ = 0;
  Frontier end_;
};

Submission issueOnHost();
// What is over once all work so far is.
Frontier allIssued();
// What all work that is not over knows to be over, so that nothing will ask about it again.
Frontier retiredWork();
void learnOnHost(const Frontier& frontier);

}  // namespace bangcc
