#include "scheduler/event.h"

#include <hwy/cache_control.h>

#include <thread>

namespace bangcc {
namespace {

constexpr auto spinTime = std::chrono::microseconds(60);
constexpr int pausesPerYield = 16;

}  // namespace

bool Event::spin(std::uint64_t seen) {
  if (spinners_.fetch_add(1) < mostSpinners_) {
    const Clock::time_point end = Clock::now() + spinTime;
    for (int round = 1; epoch() == seen; ++round) {
      hwy::Pause();
      if (round % pausesPerYield != 0) continue;
      if (Clock::now() > end) break;
      // The thread that we wait for may want this processor.
      std::this_thread::yield();
    }
  }
  --spinners_;
  return epoch() != seen;
}

void Event::wait(std::uint64_t seen, std::optional<Clock::time_point> deadline) {
  if (spin(seen)) return;
  std::unique_lock lock(mutex_);
  const auto hasNews = [&] { return epoch() != seen; };
  ++sleepers_;
  if (deadline) {
    wake_.wait_until(lock, *deadline, hasNews);
  } else {
    wake_.wait(lock, hasNews);
  }
  --sleepers_;
}

void Event::notifyAll() {
  ++epoch_;
  if (sleepers_ == 0) return;
  const std::lock_guard lock(mutex_);
  wake_.notify_all();
}

void Event::notifyOne() {
  ++epoch_;
  if (spinners_ != 0 || sleepers_ == 0) return;
  const std::lock_guard lock(mutex_);
  wake_.notify_one();
}

}  // namespace bangcc
