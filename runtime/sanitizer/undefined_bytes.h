#pragma once

#include <cstdint>
#include <vector>

#include "checks/operand.h"
#include "device/mapping.h"

namespace bangcc {

// A bit for each byte of a core's own memory, set while the byte holds no defined value.
class UndefinedBytes {
 public:
  explicit UndefinedBytes(const Mapping& memory)
      : base_(memory.begin()), bits_((memory.size() / 8) + sizeof(Word)) {}

  void set(Bytes bytes, bool isUndefined);
  // The end, if there is no such byte.
  std::byte* find(Bytes bytes, bool isUndefined) const;
  bool hasAny(Bytes bytes) const { return find(bytes, true) != bytes.end; }
  void list(Bytes bytes, std::vector<Bytes>& undefined) const;

 private:
  using Word = std::uint64_t;
  static constexpr std::size_t wordBits = 64;

  Word* words() const { return reinterpret_cast<Word*>(bits_.begin()); }

  std::byte* base_;
  Mapping bits_;
};

}  // namespace bangcc
