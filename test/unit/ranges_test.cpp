// The containers of byte ranges, against a value for each byte.
#include <gtest/gtest.h>

#include <random>

#include "observers/undefined/byte_bitmap.h"
#include "support/interval_map.h"
#include "support/range_cache.h"

namespace {

TEST(IntervalMap, AgreesWithAnArrayAndJoinsEqualNeighbours) {
  std::mt19937 random(1);
  bangcc::IntervalMap<int, int> map;
  std::array<int, 64> expected{};
  for (int step = 0; step < 5000; ++step) {
    const int begin = static_cast<int>(random() % 64);
    const int end = std::min(64, begin + 1 + static_cast<int>(random() % 12));
    const std::span part(expected.data() + begin, end - begin);
    ASSERT_EQ(map.meets(begin, end), std::ranges::count(part, 0) != std::ssize(part));
    ASSERT_EQ(map.covers(begin, end),
              part[0] != 0 && std::ranges::count(part, part[0]) == std::ssize(part));

    const int value = static_cast<int>(random() % 3);
    value == 0 ? map.erase(begin, end) : map.assign(begin, end, value);
    std::ranges::fill(part, value);
    std::array<int, 64> actual{};
    for (const auto& entry : map.all())
      std::fill(actual.begin() + entry.begin, actual.begin() + entry.end, entry.value);
    ASSERT_EQ(actual, expected);
  }
}

TEST(ByteBitmap, FindsWhatAnArrayDoes) {
  std::mt19937 random(3);
  std::vector<std::byte> memory(20000);
  bangcc::ByteBitmap bitmap;
  for (int round = 0; round < 100; ++round) {
    const std::size_t size =
        round % 4 == 0 ? 512 * (1 + (random() % 30)) : 1 + (random() % memory.size());
    std::vector<bool> expected(size, round % 3 != 0);
    bitmap.reset({memory.data(), memory.data() + size}, expected[0]);
    for (int step = 0; step < 200; ++step) {
      const std::size_t unit = std::size_t{1} << (random() % 10);
      const std::size_t begin = random() % size / unit * unit;
      const std::size_t end = std::min(size, begin + (unit * (random() % 20)));
      const bangcc::Bytes bytes = {memory.data() + begin, memory.data() + end};
      const bool value = random() % 2 == 0;
      ASSERT_EQ(
          bitmap.find(bytes, value) - memory.data(),
          std::find(expected.begin() + begin, expected.begin() + end, value) - expected.begin());
      if (random() % 2 == 0) continue;
      bitmap.set(bytes, value);
      std::fill(expected.begin() + begin, expected.begin() + end, value);
    }
  }
}

TEST(RangeCache, KnowsWhatWasJustAddedAndNothingThatWasRemoved) {
  std::mt19937 random(2);
  std::vector<std::byte> memory(1 << 16);
  std::vector<bool> isAdded(memory.size());
  const auto cache = std::make_unique<bangcc::RangeCache>();
  int hits = 0;
  for (int step = 0; step < 50000; ++step) {
    const std::size_t size = 1 + (random() % (step % 500 == 0 ? 5000 : 40));
    const std::size_t begin = random() % (memory.size() - size);
    const bangcc::Bytes bytes = {&memory[begin], &memory[begin + size]};
    if (cache->contains(bytes.begin, size)) {
      ++hits;
      ASSERT_EQ(std::count(isAdded.begin() + begin, isAdded.begin() + begin + size, true), size);
    }
    const bool adds = random() % 2 == 0;
    adds ? cache->add(bytes) : cache->remove(bytes);
    std::fill_n(isAdded.begin() + begin, size, adds);
    ASSERT_EQ(cache->contains(bytes.begin, size), adds);
  }
  EXPECT_GT(hits, 500);
}

}  // namespace
