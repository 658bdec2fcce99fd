#include <numeric>

#include "../../samples/sample.h"
#include "harness.h"
#include "numbers.h"
#include "oracle.h"

namespace {

using namespace oracle;
using harness::nram;

TEST(Copy, SegmentsTakeAnyStrideAndMayOverlap) {
  if (harness::isSanitized()) GTEST_SKIP() << "an overlap is an error then";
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

TEST(Copy, AnyLengthAtAnyOffset) {
  std::mt19937 random(24);
  const Bytes source = anyValues<std::uint8_t>(70000, random);
  harness::onCore(372, [&] {
    const std::uint8_t* src = nram(0, source);
    for (unsigned round = 1; round < 260; ++round) {
      const unsigned size = round < 140 ? round : between(1, 1U << ((round % 8) + 9), random);
      const unsigned from = between(0, 64, random);
      const unsigned to = between(0, 64, random);
      Bytes expected(size + 256);
      std::uint8_t* dst = nram(1, expected);
      std::copy_n(&source[from], size, &expected[to]);
      __memcpy(dst + to, src + from, size, NRAM2NRAM);
      ASSERT_TRUE(std::equal(expected.begin(), expected.end(), dst)) << size;
    }
  });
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

TEST(Copy, ThreeLevelsMayDifferOnEachSide) {
  std::mt19937 random(17);
  harness::onCore(592, [&] {
    for (int round = 0; round < 60; ++round) {
      const Bytes source = anyValues<std::uint8_t>(4096, random);
      Bytes expected(8192, 7);
      const unsigned size = between(1, 70, random);
      const unsigned rows = between(1, 4, random);
      const unsigned columns = between(1, 4, random);
      std::uint8_t* dst = nram(1, expected);
#define PIECES 80, columns - 1, 400, rows - 1, 300, rows - 1, 7, columns - 1
      if (round % 3 == 0) __memcpy(dst, nram(0, source), size, NRAM2NRAM, PIECES);
      if (round % 3 == 1) __bang_move(dst, nram(0, source), size, PIECES);
      if (round % 3 == 2) __memcpy_nram_to_nram(dst, nram(0, source), size, PIECES);
      for (unsigned i = 0; i < rows * columns; ++i)
        std::copy_n(&source[(i % rows * 300) + (i / rows * 7)], size,
                    &expected[(i % columns * 80) + (i / columns * 400)]);
      ASSERT_EQ(Bytes(dst, dst + expected.size()), expected);
    }
  });
}

TEST(Copy, TilesAndRepeats) {
  std::vector<std::int64_t> values(256);
  std::iota(values.begin(), values.end(), 0);
  harness::onCore(592, [&] {
    auto* dst = nram<std::int64_t>(1);
    __bang_tiling_3d_b1024(dst, nram(0, values), 1, 0, 2, 2, 2, 8, 1, 0, 1, 0, 4, 2, 1);
    EXPECT_EQ(std::vector({dst[0], dst[16], dst[32], dst[63]}),
              std::vector<std::int64_t>({0, 64, 16, 95}));
    __extension(dst, nram(0, values), nram<std::uint8_t>(2, {2, 0, 1}), 8, NRAM2NRAM, 3);
    EXPECT_EQ(std::vector(dst, dst + 4), std::vector<std::int64_t>({0, 0, 2, 3}));
  });
}

TEST(Copy, GatherAndScatterFollowOffsetsAndMask) {
  std::mt19937 random(18);
  harness::forIntrinsics<bangcc::Scatter, std::uint8_t, std::uint16_t, std::uint32_t>(
      [&]<class T>(const auto& intrinsic, int arch, T) {
    const Bytes source = anyValues<std::uint8_t>(2048, random);
    const sample::DeviceArray<std::uint8_t> gdram(source);
    const bool gathers = intrinsic.name().starts_with("__gather");
    const unsigned size = between(1, sizeof(T) == 1 ? 20 : 4, random);
    std::vector<T> offsets(between(1, 60, random));
    std::ranges::generate(offsets, [&] { return between(0, 255, random); });
    const Bytes mask = anyValues<std::uint8_t>(8, random);
    harness::onCore(arch, [&] {
      for (int form = 0; form < (gathers ? 3 : 2); ++form) {
        Bytes expected(2048, 7);
        std::uint8_t* dst = nram(1, expected);
        if (form == 0)
          intrinsic(dst, nram(0, source), nram(2, offsets), size, NRAM2NRAM, 24, offsets.size());
        if (form == 1)
          intrinsic(dst, gdram.get(), nram(2, offsets), nram(3, mask), size, GDRAM2NRAM, 24,
                    offsets.size());
        if (form == 2)
          __bang_gather_async(dst, gdram.get(), nram(2, offsets), nram(3, mask), size, 24,
                              offsets.size());
        __sync();
        for (std::size_t i = 0; i < offsets.size(); ++i) {
          if (form != 0 && ((mask[i / 8] >> (i % 8)) & 1) == 0) continue;
          std::copy_n(&source[gathers ? offsets[i] : 24 * i], size,
                      &expected[gathers ? 24 * i : offsets[i]]);
        }
        ASSERT_EQ(Bytes(dst, dst + expected.size()), expected) << intrinsic.name();
      }
    });
  });
}

}  // namespace
