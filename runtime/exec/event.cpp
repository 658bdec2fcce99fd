#include "exec/event.h"

#include <hwy/cache_control.h>

#include <thread>

namespace bangcc {
namespace {

constexpr auto spinTime = std::chrono::microseconds(60);
constexpr int pausesPerYield = 16;

// On a busy machine a yield gives a whole time slice to another program, whereas a sleeper is woken
// at once. So after hearing news this late, nobody spins for a while.
constexpr auto late = std::chrono::microseconds(500);
constexpr auto restTime = std::chrono::milliseconds(100);
std::atomic<Event::Clock::time_point> restsUntil;

}  // namespace

bool Event::spin(std::uint64_t seen) {
  const Clock::time_point start = Clock::now();
  if (start < restsUntil.load(std::memory_order_relaxed)) return epoch() != seen;
  if (spinners_.fetch_add(1) < maxSpinners_) {
    for (int round = 1; epoch() == seen; ++round) {
      hwy::Pause();
      if (round % pausesPerYield != 0) continue;
      // The thread that we wait for may want this processor.
      std::this_thread::yield();
      const Clock::time_point now = Clock::now();
      if (epoch() != seen && now > lastNews_.load(std::memory_order_relaxed) + late)
        restsUntil.store(now + restTime, std::memory_order_relaxed);
      if (now > start + spinTime) break;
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

void Event::announce() {
  lastNews_.store(Clock::now(), std::memory_order_relaxed);
  ++epoch_;
}

void Event::notifyAll() {
  announce();
  if (sleepers_ == 0) return;
  const std::lock_guard lock(mutex_);
  wake_.notify_all();
}

void Event::notifyOne() {
  announce();
  if (spinners_ != 0 || sleepers_ == 0) return;
  const std::lock_guard lock(mutex_);
  wake_.notify_one();
}

}  // namespace bangcc
