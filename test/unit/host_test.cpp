#include <cnrt.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>

namespace {

TEST(Device, WithoutKernelsIsAnMlu270) {
  int value = 0;
  EXPECT_EQ(cnrtDeviceGetAttribute(&value, cnrtAttrWramSizePerMcore, 0), cnrtSuccess);
  EXPECT_EQ(value, 1 << 20);
  EXPECT_EQ(cnrtDeviceGetAttribute(&value, cnrtAttrLmemSizePerMcore, 0), cnrtErrorNoAttribute);
  cnrtDeviceInfo_t info;
  ASSERT_EQ(cnrtGetDeviceInfo(&info, 0), cnrtSuccess);
  EXPECT_STREQ(info.device_name, "MLU270");
  EXPECT_EQ(info.core_num, 16);
}

TEST(Errors, TheLastOneIsKeptUntilFetched) {
  EXPECT_EQ(cnrtSetDevice(1), cnrtErrorDeviceInvalid);
  EXPECT_EQ(cnrtSetDevice(0), cnrtSuccess);
  EXPECT_EQ(cnrtPeekAtLastError(), cnrtErrorDeviceInvalid);
  EXPECT_STREQ(cnrtGetErrorName(cnrtGetLastError()), "cnrtErrorDeviceInvalid");
  EXPECT_EQ(cnrtGetLastError(), cnrtSuccess);
}

TEST(Memory, IsCountedLimitedAndNotZeroed) {
  std::size_t before = 0;
  std::size_t during = 0;
  std::size_t total = 0;
  void* memory = &total;
  cnrtMemGetInfo(&before, &total);
  EXPECT_EQ(cnrtMalloc(&memory, total + 1), cnrtErrorNoMem);
  EXPECT_EQ(cnrtMalloc(&memory, 0), cnrtSuccess);
  EXPECT_EQ(memory, nullptr);
  ASSERT_EQ(cnrtMalloc(&memory, 1000), cnrtSuccess);
  cnrtMemGetInfo(&during, &total);
  EXPECT_EQ(before - during, 1000U);
  float fresh = 0;
  EXPECT_EQ(cnrtMemcpy(&fresh, memory, sizeof fresh, cnrtMemcpyNoDirection), cnrtSuccess);
  EXPECT_TRUE(std::isnan(fresh));
  EXPECT_EQ(cnrtFree(memory), cnrtSuccess);
  cnrtMemGetInfo(&during, &total);
  EXPECT_EQ(during, before);

  ASSERT_EQ(cnrtHostMalloc(&memory, 8), cnrtSuccess);
  EXPECT_EQ(cnrtFreeHost(memory), cnrtSuccess);
  EXPECT_EQ(cnrtFreeHost(memory), cnrtErrorArgsInvalid);
}

TEST(ParamsBuffer, HoldsEightBytesAtMost) {
  cnrtKernelParamsBuffer_t params = nullptr;
  cnrtGetKernelParamsBuffer(&params);
  const std::array<char, 9> bytes{};
  EXPECT_EQ(cnrtKernelParamsBufferAddParam(params, bytes.data(), 8), cnrtSuccess);
  EXPECT_EQ(cnrtKernelParamsBufferAddParam(params, bytes.data(), 9), CNRT_RET_ERR_INVALID);
  EXPECT_EQ(cnrtDestroyKernelParamsBuffer(params), cnrtSuccess);
  EXPECT_EQ(cnrtDestroyKernelParamsBuffer(params), CNRT_RET_ERR_INVALID);
}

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
      {cnrtRounding_rm, {3, -3, 1, 127}, {0x6801, 0xe801, 0x6800, 0x7c00}},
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

}  // namespace
