#pragma once

#include <atomic>

#include "support/fork_safe.h"
#include "support/thread_sanitizer.h"

namespace bangcc {

// Unlike with a static's own guard, fork cannot come halfway through.
template <class T>
__attribute__((noinline)) T* makeOnce(std::atomic<T*>& instance) {
  const std::lock_guard lock(creationMutex());
  if (instance == nullptr) {
    T* made = new T;
    announceRelease(made);
    instance = made;
  }
  return instance;
}

// The process's one T. It is never destroyed: workers, and the user's own destructors, use the
// runtime while the process exits.
template <class T>
T& immortal() {
  static constinit std::atomic<T*> instance = nullptr;
  T* made = instance.load(std::memory_order_acquire);
  if (made == nullptr) made = makeOnce(instance);
  announceAcquire(made);
  return *made;
}

}  // namespace bangcc
