// Which work of the queues and the host is certain to be over when other work starts.
//
// All host threads count as one, because their own synchronisation cannot be seen.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

namespace bangcc {

// Set once a kernel built with -fsanitize=bang is loaded. Until then no order is kept.
inline std::atomic<bool> isSanitizing = false;

// A launch, or a copy that the host asks for. Serial numbers count all of them as they are issued.
struct Position {
  std::uint32_t queue = 0;  // 0 for what the host does itself
  std::uint32_t serial = 0;

  auto operator<=>(const Position&) const = default;
};

// What is known to be over. It lists the exceptions, which stay few however many queues there were.
class Horizon {
 public:
  bool covers(Position position) const { return position.serial < limitOf(position.queue); }
  bool coversAllIssuedBy(const Horizon& earlier) const;

  void learn(const Horizon& other);
  void learnAllOf(std::uint32_t queue);
  void learnAll() { open_.clear(); }
  // Only the host's does this. What the host does itself is over at once.
  Position issue(std::uint32_t queue);

 private:
  struct Open {
    std::uint32_t queue;
    std::uint32_t first;
    std::uint32_t last;
  };

  std::uint32_t limitOf(std::uint32_t queue) const;

  std::uint32_t next_ = 1;
  std::vector<Open> open_;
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
