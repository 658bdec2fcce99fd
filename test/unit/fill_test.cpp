#include <set>

#include "../../samples/sample.h"
#include "harness.h"
#include "oracle.h"

namespace {

using namespace oracle;
using harness::forIntrinsics;
using harness::nram;

// Runs the body on the core that works in the space that the name mentions, with a buffer there.
void inSpaceOf(std::string_view name, int arch, const std::function<void(void*)>& body) {
  const auto names = [&](std::string_view space) {
    return name.find(space) != std::string_view::npos;
  };
  const sample::DeviceArray<std::uint8_t> gdram(std::vector<std::uint8_t>(8192));
  int runs = 0;
  const cnrtRet_t result = harness::run(arch, {4, 1, 1}, cnrtFuncTypeUnion1, [&] {
    if (names("sram") ? !__is_mpu() : coreId != 0) return;
    body(names("sram")    ? harness::sram()
         : names("ldram") ? harness::ldram()
         : names("gdram") ? gdram.get()
                          : nram<std::uint8_t>(0));
    ++runs;
  });
  EXPECT_EQ(result, cnrtSuccess);
  EXPECT_EQ(runs, 1);
}

template <class T>
void expectFilled(std::string_view name, int arch, T value,
                  const std::function<void(T*, unsigned)>& fill) {
  inSpaceOf(name, arch, [&](void* buffer) {
    T* data = static_cast<T*>(buffer);
    for (const unsigned count : {arch < 300 ? 128U : 1U, arch < 300 ? 384U : 333U}) {
      std::fill_n(data, count + 1, T(5));
      fill(data, count);
      ASSERT_EQ(std::count(data, data + count, value), count) << name;
      ASSERT_TRUE(data[count] == T(5)) << name;
    }
  });
}

template <class... Types>
void expectTypedFills() {
  const auto expectOne = []<class T>(T value) {
    for (const auto& intrinsic : harness::intrinsicsOf<bangcc::FillWith<T>>())
      expectFilled<T>(intrinsic.name(), 270, value,
                      [&](T* data, unsigned count) { intrinsic(data, count, 77); });
  };
  (expectOne(Types(77)), ...);
}

TEST(Fill, WritesCountElementsInItsSpace) {
  forIntrinsics<bangcc::Fill, half, float, std::int8_t, LONG_TYPES>(
      []<class T>(const auto& intrinsic, int arch, T) {
    expectFilled<T>(intrinsic.name(), arch, -77,
                    [&](T* data, unsigned count) { intrinsic(data, count, T(-77)); });
  });
  forIntrinsics<bangcc::Zero, half, float, std::int8_t, LONG_TYPES>(
      []<class T>(const auto& intrinsic, int arch, T) {
    expectFilled<T>(intrinsic.name(), arch, 0, intrinsic);
  });
  expectTypedFills<half, float, short, unsigned short, int, unsigned>();
}

TEST(Fill, TakesStrides) {
  harness::onCore(372, [] {
    auto* data = nram(0, std::vector<short>(12, 0));
    __bang_write_value(data, 2, short{7}, 6, 1, 14, 1);
    __nramset(data + 2, 1, short{9}, 6, 1);
    EXPECT_EQ(std::vector(data, data + 12),
              std::vector<short>({7, 7, 9, 7, 7, 9, 0, 7, 7, 0, 7, 7}));
  });
}

TEST(Fill, SeriesCountOrRepeatFromRunToRun) {
  std::vector<short> runs[2];
  for (std::vector<short>& run : runs) {
    harness::onCore(592, [&] {
      auto* counted = nram<half>(0);
      __bang_incseq(counted, 999);
      for (int i = 0; i < 999; ++i) ASSERT_EQ(valueOf(counted[i]), i);
      auto* noise = nram<short>(1);
      __bang_rand(noise, 256);
      run.assign(noise, noise + 256);
    });
  }
  EXPECT_EQ(runs[0], runs[1]);
  EXPECT_GT(std::set(runs[0].begin(), runs[0].end()).size(), 250);
}

TEST(Generate, RandomNumbersGoOnFromCallToCall) {
  harness::onCore(372, [] {
    auto* noise = nram<std::uint16_t>(0);
    __bang_rand(noise, 192);
    __bang_rand(noise + 192, 64);
    std::minstd_rand expected(1);
    for (int i = 0; i < 256; ++i) ASSERT_EQ(noise[i], (expected() >> 8) % 65536) << i;
  });
}

TEST(Scalar, LoadsAndStoresInItsSpace) {
  forIntrinsics<bangcc::Load, short>([](const auto& intrinsic, int arch, short) {
    inSpaceOf(intrinsic.name(), arch, [&](void* buffer) {
      EXPECT_EQ(intrinsic(&(static_cast<short*>(buffer)[3] = -9)), -9);
    });
  });
  forIntrinsics<bangcc::Store, float>([](const auto& intrinsic, int arch, float) {
    inSpaceOf(intrinsic.name(), arch, [&](void* buffer) {
      intrinsic(static_cast<float*>(buffer) + 3, 2);
      EXPECT_EQ(static_cast<float*>(buffer)[3], 2);
    });
  });
}

TEST(Scalar, TellsTheSpaceOfAnAddress) {
  harness::onCore(372, [] {
    const void* const places[] = {nram<char>(0), harness::wram(372), harness::sram(),
                                  harness::ldram()};
    for (const void* place : places) {
      EXPECT_EQ(
          std::vector({__is_nram(place), __is_wram(place), __is_sram(place), __is_dram(place)}),
          std::vector(
              {place == places[0], place == places[1], place == places[2], place == places[3]}));
    }
  });
}

}  // namespace
