#include "sanitizer/order.h"

#include <algorithm>
#include <mutex>

#include "device/immortal.h"
#include "sanitizer/flags.h"

namespace bangcc {
namespace {

struct Host {
  std::mutex mutex;
  Horizon horizon;
  Horizon checkpoint;
  std::uint32_t queues = 0;
};

}  // namespace

std::uint32_t Horizon::limitOf(std::uint32_t queue) const {
  const auto open = std::ranges::find(open_, queue, &Open::queue);
  return open == open_.end() ? next_ : open->first;
}

bool Horizon::coversAllIssuedBy(const Horizon& earlier) const {
  return std::ranges::all_of(open_, [&](const Open& each) { return each.first >= earlier.next_; });
}

void Horizon::learn(const Horizon& other) {
  // The later of the two has every queue that can still be open.
  const bool isLater = next_ >= other.next_;
  std::vector<Open> open = isLater ? open_ : other.open_;
  for (Open& each : open) each.first = std::max(limitOf(each.queue), other.limitOf(each.queue));
  std::erase_if(open, [](const Open& each) { return each.first > each.last; });
  open_ = std::move(open);
  next_ = std::max(next_, other.next_);
}

void Horizon::learnAllOf(std::uint32_t queue) {
  std::erase_if(open_, [&](const Open& each) { return each.queue == queue; });
}

Position Horizon::issue(std::uint32_t queue) {
  if (const auto open = std::ranges::find(open_, queue, &Open::queue); open != open_.end()) {
    open->last = next_;
  } else if (queue != 0) {
    open_.push_back({queue, next_, next_});
  }
  return {queue, next_++};
}

Order QueueOrder::issue() {
  if (!isSanitizing) return {};
  auto& host = immortal<Host>();
  const std::lock_guard lock(host.mutex);
  if (id_ == 0) id_ = ++host.queues;
  const Position position = host.horizon.issue(id_);
  end_.learn(host.horizon);
  end_.learnAllOf(id_);
  return {position, end_};
}

Order issueOnHost() {
  if (!isSanitizing) return {};
  auto& host = immortal<Host>();
  const std::lock_guard lock(host.mutex);
  const Position position = host.horizon.issue(0);
  return {position, host.horizon};
}

Horizon allIssued() {
  Horizon all = issueOnHost().horizon;
  all.learnAll();
  return all;
}

void learnOnHost(const Horizon& horizon) {
  if (!isSanitizing) return;
  auto& host = immortal<Host>();
  const std::lock_guard lock(host.mutex);
  host.horizon.learn(horizon);
  if (!host.horizon.coversAllIssuedBy(host.checkpoint)) return;
  // All work that is not over was issued after the checkpoint, and knows what that covers.
  immortal<Flags>().forget(host.checkpoint);
  host.checkpoint = host.horizon;
}

}  // namespace bangcc
