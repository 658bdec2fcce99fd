#pragma once

#include <atomic>

namespace bangcc {

// The scheduler sets this once there can be queued work.
inline std::atomic<void (*)()> pendingWorkFinisher = nullptr;

// Kernels must not run on while their library's code and variables go away.
inline void prepareToUnload() {
  if (const auto finish = pendingWorkFinisher.load()) finish();
}

}  // namespace bangcc
