#include "support/fork_safe.h"

#include <pthread.h>

#include <algorithm>
#include <vector>

namespace bangcc {
namespace {

std::vector<TakenByFork*>& mutexes() {
  static auto* const all = new std::vector<TakenByFork*>;
  return *all;
}

// Other threads nest these in their own orders, so none is waited for while another is held.
void takeAll() {
  while (true) {
    creationMutex().lock();
    const auto busy = std::ranges::find_if_not(mutexes(), &TakenByFork::tryToTake);
    if (busy == mutexes().end()) return;
    TakenByFork& awaited = **busy;
    std::for_each(mutexes().begin(), busy, std::mem_fn(&TakenByFork::release));
    creationMutex().unlock();
    awaited.take();
    awaited.release();
  }
}

void releaseAll() {
  std::ranges::for_each(mutexes(), &TakenByFork::release);
  creationMutex().unlock();
}

void renewAll() {
  std::construct_at(&creationMutex());
  std::ranges::for_each(mutexes(), &TakenByFork::renewInChild);
}

__attribute__((constructor)) void prepareForFork() {
  pthread_atfork(takeAll, releaseAll, renewAll);
}

}  // namespace

std::recursive_mutex& creationMutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

void addToFork(TakenByFork& mutex) {
  const std::lock_guard lock(creationMutex());
  mutexes().push_back(&mutex);
}

}  // namespace bangcc
