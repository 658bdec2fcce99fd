// How long exit waits for the queues.
#pragma once

#include <atomic>
#include <cstdint>

namespace bangcc {

// Call before queueing work.
void finishWorkAtExit();

// What the kernels have done lately. It is kept only while exit waits.
enum Activity : std::uint8_t { Progress = 1, Polling = 2 };
inline std::atomic<bool> isExitWaiting = false;
inline std::atomic<unsigned> recentActivity = 0;

inline void noteActivity(Activity activity) {
  if (isExitWaiting.load(std::memory_order_relaxed)) recentActivity |= activity;
}

}  // namespace bangcc
