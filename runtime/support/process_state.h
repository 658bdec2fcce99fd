// What the whole process is doing: loading, unloading or exiting.
#pragma once

#include <atomic>

namespace bangcc {

// Set once a sanitized kernel is loaded. Until then no order is kept.
inline std::atomic<bool> isSanitizing = false;
// Until one that was built with -fsanitize=bang is, a race of the host's is only a warning.
inline std::atomic<bool> hostRecovers = true;

// The scheduler sets this once there can be queued work.
inline std::atomic<void (*)()> pendingWorkFinisher = nullptr;

// Counts up whenever an address of a library may come to mean something else.
inline std::atomic<std::uint64_t> unloads = 0;

// Set when a library adds a destructor that calls prepareToUnload.
inline std::atomic<bool> hasNewUnloader = true;

// The process is exiting, and has stopped waiting for its queues.
inline std::atomic<bool> isWorkLeftRunning = false;

// The process is exiting from a signal handler, and the interrupted code may hold any lock.
inline std::atomic<bool> isExitingFromSignal = false;

// Kernels must not run on while their library's code and variables go away. False if all must stay
// as it is until the process is gone.
inline bool prepareToUnload() {
  if (isWorkLeftRunning || isExitingFromSignal) return false;
  if (const auto finish = pendingWorkFinisher.load()) finish();
  ++unloads;
  return true;
}

}  // namespace bangcc
