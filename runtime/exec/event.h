#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>

namespace bangcc {

// Lets threads wait for news. Read the epoch, test the condition, then wait with that epoch.
// A waiter spins briefly first, because waking a sleeper takes longer than a small kernel.
class Event {
 public:
  using Clock = std::chrono::steady_clock;

  // At most this many waiters spin at once.
  explicit Event(unsigned spinners) : maxSpinners_(spinners) {}

  std::uint64_t epoch() const { return epoch_.load(); }
  void wait(std::uint64_t seen, std::optional<Clock::time_point> deadline = std::nullopt);
  void notifyAll();
  // Reaches a spinner if there is one, and otherwise one sleeper.
  void notifyOne();

 private:
  bool spin(std::uint64_t seen);
  void announce();

  const unsigned maxSpinners_;
  std::atomic<std::uint64_t> epoch_ = 0;
  std::atomic<Clock::time_point> lastNews_;
  std::atomic<unsigned> spinners_ = 0;
  std::atomic<unsigned> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable wake_;
};

}  // namespace bangcc
