#pragma once

#include <mutex>
#include <vector>

#include "memory/operand.h"
#include "support/spin_lock.h"

namespace bangcc {

// Keeps apart stores to the same bytes, so that the later one can compare its values with what the
// earlier one has left. Stores to other bytes of the region go on at the same time.
class StoreLock : boost::noncopyable {
 public:
  explicit StoreLock(const Operand& dst)
      : dst_(dst), stores_(dst.region->attachments->get<Stores>()) {
    while (!tryToLock()) std::this_thread::yield();
  }
  ~StoreLock() {
    const std::lock_guard lock(stores_.lock);
    std::erase(stores_.underWay, &dst_);
  }

 private:
  struct Stores {
    SpinLock lock;
    std::vector<const Operand*> underWay;
  };

  bool tryToLock() {
    const std::lock_guard lock(stores_.lock);
    for (const Operand* other : stores_.underWay) {
      if (other->hull().meets(dst_.hull()) && firstShared(*other, dst_)) return false;
    }
    stores_.underWay.push_back(&dst_);
    return true;
  }

  const Operand& dst_;
  Stores& stores_;
};

}  // namespace bangcc
