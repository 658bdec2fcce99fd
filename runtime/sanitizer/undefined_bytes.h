#pragma once

#include <cstdint>
#include <forward_list>
#include <vector>

#include "checks/operand.h"
#include "device/mapping.h"

namespace bangcc {

// A bit for each byte of a core's own memory, set while the byte holds no defined value.
class UndefinedBytes {
 public:
  void cover(const Mapping& memory) { shadows_.emplace_front(memory); }

  // The bytes lie within one of those mappings.
  void set(Bytes bytes, bool isUndefined);
  // The end, if there is no such byte.
  std::byte* find(Bytes bytes, bool isUndefined) const;
  bool hasAny(Bytes bytes) const { return find(bytes, true) != bytes.end; }
  void list(Bytes bytes, std::vector<Bytes>& undefined) const;

 private:
  using Word = std::uint64_t;
  static constexpr std::size_t wordBits = 64;

  struct Shadow {
    explicit Shadow(const Mapping& memory)
        : bytes{memory.begin(), memory.end()}, bits((memory.size() / 8) + sizeof(Word)) {}

    Word* words() const { return reinterpret_cast<Word*>(bits.begin()); }

    Bytes bytes;
    Mapping bits;
  };

  const Shadow& shadowOf(const std::byte* address) const;

  std::forward_list<Shadow> shadows_;
};

}  // namespace bangcc
