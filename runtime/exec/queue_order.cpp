#include "exec/queue_order.h"

#include <algorithm>
#include <map>

#include "support/immortal.h"
#include "support/process_state.h"

namespace bangcc {

// What the host has issued, and has seen to be over.
class HostOrder {
 public:
  // Queue 0 is the host itself, whose work is over at once.
  Submission issue(std::uint32_t queue) {
    const std::lock_guard lock(mutex_);
    if (queue != 0) sinceCheckpoint_[queue] = frontier_.next_;
    const QueuePosition position = {queue, frontier_.next_++};
    ++frontier_.version_;
    return {position, frontier_};
  }
  std::uint32_t newQueue() { return ++queues_; }
  Frontier retired() {
    const std::lock_guard lock(mutex_);
    return retired_;
  }

  void learn(const Frontier& other) {
    const std::lock_guard lock(mutex_);
    frontier_.floor_ = std::max(frontier_.floor_, other.floor_);
    frontier_.ofHost_.merge(other.ofQueues_);
    ++frontier_.version_;
    while (coversCheckpoint()) {
      // All work that is not over was issued after the checkpoint, and knows what that covers.
      retired_ = checkpoint_;
      frontier_.floor_ = std::max(frontier_.floor_, checkpoint_.next_);
      if (sinceCheckpoint_.empty()) frontier_.ofHost_ = {};
      checkpoint_ = frontier_;
      if (sinceCheckpoint_.empty()) return;
      std::swap(untilCheckpoint_, sinceCheckpoint_);
    }
  }

 private:
  using LastSerials = std::map<std::uint32_t, std::uint32_t>;  // by queue

  bool coversCheckpoint() {
    untilCheckpoint_.erase(untilCheckpoint_.begin(),
                           std::ranges::find_if_not(untilCheckpoint_, [&](const auto& last) {
      return frontier_.covers({last.first, last.second});
    }));
    return untilCheckpoint_.empty();
  }

  ForkSafe<> mutex_;
  Frontier frontier_;
  Frontier checkpoint_;
  Frontier retired_;
  LastSerials untilCheckpoint_;
  LastSerials sinceCheckpoint_;
  std::atomic<std::uint32_t> queues_ = 0;
};

void Frontier::learn(const Frontier& other) {
  floor_ = std::max(floor_, other.floor_);
  ofQueues_.merge(other.ofQueues_);
  if (other.version_ <= version_) return;
  version_ = other.version_;
  next_ = other.next_;
  ofHost_ = other.ofHost_;
}

Submission QueueOrder::issue() {
  if (!isSanitizing) return {};
  auto& host = immortal<HostOrder>();
  if (id_ == 0) id_ = host.newQueue();
  const Submission issued = host.issue(id_);
  end_.learn(issued.frontier);
  end_.learnUpTo(issued.position);
  return {issued.position, end_};
}

Submission issueOnHost() { return isSanitizing ? immortal<HostOrder>().issue(0) : Submission{}; }

Frontier allIssued() {
  Frontier all = issueOnHost().frontier;
  all.learnAll();
  return all;
}

Frontier retiredWork() { return immortal<HostOrder>().retired(); }

void learnOnHost(const Frontier& frontier) {
  if (isSanitizing) immortal<HostOrder>().learn(frontier);
}

}  // namespace bangcc
