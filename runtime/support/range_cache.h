#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "support/bytes.h"

namespace bangcc {

// Ranges of addresses that are found without a search, as in a TLB. It may forget one at any time.
class RangeCache {
 public:
  // The one range that may hold the address.
  const Bytes& at(const std::byte* address) const {
    return ranges_[latestAt_[granuleOf(address) % latestAt_.size()]];
  }
  bool contains(const std::byte* begin, std::size_t size) const {
    const Bytes& range = at(begin);
    // Signed, since an undefined pointer is all ones, and its end would wrap around.
    return std::intptr_t(range.begin) <= std::intptr_t(begin) && begin + size <= range.end;
  }

  // Ranges that touch become one.
  void add(Bytes bytes) {
    const auto touches = [&](const Bytes& range) {
      return range.size() != 0 && range.begin <= bytes.end && bytes.begin <= range.end;
    };
    const std::span used = std::span(ranges_).first(used_);
    std::size_t slot = std::ranges::find_if(used, touches) - used.begin();
    if (slot == used_) {
      slot = std::ranges::find(used, 0U, &Bytes::size) - used.begin();
      if (slot == ranges_.size()) slot = evicted_++;
      used_ = std::max(used_, slot + 1);
      ranges_[slot] = bytes;
    } else {
      for (Bytes& range : used.subspan(slot + 1)) {
        if (touches(range)) bytes = bytes.spanning(std::exchange(range, {}));
      }
      ranges_[slot] = ranges_[slot].spanning(bytes);
    }

    const std::size_t first = granuleOf(bytes.begin) % latestAt_.size();
    const std::size_t count =
        std::min(granuleOf(bytes.end - 1) - granuleOf(bytes.begin) + 1, latestAt_.size());
    const std::size_t beforeWrap = std::min(count, latestAt_.size() - first);
    std::fill_n(latestAt_.begin() + first, beforeWrap, slot);
    std::fill_n(latestAt_.begin(), count - beforeWrap, slot);
  }

  void remove(Bytes bytes) {
    for (Bytes& range : std::span(ranges_).first(used_)) {
      if (!bytes.meets(range)) continue;
      const Bytes above = {bytes.end, range.end};
      range = range.begin < bytes.begin ? Bytes{range.begin, bytes.begin} : Bytes{};
      if (above.begin < above.end) add(above);
    }
  }
  void clear() { std::fill_n(ranges_.begin(), std::exchange(used_, 0), Bytes{}); }

 private:
  static std::size_t granuleOf(const std::byte* address) {
    return reinterpret_cast<std::uintptr_t>(address) / 1024;
  }

  std::array<Bytes, 256> ranges_{};
  std::array<std::uint8_t, 4096> latestAt_{};  // indices of those, by granule
  std::size_t used_ = 0;
  std::uint8_t evicted_ = 0;
};

}  // namespace bangcc
