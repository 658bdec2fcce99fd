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

TEST(Device, AttributesAgreeWithProperties) {
  cnrtDeviceProp_t properties;
  ASSERT_EQ(cnrtGetDeviceProperties_V3(&properties, 0), cnrtSuccess);
  int hasInt8 = -1;
  int hasBfloat16 = -1;
  cnrtDeviceGetAttribute(&hasInt8, cnrtAttrINT8ComputingSupported, 0);
  cnrtDeviceGetAttribute(&hasBfloat16, cnrtAttrBF16ComputingSupported, 0);
  EXPECT_EQ(std::pair(hasInt8, hasBfloat16), std::pair(1, 0));
  EXPECT_EQ(properties.INT8ComputingSupported, 1);
  EXPECT_EQ(properties.totalGlobalMemSize, std::uint64_t{16} << 30);
}

TEST(Device, IsFoundByItsBusAddress) {
  char address[16];
  int ordinal = -1;
  ASSERT_EQ(cnrtDeviceGetPCIBusId(address, sizeof address, 0), cnrtSuccess);
  EXPECT_EQ(cnrtDeviceGetByPCIBusId(&ordinal, address), cnrtSuccess);
  EXPECT_EQ(ordinal, 0);
  EXPECT_EQ(cnrtDeviceGetByPCIBusId(&ordinal, "0000:3b:00.0"), cnrtErrorDeviceInvalid);
  EXPECT_EQ(cnrtDeviceGetByPCIBusId(&ordinal, "card"), cnrtErrorArgsInvalid);
}

TEST(Hints, OfTheDeviceReadBack) {
  std::uint32_t flags = 0;
  EXPECT_EQ(cnrtSetDeviceFlag(cnrtDeviceScheduleYield), cnrtSuccess);
  EXPECT_EQ(cnrtSetDeviceFlag(cnrtDeviceFlagsMaxNum), cnrtErrorArgsInvalid);
  cnrtGetDeviceFlag(&flags);
  EXPECT_EQ(flags, cnrtDeviceScheduleYield);

  std::int64_t records = 0;
  EXPECT_EQ(cnrtDeviceSetConfig(cnrtDeviceConfigPrintfFifoNum, 512), cnrtSuccess);
  cnrtDeviceGetConfig(&records, cnrtDeviceConfigPrintfFifoNum);
  EXPECT_EQ(records, 512);
  EXPECT_EQ(cnrtDeviceGetConfig(&records, cnrtDeviceConfigReserved), cnrtErrorArgsInvalid);
}

TEST(Hints, OfAQueueAreItsOwnUntilCopied) {
  cnrtQueue* first = nullptr;
  cnrtQueue* second = nullptr;
  cnrtQueueCreate(&first);
  cnrtQueueCreate(&second);
  const auto windowOf = [](cnrtQueue_t queue) {
    cnrtQueueAttrValue_t value = {};
    EXPECT_EQ(cnrtQueueGetAttribute(queue, cnrtQueueAttributeAccessPolicyWindow, &value),
              cnrtSuccess);
    return value.accessPolicyWindow.numBytes;
  };
  cnrtQueueAttrValue_t value = {};
  value.accessPolicyWindow.numBytes = 96;
  cnrtQueueSetAttribute(first, cnrtQueueAttributeAccessPolicyWindow, &value);
  EXPECT_EQ(windowOf(second), 0U);
  cnrtQueueCopyAttributes(second, first);
  EXPECT_EQ(windowOf(second), 96U);
  cnrtQueueDestroy(first);
  EXPECT_EQ(cnrtQueueCopyAttributes(second, first), cnrtErrorArgsInvalid);
  cnrtQueueDestroy(second);
}

TEST(Capture, IsNeverUnderWay) {
  cnrtQueueCaptureStatus_t status = cnrtQueueCaptureStatusActive;
  EXPECT_EQ(cnrtQueueGetCaptureInfo(nullptr, &status, nullptr, nullptr, nullptr, nullptr),
            cnrtSuccess);
  EXPECT_EQ(status, cnrtQueueCaptureStatusNone);
  cnrtQueueCaptureMode_t mode = cnrtQueueCaptureModeRelaxed;
  cnrtThreadExchangeQueueCaptureMode(&mode);
  EXPECT_EQ(mode, cnrtQueueCaptureModeGlobal);
  cnrtThreadExchangeQueueCaptureMode(&mode);
  EXPECT_EQ(mode, cnrtQueueCaptureModeRelaxed);
}

}  // namespace
