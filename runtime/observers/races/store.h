#pragma once

#include <cstring>
#include <mutex>

#include "observers/shadow/shadow_grid.h"
#include "support/immortal.h"
#include "support/settings.h"

namespace bangcc {

// A store to shared memory, from when the shadow records it until its bytes are there. Another core
// that stores to the same bytes meanwhile compares its values with these, instead of with memory.
class Store : boost::noncopyable {
 public:
  // The values are absent if they are not known.
  Store(std::size_t worker, const Epoch& epoch, const Operand& dst, const Operand& values,
        bool isDone)
      : slot_(immortal<Slots>().byWorker[worker]),
        epoch_(epoch),
        dst_(dst),
        values_(values),
        isDone_(isDone) {
    const std::lock_guard lock(slot_.lock);
    slot_.store = this;
  }
  ~Store() {
    const std::lock_guard lock(slot_.lock);
    slot_.store = nullptr;
  }

  // Whether the other access has stored what this one will, in a part that is this far into it.
  bool agrees(const Epoch& other, Bytes part, std::size_t offset) const {
    if (!values_.isPresent()) return false;
    std::vector<std::byte> own(part.size());
    copyValues(offset, part.size(), own.data());
    for (Slot& slot : immortal<Slots>().byWorker) {
      const std::lock_guard lock(slot.lock);
      if (slot.store == nullptr || slot.store->epoch_ != other) continue;
      std::vector<std::byte> theirs(part.begin, part.end);
      return slot.store->overlay(part, theirs.data()) && theirs == own;
    }
    return !isDone_ && std::ranges::equal(own, std::span(part.begin, part.end));
  }

 private:
  struct alignas(64) Slot {
    SpinLock lock;
    const Store* store = nullptr;
  };
  struct Slots {
    std::vector<Slot> byWorker{settings().workers};
  };

  void copyValues(std::size_t offset, std::size_t size, std::byte* out) const {
    for (std::size_t done = 0, length = 0; done < size; done += length) {
      const std::size_t within = (offset + done) % values_.size;
      length = std::min(size - done, values_.size - within);
      std::memcpy(out + done, values_.segment((offset + done) / values_.size) + within, length);
    }
  }
  // Puts what it stores there into a copy of the part. False if that is not known.
  bool overlay(Bytes part, std::byte* copy) const {
    for (std::size_t index = 0; index < dst_.segments(); ++index) {
      if (!dst_.bytesOf(index).meets(part)) continue;
      if (!values_.isPresent()) return false;
      const Bytes both = dst_.bytesOf(index).within(part);
      copyValues((index * dst_.size) + (both.begin - dst_.segment(index)), both.size(),
                 copy + (both.begin - part.begin));
    }
    return true;
  }

  Slot& slot_;
  Epoch epoch_;
  const Operand& dst_;
  Operand values_;
  bool isDone_;  // so that memory no longer has the values of an earlier one
};

}  // namespace bangcc
