#include "exec/kernel_stdio.h"

#include <pthread.h>

#include <cstdio>

namespace bangcc {
namespace {

// glibc's _IO_lock_t. No function tells how often a thread has locked a stream.
struct StreamLock {
  int word;
  int count;
  pthread_t owner;
};

// Zero unless this thread holds the lock.
int lockDepth(const std::FILE* stream) {
  const auto* lock = static_cast<const volatile StreamLock*>(stream->_lock);
  return lock != nullptr && lock->owner == pthread_self() ? lock->count + 1 : 0;
}

void unlockDownTo(std::FILE* stream, int depth) {
  while (lockDepth(stream) > depth) funlockfile(stream);
}

locale_t cLocale() {
  static const locale_t locale = newlocale(LC_ALL_MASK, "C", nullptr);
  return locale;
}

}  // namespace

KernelStdio::KernelStdio()
    : hostLocale_(uselocale(cLocale())), hostLockDepths_{lockDepth(stdout), lockDepth(stderr)} {}

KernelStdio::~KernelStdio() { uselocale(hostLocale_); }

void KernelStdio::unlockStreams() const {
  unlockDownTo(stdout, hostLockDepths_[0]);
  unlockDownTo(stderr, hostLockDepths_[1]);
}

}  // namespace bangcc
