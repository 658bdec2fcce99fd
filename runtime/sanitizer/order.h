// Which work of the queues and the host is certain to be over when other work starts.
//
// All host threads count as one, because their own synchronisation cannot be seen.
#pragma once

#include <atomic>
#include <cstdint>

#include "sanitizer/queue_clock.h"

namespace bangcc {

// Set once a kernel built with -fsanitize=bang is loaded. Until then no order is kept.
inline std::atomic<bool> isSanitizing = false;

// A launch, or a copy that the host asks for. Serial numbers count all of them as they are issued.
struct Position {
  std::uint32_t queue = 0;  // 0 for what the host does itself
  std::uint32_t serial = 0;

  auto operator<=>(const Position&) const = default;
};

// What is known to be over.
class Horizon {
 public:
  bool covers(Position position) const {
    const auto [queue, serial] = position;
    if (serial < floor_) return true;
    return queue == 0 ? serial < next_
                      : serial <= ofQueues_.of(queue) || serial <= ofHost_.of(queue);
  }

  void learn(const Horizon& other);
  // That piece of work, and all before it in its queue.
  void learnUpTo(Position position) { ofQueues_.raise(position.queue, position.serial); }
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
struct Order {
  Position position;
  Horizon horizon;
};

// Its owner keeps threads apart.
class QueueOrder {
 public:
  Order issue();
  void waitFor(const Horizon& other) { end_.learn(other); }
  // What is over once the queue's work so far is.
  const Horizon& end() const { return end_; }

 private:
  std::uint32_t id_ = 0;
  Horizon end_;
};

Order issueOnHost();
// What is over once all work so far is.
Horizon allIssued();
void learnOnHost(const Horizon& horizon);

}  // namespace bangcc
