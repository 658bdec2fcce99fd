#pragma once

#include <pthread.h>
#include <array>
#include <boost/core/noncopyable.hpp>
#include <clocale>
#include <cstdio>

namespace bangcc {

// While it lives, this thread prints as the card does: in the C locale.
class KernelStdio : boost::noncopyable {
 public:
  KernelStdio()
      : hostLocale_(uselocale(cLocale())), hostLockDepths_{lockDepth(stdout), lockDepth(stderr)} {}
  ~KernelStdio() { uselocale(hostLocale_); }

  // A kernel that crashes inside printf leaves its stream locked.
  void unlockStreams() const {
    unlockDownTo(stdout, hostLockDepths_[0]);
    unlockDownTo(stderr, hostLockDepths_[1]);
  }

 private:
  // glibc's _IO_lock_t. No function tells how often a thread has locked a stream.
  struct StreamLock {
    int word;
    int count;
    pthread_t owner;
  };

  // Zero unless this thread holds the lock.
  static int lockDepth(const std::FILE* stream) {
    const auto* lock = static_cast<const volatile StreamLock*>(stream->_lock);
    return lock != nullptr && lock->owner == pthread_self() ? lock->count + 1 : 0;
  }

  static void unlockDownTo(std::FILE* stream, int depth) {
    while (lockDepth(stream) > depth) funlockfile(stream);
  }

  static locale_t cLocale() {
    static const locale_t locale = newlocale(LC_ALL_MASK, "C", nullptr);
    return locale;
  }

  locale_t hostLocale_;
  std::array<int, 2> hostLockDepths_;  // of stdout and stderr
};

}  // namespace bangcc
