// support/ is what knows nothing of kernels: byte ranges and their containers, settings, and the
// process's life (fork, unloading, exit).
#pragma once

#include <algorithm>
#include <cstddef>

namespace bangcc {

constexpr std::size_t roundUp(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

inline std::byte* asBytes(const void* address) {
  return static_cast<std::byte*>(const_cast<void*>(address));
}

struct Bytes {
  std::byte* begin;
  std::byte* end;

  bool operator==(const Bytes&) const = default;
  std::size_t size() const { return static_cast<std::size_t>(end - begin); }
  bool meets(const Bytes& other) const { return begin < other.end && other.begin < end; }
  bool contains(const Bytes& other) const { return begin <= other.begin && other.end <= end; }
  Bytes spanning(const Bytes& other) const {
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  // The two must meet.
  Bytes within(const Bytes& other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  // Cuts off what is excluded, and all beyond it as seen from what is kept. False if those two
  // meet.
  bool trim(const Bytes& excluded, const Bytes& kept) {
    if (excluded.end <= kept.begin) begin = std::max(begin, excluded.end);
    if (excluded.begin >= kept.end) end = std::min(end, excluded.begin);
    return !excluded.meets(kept);
  }
};

}  // namespace bangcc
