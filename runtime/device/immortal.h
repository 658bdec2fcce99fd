#pragma once

#include "device/thread_sanitizer.h"

namespace bangcc {

// The process's one T. It is never destroyed: workers, and the user's own destructors, use the
// runtime while the process exits.
template <class T>
T& immortal() {
  static T* const instance = [] {
    T* made = new T;
    announceRelease(made);
    return made;
  }();
  announceAcquire(instance);
  return *instance;
}

}  // namespace bangcc
