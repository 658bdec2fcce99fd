#pragma once

#include <thread>
#include <vector>

#include "memory/operand.h"
#include "support/spin_lock.h"

namespace bangcc {

// The bytes of shared memory that a core may store to before the shadow records it. Another core's
// store there must wait, or one of the two values would be gone before they are compared.
class Lease : boost::noncopyable {
 public:
  explicit Lease(const Operand& bytes)
      : attachments_(bytes.region->attachments), all_(attachments_->get<All>()), bytes_(bytes) {}
  ~Lease() {
    const std::lock_guard lock(all_.lock);
    all_.count -= std::erase(all_.leases, this);
  }

  // False if another has some of the bytes.
  bool take() {
    const std::lock_guard lock(all_.lock);
    if (all_.has(bytes_)) return false;
    all_.leases.push_back(this);
    ++all_.count;
    return true;
  }

  // Call it once the shadow has the store, so that no new lease can cover it.
  static void waitFor(const Operand& bytes) {
    All& all = bytes.region->attachments->get<All>();
    for (; all.count != 0; std::this_thread::yield()) {
      const std::lock_guard lock(all.lock);
      if (!all.has(bytes)) return;
    }
  }

 private:
  struct All {
    bool has(const Operand& bytes) const {
      return std::ranges::any_of(leases, [&](const Lease* lease) {
        return lease->bytes_.hull().meets(bytes.hull()) && firstShared(lease->bytes_, bytes);
      });
    }

    SpinLock lock;
    std::atomic<std::size_t> count = 0;
    std::vector<const Lease*> leases;
  };

  std::shared_ptr<Attachments> attachments_;
  All& all_;
  Operand bytes_;
};

}  // namespace bangcc
