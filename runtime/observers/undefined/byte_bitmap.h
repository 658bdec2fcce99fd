#pragma once

#include <cstdint>
#include <vector>

#include "support/bytes.h"

namespace bangcc {

// A bit for each byte of a range.
class ByteBitmap {
 public:
  void reset(Bytes covered, bool value);

  // The bytes lie within that range.
  void set(Bytes bytes, bool value);
  // The first whose bit has the value, or else the end.
  std::byte* find(Bytes bytes, bool value) const;

 private:
  using Word = std::uint64_t;
  static constexpr std::size_t wordBits = 64;

  std::byte* begin_ = nullptr;
  std::vector<Word> words_;
};

}  // namespace bangcc
