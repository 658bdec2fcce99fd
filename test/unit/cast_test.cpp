#include <cnrt.h>
#include <gtest/gtest.h>

#include <array>
#include <cfenv>
#include <cmath>
#include <vector>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace {

template <class To, class From = float>
std::vector<To> oldCast(const std::vector<From>& values, cnrtDataType_t from, cnrtDataType_t to,
                        cnrtQuantizedParam_t param = nullptr) {
  std::vector<To> results(values.size());
  EXPECT_EQ(cnrtCastDataType(values.data(), from, results.data(), to, values.size(), param),
            cnrtSuccess);
  return results;
}

using HalfBits = std::vector<std::uint16_t>;

TEST(Cast, RoundsInEachMode) {
  using Wholes = std::array<std::int8_t, 4>;
  using Halves = std::array<std::uint16_t, 4>;
  const std::array<float, 4> fractions = {2.5F, -2.5F, 1.25F, 300};
  const std::array<float, 4> large = {2049, -2049, 2048.5F, 1e6F};
  const std::array<std::tuple<cnrtRoundingMode_t, Wholes, Halves>, 6> cases = {{
      {cnrtRounding_rn, {2, -2, 1, 127}, {0x6800, 0xe800, 0x6800, 0x7c00}},
      {cnrtRounding_rz, {2, -2, 1, 127}, {0x6800, 0xe800, 0x6800, 0x7bff}},
      {cnrtRounding_rd, {2, -3, 1, 127}, {0x6800, 0xe801, 0x6800, 0x7bff}},
      {cnrtRounding_ru, {3, -2, 2, 127}, {0x6801, 0xe800, 0x6801, 0x7c00}},
      {cnrtRounding_ro, {3, -3, 2, 127}, {0x6801, 0xe801, 0x6801, 0x7c00}},
      {cnrtRounding_rm, {3, -3, 1, 127}, {0x6800, 0xe800, 0x6800, 0x7c00}},
  }};
  for (const auto& [mode, expectedWholes, expectedHalves] : cases) {
    Wholes wholes{};
    Halves halves{};
    cnrtCastDataType_V2(fractions.data(), cnrtFloat, wholes.data(), cnrtChar, 4, nullptr, mode);
    cnrtCastDataType_V2(large.data(), cnrtFloat, halves.data(), cnrtHalf, 4, nullptr, mode);
    EXPECT_EQ(wholes, expectedWholes) << mode;
    EXPECT_EQ(halves, expectedHalves) << mode;
  }
}

TEST(Cast, QuantizesAndComesBack) {
  cnrtQuantizedParam_t param = nullptr;
  ASSERT_EQ(cnrtCreateQuantizedParam(&param, -3, 2, 0), cnrtSuccess);
  std::array<float, 2> values = {1.03F, -0.5F};
  std::array<std::int8_t, 2> quantized{};
  EXPECT_EQ(cnrtCastDataType(values.data(), CNRT_FLOAT32, quantized.data(), CNRT_INT8, 2, param),
            cnrtSuccess);
  EXPECT_EQ(quantized, (std::array<std::int8_t, 2>{16, -8}));
  EXPECT_EQ(cnrtCastDataType(quantized.data(), CNRT_INT8, values.data(), CNRT_FLOAT32, 2, param),
            cnrtSuccess);
  EXPECT_EQ(values, (std::array{1.0F, -0.5F}));
  EXPECT_EQ(cnrtCastDataType(values.data(), CNRT_FLOAT32, quantized.data(), CNRT_INT4, 2, param),
            cnrtErrorArgsInvalid);
  EXPECT_EQ(cnrtDestroyQuantizedParam(param), cnrtSuccess);
}

TEST(Cast, TheOldCallMakesHalvesItsOwnWay) {
  EXPECT_EQ(oldCast<std::uint16_t>({2049, -2049, 65520, 1e5F, -INFINITY, 1e-9F, -0.0F, 0},
                                   CNRT_FLOAT32, CNRT_FLOAT16),
            HalfBits({0x6801, 0xe801, 0x7c00, 0x7bff, 0xfbff, 1, 0x8001, 0}));
  EXPECT_EQ((oldCast<std::uint16_t, short>({2051}, CNRT_INT16, CNRT_FLOAT16)), HalfBits{0x6801});
}

TEST(Cast, TheOldCallTruncatesOnlyToUnsignedBytes) {
  EXPECT_EQ(oldCast<std::uint8_t>({99.9F, 300, -4}, CNRT_FLOAT32, CNRT_UINT8),
            std::vector<std::uint8_t>({99, 255, 0}));
  EXPECT_EQ(oldCast<short>({99.9F, -2.5F}, CNRT_FLOAT32, CNRT_INT16),
            std::vector<short>({100, -3}));
}

TEST(Cast, QuantizationBetweenWideTypes) {
  cnrtQuantizedParam_t param = nullptr;
  ASSERT_EQ(cnrtCreateQuantizedParam(&param, -1, 3, 0), cnrtSuccess);
  const float value = 2.75F;
  EXPECT_EQ(oldCast<float>({value}, CNRT_FLOAT32, CNRT_FLOAT32, param), std::vector{value});
  EXPECT_EQ(oldCast<int>({value}, CNRT_FLOAT32, CNRT_INT32, param), std::vector{2});
  EXPECT_EQ(oldCast<std::uint16_t>({value}, CNRT_FLOAT32, CNRT_FLOAT16, param), HalfBits{17});
  std::uint16_t bits = 0;
  EXPECT_EQ(cnrtCastDataType_V2(&value, cnrtFloat, &bits, cnrtHalf, 1, param, cnrtRounding_rn),
            cnrtSuccess);
  EXPECT_EQ(bits, 0x4c20);  // 16.5
  cnrtDestroyQuantizedParam(param);
}

TEST(Cast, EachChannelHasItsOwnScale) {
  const int positions[] = {0, -1, 1};
  const float scales[] = {1, 2, 3};
  const float offsets[3] = {};
  const int shape[] = {2, 3, 2};
  cnrtQuantizedParam_t param = nullptr;
  EXPECT_EQ(cnrtCreateQuantizedParamByChannel(&param, positions, scales, offsets, 3, shape, 3),
            cnrtErrorArgsInvalid);
  ASSERT_EQ(cnrtCreateQuantizedParamByChannel(&param, positions, scales, offsets, 3, shape, 1),
            cnrtSuccess);
  std::vector<float> values(12, 2);
  EXPECT_EQ(oldCast<short>(values, CNRT_FLOAT32, CNRT_INT16, param),
            std::vector<short>({2, 2, 8, 8, 3, 3, 2, 2, 8, 8, 3, 3}));
  EXPECT_EQ(cnrtCastDataType(values.data(), CNRT_FLOAT32, values.data(), CNRT_INT16, 11, param),
            cnrtErrorArgsInvalid);
  cnrtDestroyQuantizedParam(param);
}

TEST(Cast, IgnoresTheCallersFloatEnvironment) {
  const float values[] = {2.25F, 1e-40F};
  std::array<int, 2> nearest{};
  std::array<int, 2> upward{};
  std::uint16_t tie = 0;
  std::fenv_t usual;
  std::fegetenv(&usual);
  std::fesetround(FE_UPWARD);
#ifdef __x86_64__
  constexpr unsigned flushesSubnormals = 0x8040;
  _mm_setcsr(_mm_getcsr() | flushesSubnormals);
#endif
  cnrtCastDataType_V2(values, cnrtFloat, nearest.data(), cnrtInt, 2, nullptr, cnrtRounding_rn);
  cnrtCastDataType_V2(values, cnrtFloat, upward.data(), cnrtInt, 2, nullptr, cnrtRounding_ru);
  cnrtConvertFloatToHalf(&tie, 2049);
  const int modeAfterwards = std::fegetround();
  std::fesetenv(&usual);
  EXPECT_EQ(nearest, (std::array{2, 0}));
  EXPECT_EQ(upward, (std::array{3, 1}));
  EXPECT_EQ(tie, 0x6800);
  EXPECT_EQ(modeAfterwards, FE_UPWARD);
}

}  // namespace
