#include "sanitizer/order.h"

#include <algorithm>
#include <map>

#include "device/immortal.h"
#include "sanitizer/flags.h"

namespace bangcc {

// What the host has issued, and has seen to be over.
class HostOrder {
 public:
  // Queue 0 is the host itself, whose work is over at once.
  Order issue(std::uint32_t queue) {
    const std::lock_guard lock(mutex_);
    if (queue != 0) sinceCheckpoint_[queue] = horizon_.next_;
    const Position position = {queue, horizon_.next_++};
    ++horizon_.version_;
    return {position, horizon_};
  }
  std::uint32_t newQueue() { return ++queues_; }

  void learn(const Horizon& other) {
    const std::lock_guard lock(mutex_);
    horizon_.floor_ = std::max(horizon_.floor_, other.floor_);
    horizon_.ofHost_.merge(other.ofQueues_);
    ++horizon_.version_;
    while (coversCheckpoint()) {
      // All work that is not over was issued after the checkpoint, and knows what that covers.
      immortal<Flags>().forget(checkpoint_);
      horizon_.floor_ = std::max(horizon_.floor_, checkpoint_.next_);
      if (sinceCheckpoint_.empty()) horizon_.ofHost_ = {};
      checkpoint_ = horizon_;
      if (sinceCheckpoint_.empty()) return;
      std::swap(untilCheckpoint_, sinceCheckpoint_);
    }
  }

 private:
  using LastSerials = std::map<std::uint32_t, std::uint32_t>;  // by queue

  bool coversCheckpoint() {
    untilCheckpoint_.erase(untilCheckpoint_.begin(),
                           std::ranges::find_if_not(untilCheckpoint_, [&](const auto& last) {
                             return horizon_.covers({last.first, last.second});
                           }));
    return untilCheckpoint_.empty();
  }

  ForkSafe<> mutex_;
  Horizon horizon_;
  Horizon checkpoint_;
  LastSerials untilCheckpoint_;
  LastSerials sinceCheckpoint_;
  std::atomic<std::uint32_t> queues_ = 0;
};

void Horizon::learn(const Horizon& other) {
  floor_ = std::max(floor_, other.floor_);
  ofQueues_.merge(other.ofQueues_);
  if (other.version_ <= version_) return;
  version_ = other.version_;
  next_ = other.next_;
  ofHost_ = other.ofHost_;
}

Order QueueOrder::issue() {
  if (!isSanitizing) return {};
  auto& host = immortal<HostOrder>();
  if (id_ == 0) id_ = host.newQueue();
  const Order issued = host.issue(id_);
  end_.learn(issued.horizon);
  end_.learnUpTo(issued.position);
  return {issued.position, end_};
}

Order issueOnHost() { return isSanitizing ? immortal<HostOrder>().issue(0) : Order{}; }

Horizon allIssued() {
  Horizon all = issueOnHost().horizon;
  all.learnAll();
  return all;
}

void learnOnHost(const Horizon& horizon) {
  if (isSanitizing) immortal<HostOrder>().learn(horizon);
}

}  // namespace bangcc
