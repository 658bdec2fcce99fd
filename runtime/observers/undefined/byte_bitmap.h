#pragma once

#include <cstdint>
#include <vector>

#include <algorithm>
#include <bit>
#include "support/bytes.h"

namespace bangcc {

// A bit for each byte of a range.
class ByteBitmap {
 public:
  void reset(Bytes covered, bool value) {
    begin_ = covered.begin;
    clear_ = value ? Bytes{} : covered;
    words_.assign((covered.size() / wordBits) + 1, value ? ~Word{0} : 0);
  }

  // The bytes lie within that range.
  void set(Bytes bytes, bool value) {
    if (bytes.begin == bytes.end || (!value && clear_.contains(bytes))) return;
    noteChange(bytes, value);
    const std::size_t first = bytes.begin - begin_;
    const std::size_t last = bytes.end - 1 - begin_;
    const Word bits = value ? ~Word{0} : 0;
    const auto blend = [&](Word& word, Word mask) { word ^= (word ^ bits) & mask; };
    const Word head = ~Word{0} << (first % wordBits);
    const Word tail = ~Word{0} >> (wordBits - 1 - (last % wordBits));
    Word* firstWord = words_.data() + (first / wordBits);
    Word* lastWord = words_.data() + (last / wordBits);
    if (firstWord == lastWord) {
      blend(*firstWord, head & tail);
      return;
    }
    blend(*firstWord, head);
    std::fill(firstWord + 1, lastWord, bits);
    blend(*lastWord, tail);
  }
  // The first whose bit has the value, or else the end.
  std::byte* find(Bytes bytes, bool value) const {
    if (value && clear_.contains({bytes.begin, bytes.begin}))
      bytes.begin = std::min(clear_.end, bytes.end);
    if (bytes.begin == bytes.end) return bytes.end;
    constexpr std::size_t block = 8;
    const Word flip = value ? 0 : ~Word{0};
    const std::size_t first = bytes.begin - begin_;
    const std::size_t lastWord = (bytes.end - begin_) / wordBits;
    std::size_t index = first / wordBits;
    Word found = (words_[index] ^ flip) & (~Word{0} << (first % wordBits));
    for (; found == 0 && index + block <= lastWord; index += block) {
      Word any = 0;
      for (std::size_t next = 1; next <= block; ++next) any |= words_[index + next] ^ flip;
      if (any != 0) break;
    }
    while (found == 0 && index < lastWord) found = words_[++index] ^ flip;
    return std::min(bytes.end, begin_ + (index * wordBits) + std::countr_zero(found));
  }

 private:
  using Word = std::uint64_t;
  static constexpr std::size_t wordBits = 64;

  void noteChange(Bytes bytes, bool value) {
    if (value) {
      if (clear_.meets(bytes)) clear_.end = std::max(clear_.begin, bytes.begin);
    } else if (bytes.begin <= clear_.end && clear_.begin <= bytes.end) {
      clear_ = {std::min(bytes.begin, clear_.begin), std::max(bytes.end, clear_.end)};
    } else if (bytes.size() > clear_.size()) {
      clear_ = bytes;
    }
  }

  std::byte* begin_ = nullptr;
  Bytes clear_ = {};  // one range that is known to be all false, which saves most searches
  std::vector<Word> words_;
};

}  // namespace bangcc
