#include <numeric>

#include "../../samples/sample.h"
#include "harness.h"
#include "oracle.h"

namespace {

using namespace oracle;
using harness::nram;
using Bytes = std::vector<std::uint8_t>;

TEST(Copy, SegmentsTakeAnyStrideAndMayOverlap) {
  std::mt19937 random(6);
  for (int round = 0; round < 300; ++round) {
    const Bytes before = anyValues<std::uint8_t>(8192, random);
    const unsigned size = between(1, 200, random);
    const unsigned dstStride = size + (round % 3 == 0 ? 0 : between(0, 50, random));
    const int srcStride =
        round % 3 == 0 ? static_cast<int>(size) : static_cast<int>(between(0, 500, random)) - 250;
    const unsigned repeats = between(0, 9, random);
    const unsigned to = between(0, 5000, random);
    Bytes expected = before;
    for (unsigned i = 0; i <= repeats; ++i) {
      std::copy_n(before.begin() + 4000 + (std::ptrdiff_t{srcStride} * i), size,
                  &expected[to + (i * dstStride)]);
    }
    harness::onCore(270, [&] {
      std::uint8_t* data = nram(0, before);
      __memcpy(data + to, data + 4000, size, NRAM2NRAM, dstStride, srcStride, repeats);
      ASSERT_EQ(Bytes(data, data + before.size()), expected) << "round " << round;
    });
  }
}

TEST(Copy, StoresToALargeAllocationAtAnyOffset) {
  std::mt19937 random(7);
  const Bytes pattern = anyValues<std::uint8_t>(1000, random);
  Bytes expected(std::size_t{16} << 20);
  const sample::DeviceArray<std::uint8_t> gdram(expected);
  harness::onCore(270, [&] {
    for (std::size_t at = 0; at < 300000; at += between(1000, 1100, random)) {
      const unsigned size = between(1, 1000, random);
      __memcpy_async(gdram.get() + at, nram(0, pattern), size, NRAM2GDRAM);
      std::copy_n(pattern.begin(), size, &expected[at]);
    }
  });
  EXPECT_TRUE(gdram.read() == expected);
}

TEST(Copy, ContiguousWramCopiesAreCutIntoLanes) {
  for (const bangcc::Chip& chip : bangcc::chips) {
    const unsigned lanes = chip.arch < 300 ? 64 : 16;
    std::vector<std::int64_t> values(128);
    std::iota(values.begin(), values.end(), 0);
    harness::onCore(chip.arch, [&] {
      auto* result = nram<std::int64_t>(1);
      __memcpy(harness::wram(chip.arch), nram(0, values), 1024, NRAM2WRAM);
      __memcpy(result, harness::wram(chip.arch), 8, WRAM2NRAM, 8,
               static_cast<int>(chip.wramKib * 1024 / lanes), lanes - 1);
      for (unsigned lane = 0; lane < lanes; ++lane) ASSERT_EQ(result[lane], lane * 128 / lanes);
      __memcpy(result, harness::wram(chip.arch), 1024, WRAM2NRAM);
      EXPECT_EQ(std::vector(result, result + 128), values);
    });
  }
}

TEST(Copy, EachDirectionRunsOnOneKindOfCore) {
  const sample::DeviceArray<int> in({10, 11, 12, 13, 14, 15, 16, 17});
  const sample::DeviceArray<int> out(8);
  const cnrtRet_t result = harness::run(270, {8, 1, 1}, cnrtFuncTypeUnion1, [&] {
    auto* stage = static_cast<int*>(harness::sram());
    // These addresses are wild on the cores that skip each copy.
    __memcpy(stage, in.get() + taskId, 16, GDRAM2SRAM);
    __sync_cluster();
    __memcpy(nram<int>(0), stage + coreId, 4, SRAM2NRAM);
    __memcpy(stage + 7 - coreId, nram<int>(0), 4, NRAM2SRAM);
    __sync_cluster();
    __memcpy(out.get() + taskId, stage + 4, 16, SRAM2GDRAM);
  });
  EXPECT_EQ(result, cnrtSuccess);
  EXPECT_EQ(out.read(), std::vector({13, 12, 11, 10, 17, 16, 15, 14}));
}

template <class T>
struct Transpose : testing::Test {};
using Widths = testing::Types<std::int8_t, std::uint16_t, std::int32_t>;
TYPED_TEST_SUITE(Transpose, Widths);

TYPED_TEST(Transpose, AnyShape) {
  std::mt19937 random(8);
  for (int round = 0; round < 200; ++round) {
    const unsigned height = between(1, round % 2 == 0 ? 20 : 150, random);
    const unsigned width = between(1, round % 3 == 0 ? 20 : 150, random);
    const auto input = anyValues<TypeParam>((height * width) + 1, random);
    harness::onCore(372, [&] {
      TypeParam* dst = nram(1, input);
      __bang_transpose(dst, nram(0, input), height, width);
      for (unsigned i = 0; i < height * width; ++i) {
        ASSERT_EQ(dst[i], input[(i % height * width) + (i / height)]) << height << " x " << width;
      }
      EXPECT_EQ(dst[input.size() - 1], input.back());
    });
  }
}

}  // namespace
