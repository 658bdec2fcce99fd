// A program built with TSan does not see the atomics of an ordinary libcnrt, so it is told of them.
// The build includes this first in every file.
#pragma once

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
__attribute__((weak, visibility("default"))) void __tsan_release(void*);
__attribute__((weak, visibility("default"))) void __tsan_acquire(void*);
}
// NOLINTEND(readability-identifier-naming)

namespace bangcc {

inline void announceRelease(const void* atomic) {
  if (__tsan_release != nullptr) __tsan_release(const_cast<void*>(atomic));
}
inline void announceAcquire(const void* atomic) {
  if (__tsan_acquire != nullptr) __tsan_acquire(const_cast<void*>(atomic));
}

}  // namespace bangcc

// libstdc++'s hooks, for shared_ptr.
#ifndef _GLIBCXX_SYNCHRONIZATION_HAPPENS_BEFORE
#define _GLIBCXX_SYNCHRONIZATION_HAPPENS_BEFORE(address) ::bangcc::announceRelease(address)
#define _GLIBCXX_SYNCHRONIZATION_HAPPENS_AFTER(address) ::bangcc::announceAcquire(address)
#endif
