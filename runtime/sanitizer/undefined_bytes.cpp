#include "sanitizer/undefined_bytes.h"

#include <algorithm>
#include <bit>

namespace bangcc {

const UndefinedBytes::Shadow& UndefinedBytes::shadowOf(const std::byte* address) const {
  return *std::ranges::find_if(shadows_, [&](const Shadow& shadow) {
    return shadow.bytes.begin <= address && address < shadow.bytes.end;
  });
}

void UndefinedBytes::set(Bytes bytes, bool isUndefined) {
  if (bytes.begin == bytes.end) return;
  const Shadow& shadow = shadowOf(bytes.begin);
  const std::size_t first = bytes.begin - shadow.bytes.begin;
  const std::size_t last = bytes.end - 1 - shadow.bytes.begin;
  const Word value = isUndefined ? ~Word{0} : 0;
  const auto blend = [&](Word& word, Word mask) { word ^= (word ^ value) & mask; };
  const Word head = ~Word{0} << (first % wordBits);
  const Word tail = ~Word{0} >> (wordBits - 1 - (last % wordBits));
  Word* firstWord = shadow.words() + (first / wordBits);
  Word* lastWord = shadow.words() + (last / wordBits);
  if (firstWord == lastWord) {
    blend(*firstWord, head & tail);
    return;
  }
  blend(*firstWord, head);
  std::fill(firstWord + 1, lastWord, value);
  blend(*lastWord, tail);
}

std::byte* UndefinedBytes::find(Bytes bytes, bool isUndefined) const {
  if (bytes.begin == bytes.end) return bytes.end;
  constexpr std::size_t block = 8;
  const Word flip = isUndefined ? 0 : ~Word{0};
  const Shadow& shadow = shadowOf(bytes.begin);
  const std::size_t first = bytes.begin - shadow.bytes.begin;
  const std::size_t lastWord = (bytes.end - shadow.bytes.begin) / wordBits;
  std::size_t index = first / wordBits;
  Word found = (shadow.words()[index] ^ flip) & (~Word{0} << (first % wordBits));
  for (; found == 0 && index + block <= lastWord; index += block) {
    Word any = 0;
    for (std::size_t next = 1; next <= block; ++next) any |= shadow.words()[index + next] ^ flip;
    if (any != 0) break;
  }
  while (found == 0 && index < lastWord) found = shadow.words()[++index] ^ flip;
  return std::min(bytes.end, shadow.bytes.begin + (index * wordBits) + std::countr_zero(found));
}

void UndefinedBytes::list(Bytes bytes, std::vector<Bytes>& undefined) const {
  while ((bytes.begin = find(bytes, true)) != bytes.end) {
    undefined.push_back({bytes.begin, find(bytes, false)});
    bytes.begin = undefined.back().end;
  }
}

}  // namespace bangcc
