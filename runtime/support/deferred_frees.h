#pragma once

#include <deque>
#include <functional>

namespace bangcc {

// Frees that wait for queued work. A later one waits for at least the same work as an earlier one.
// Its owner keeps threads apart.
class DeferredFrees {
 public:
  void add(std::function<bool()> isDue, std::function<void()> free) {
    waiting_.emplace_back(std::move(isDue), std::move(free));
  }
  void carryOutDue() {
    for (; !waiting_.empty() && waiting_.front().first(); waiting_.pop_front())
      waiting_.front().second();
  }

 private:
  std::deque<std::pair<std::function<bool()>, std::function<void()>>> waiting_;
};

}  // namespace bangcc
