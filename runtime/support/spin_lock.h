#pragma once

#include <atomic>
#include <thread>

#include "support/thread_sanitizer.h"

namespace bangcc {

// For what is held for less time than a system call takes.
class SpinLock {
 public:
  void lock() {
    constexpr int maxSpins = 1000;
    while (isLocked_.exchange(true, std::memory_order_acquire)) {
      for (int spins = 0; isLocked_.load(std::memory_order_relaxed); ++spins) {
        if (spins > maxSpins) std::this_thread::yield();
      }
    }
    announceAcquire(this);
  }
  void unlock() {
    announceRelease(this);
    isLocked_.store(false, std::memory_order_release);
  }

 private:
  std::atomic<bool> isLocked_ = false;
};

}  // namespace bangcc
