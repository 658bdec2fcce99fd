// The latest Compute operands of each source line. A sync usually ends them before anything asks
// about them, so noting one is cheap, and describing it for Pipelines waits until then.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <utility>

#include "checks/operand.h"

namespace bangcc {

class RecentWork {
 public:
  // An operand that is repeated, or that a loop steps through evenly.
  struct Entry {
    std::uint64_t key;  // of the line, the intrinsic and the role
    Call call;
    const char* role;
    Access access;
    std::byte* first;
    std::byte* last;
    std::size_t size;
    std::ptrdiff_t stride;
    std::size_t count;
    std::uint64_t time;

    Operand operand() const { return {role, access, Space::Nram, first, size, count, stride}; }
  };

  bool isEmpty() const { return used_ == 0; }
  void clear() { used_ = 0; }

  // Calls evict(entry) if another has to make room.
  template <class Evict>
  BANGCC_INLINE void note(const Call& call, const char* role, Access access, Bytes bytes,
                          Evict evict) {
    const std::uint64_t key = reinterpret_cast<std::uintptr_t>(call.name) +
                              (reinterpret_cast<std::uintptr_t>(role) << 16) +
                              (std::uint64_t{3} * call.site.line << 32);
    std::size_t slot = key * 0x9e3779b97f4a7c15 >> (64 - std::countr_zero(slots));
    for (int tries = 1; tries < mostTries && isUsed(slot) && entries_[slot].key != key; ++tries)
      slot = (slot + 1) % slots;
    Entry& entry = entries_[slot];
    if (isUsed(slot)) {
      const std::ptrdiff_t step = bytes.begin - entry.last;
      if (entry.key == key && entry.call.site.file == call.site.file &&
          entry.size == bytes.size() && (step == 0 || entry.count == 1 || step == entry.stride)) {
        entry.stride = step == 0 ? entry.stride : step;
        entry.count += step == 0 ? 0 : 1;
        entry.last = bytes.begin;
        entry.time = ++time_;
        return;
      }
      evict(entry);
    }
    used_ |= std::uint64_t{1} << slot;
    entry = {key,
             {call.name, {call.site.file, call.site.line}, 0},
             role,
             access,
             bytes.begin,
             bytes.begin,
             bytes.size(),
             0,
             1,
             ++time_};
  }

  // Evicts those that pass the test, the oldest first.
  template <class Test, class Evict>
  void evictIf(Test test, Evict evict) {
    std::array<const Entry*, slots> chosen;
    std::size_t count = 0;
    for (std::uint64_t left = used_; left != 0; left &= left - 1) {
      const Entry& entry = entries_[std::countr_zero(left)];
      if (!test(Bytes{std::min(entry.first, entry.last),
                      std::max(entry.first, entry.last) + entry.size}))
        continue;
      chosen[count++] = &entry;
      used_ &= ~(left & -left);
    }
    std::ranges::sort(std::span(chosen).first(count), {}, &Entry::time);
    for (const Entry* entry : std::span(chosen).first(count)) evict(*entry);
  }

 private:
  static constexpr std::size_t slots = 64;
  static constexpr int mostTries = 4;

  bool isUsed(std::size_t slot) const { return ((used_ >> slot) & 1) != 0; }

  std::uint64_t used_ = 0;
  std::uint64_t time_ = 0;
  std::array<Entry, slots> entries_{};
};

}  // namespace bangcc
