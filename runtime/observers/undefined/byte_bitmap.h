#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "support/bytes.h"

namespace bangcc {

// A bit for each byte of a range. A block whose bits are all alike is only marked as that, so a
// large buffer is cheap to declare and to fill.
class ByteBitmap {
 public:
  void reset(Bytes covered, bool value) {
    begin_ = covered.begin;
    size_ = covered.size();
    const std::size_t count = (size_ / blockBits) + 1;
    if (blocks_.size() < count) {
      blocks_.resize(count);
      states_.resize(count + statesAtOnce);
    }
    std::memset(states_.data(), stateOf(value), count);
  }

  // The bytes lie within that range.
  void set(Bytes bytes, bool value) {
    if (bytes.begin == bytes.end) return;
    const std::size_t first = bytes.begin - begin_;
    // What lies beyond the range is of no interest.
    const std::size_t end =
        bytes.end == begin_ + size_ ? roundUp(size_, blockBits) : bytes.end - begin_;
    const std::size_t wholeFirst = std::min(roundUp(first, blockBits), end);
    const std::size_t wholeEnd = std::max(wholeFirst, end / blockBits * blockBits);
    setWithinBlock(first, wholeFirst, value);
    std::memset(&states_[wholeFirst / blockBits], stateOf(value),
                (wholeEnd - wholeFirst) / blockBits);
    setWithinBlock(wholeEnd, end, value);
  }

  // The first whose bit has the value, or else the end.
  std::byte* find(Bytes bytes, bool value) const {
    const std::size_t end = bytes.end - begin_;
    const Word flip = value ? 0 : ~Word{0};
    for (std::size_t at = bytes.begin - begin_; at < end;) {
      Word states = 0;
      std::memcpy(&states, &states_[at / blockBits], sizeof states);
      const std::size_t skipped = std::countr_zero(states & (eachByte * stateOf(value))) / 8;
      if (skipped != 0) {
        at = ((at / blockBits) + skipped) * blockBits;
        continue;
      }
      if (states_[at / blockBits] != Mixed) return begin_ + at;
      const Block& block = blocks_[at / blockBits];
      do {
        if (const Word found = (block[at % blockBits / wordBits] ^ flip) >> (at % wordBits))
          return begin_ + std::min(end, at + std::countr_zero(found));
        at = (at | (wordBits - 1)) + 1;
      } while (at % blockBits != 0 && at < end);
    }
    return bytes.end;
  }

 private:
  using Word = std::uint64_t;
  static constexpr std::size_t wordBits = 64;
  static constexpr std::size_t blockBits = 512;
  static constexpr std::size_t statesAtOnce = sizeof(Word);
  static constexpr Word eachByte = ~Word{0} / 255;
  using Block = std::array<Word, blockBits / wordBits>;
  enum State : std::uint8_t { AllFalse = 1, AllTrue = 2, Mixed = AllFalse | AllTrue };

  static State stateOf(bool value) { return value ? AllTrue : AllFalse; }

  void setWithinBlock(std::size_t first, std::size_t end, bool value) {
    if (first == end || states_[first / blockBits] == stateOf(value)) return;
    State& state = states_[first / blockBits];
    Block& block = blocks_[first / blockBits];
    const Word bits = value ? ~Word{0} : 0;
    if (std::exchange(state, Mixed) != Mixed) block.fill(~bits);
    for (std::size_t at = first; at < end; at = (at | (wordBits - 1)) + 1) {
      const std::size_t count = std::min(end - at, wordBits - (at % wordBits));
      Word& word = block[at % blockBits / wordBits];
      word ^= (word ^ bits) & (~Word{0} >> (wordBits - count) << (at % wordBits));
    }
    if (end % blockBits == 0 && std::ranges::all_of(block, [&](Word word) { return word == bits; }))
      state = stateOf(value);
  }

  std::byte* begin_ = nullptr;
  std::size_t size_ = 0;
  std::vector<State> states_;
  std::vector<Block> blocks_;  // only those that are mixed count
};

}  // namespace bangcc
