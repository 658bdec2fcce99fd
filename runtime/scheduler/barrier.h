#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "device/thread_sanitizer.h"

namespace bangcc {

template <class T>
void raiseTo(std::atomic<T>& most, T value) {
  for (T seen = most; seen < value && !most.compare_exchange_weak(seen, value);) {
  }
}

// Counts arrivals. Cores wait by watching the round number.
class alignas(64) Barrier {
 public:
  std::uint32_t round() const { return round_.load(); }

  void arrive(std::size_t expected) {
    announceRelease(this);
    if (arrived_.fetch_add(1) + 1 != expected) return;
    arrived_.store(0, std::memory_order_relaxed);
    ++round_;
  }

  // The latest arrival in the profile's time. A core can be a round ahead of one that has yet to
  // leave.
  std::atomic<std::uint64_t>& lastArrival(std::uint32_t round) { return lastArrivals_[round % 2]; }

 private:
  std::array<std::atomic<std::uint64_t>, 2> lastArrivals_{};
  std::atomic<std::size_t> arrived_ = 0;
  std::atomic<std::uint32_t> round_ = 0;
};

}  // namespace bangcc
