// Mutexes that fork takes, so that the child finds them free and their data whole.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include <boost/core/noncopyable.hpp>
#include "bangcc/site.h"
#include "support/thread_sanitizer.h"

namespace bangcc {

// What fork sees of such a mutex. It must be part of an immortal.
class TakenByFork : boost::noncopyable {
 public:
  virtual void take() = 0;
  virtual bool tryToTake() = 0;
  virtual void release() = 0;
  virtual void renewInChild() = 0;

 protected:
  TakenByFork() = default;
  ~TakenByFork() = default;
};

// Fork takes it too. It is held while an immortal is made.
BANGCC_API std::recursive_mutex& creationMutex();
BANGCC_API void addToFork(TakenByFork& mutex);

template <class Mutex = std::mutex>
class ForkSafe final : public Mutex, TakenByFork {
 public:
  // The function lets the child drop what is only the parent's. It must take no lock.
  explicit ForkSafe(std::function<void()> inChild = [] {}) : inChild_(std::move(inChild)) {
    addToFork(*this);
  }

 private:
  void take() override { this->lock(); }
  bool tryToTake() override { return this->try_lock(); }
  void release() override { this->unlock(); }
  // Unlocking is not enough for a mutex that records its owner or its waiters.
  void renewInChild() override {
    if (__tsan_release != nullptr) this->unlock();  // TSan keeps its own record
    std::construct_at<Mutex>(this);
    inChild_();
  }

  std::function<void()> inChild_;
};

}  // namespace bangcc
