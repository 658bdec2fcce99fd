#pragma once

namespace bangcc {

// The process's one T. It is never destroyed: workers, and the user's own destructors, use the
// runtime while the process exits.
template <class T>
T& immortal() {
  static T* const instance = new T;
  return *instance;
}

}  // namespace bangcc
