#pragma once

#include <algorithm>
#include <chrono>
#include <functional>

// In milliseconds. Repeats for the given time, and at least five times.
inline double bestTime(const std::function<void()>& run, int milliseconds = 1000) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point end = Clock::now() + std::chrono::milliseconds(milliseconds);
  std::chrono::duration<double, std::milli> best = std::chrono::hours(1);
  for (int round = 0; round < 5 || Clock::now() < end; ++round) {
    const Clock::time_point start = Clock::now();
    run();
    best = std::min<decltype(best)>(best, Clock::now() - start);
  }
  return best.count();
}
