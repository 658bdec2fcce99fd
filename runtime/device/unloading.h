#pragma once

#include <atomic>

namespace bangcc {

// The scheduler sets this once there can be queued work.
inline std::atomic<void (*)()> pendingWorkFinisher = nullptr;

// Counts up whenever an address of a library may come to mean something else.
inline std::atomic<std::uint64_t> unloads = 0;

// Kernels must not run on while their library's code and variables go away.
inline void prepareToUnload() {
  if (const auto finish = pendingWorkFinisher.load()) finish();
  ++unloads;
}

}  // namespace bangcc
