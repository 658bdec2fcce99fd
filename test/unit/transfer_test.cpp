#include <bangcc/on_chip.h>
#include <gtest/gtest.h>

#include <array>

#include "../../samples/sample.h"

namespace {

using sample::DeviceArray;

TEST(HostTransfer, RowsAreAllCopiedOrNone) {
  const DeviceArray<int> device(std::vector(5, 0));
  const std::array host = {1, 2, 3, 4, 5, 6};
  EXPECT_EQ(cnrtMemcpy2D(device.get(), 12, host.data(), 8, 8, 3, cnrtMemcpyHostToDev),
            cnrtErrorArgsInvalid);
  EXPECT_EQ(device.read(), std::vector(5, 0));
  EXPECT_EQ(cnrtMemcpy2D(device.get(), 12, host.data(), 8, 8, 2, cnrtMemcpyHostToDev), cnrtSuccess);
  EXPECT_EQ(device.read(), std::vector({1, 2, 0, 3, 4}));
}

TEST(HostTransfer, FillsCountElements) {
  const DeviceArray<std::uint32_t> device(3);
  EXPECT_EQ(cnrtMemsetD8(device.get(), 1, 12), cnrtSuccess);
  EXPECT_EQ(cnrtMemsetD32(device.get(), 0x12345678, 2), cnrtSuccess);
  EXPECT_EQ(cnrtMemsetD32(device.get(), 0, 4), cnrtErrorArgsInvalid);
  EXPECT_EQ(cnrtMemsetD32(device.get(), 0, (SIZE_MAX / 4) + 2), cnrtErrorArgsInvalid);
  EXPECT_EQ(device.read(), std::vector<std::uint32_t>({0x12345678, 0x12345678, 0x01010101}));
}

TEST(HostTransfer, HostFunctionsRunInQueueOrder) {
  cnrtQueue_t queue = nullptr;
  ASSERT_EQ(cnrtQueueCreateWithPriority(&queue, 0, 3), cnrtSuccess);
  const DeviceArray<int> device(1);
  int value = 0;
  EXPECT_EQ(cnrtMemsetD8Async(device.get(), 1, 4, queue), cnrtSuccess);
  EXPECT_EQ(cnrtMemcpyAsync_V3(&value, device.get(), 4, queue, cnrtMemcpyDevToHost), cnrtSuccess);
  EXPECT_EQ(cnrtInvokeHostFunc(
                queue, [](void* data) { *static_cast<int*>(data) *= 2; }, &value),
            cnrtSuccess);
  EXPECT_EQ(cnrtQueueSync(queue), cnrtSuccess);
  EXPECT_EQ(value, 0x02020202);
  EXPECT_EQ(cnrtQueueDestroy(queue), cnrtSuccess);
}

TEST(HostTransfer, SymbolsAreWholeVariables) {
  static std::array table = {1, 2, 3};
  const bangcc::GdramVariable variable(&table, sizeof table, "table", bangcc::Site::here(), false);
  std::array host = {8, 9};
  void* address = nullptr;
  EXPECT_EQ(cnrtMemcpyToSymbol(&table, host.data(), 8, 4, cnrtMemcpyHostToDev), cnrtSuccess);
  EXPECT_EQ(cnrtMemcpyToSymbol(&table, host.data(), 8, 8, cnrtMemcpyHostToDev),
            cnrtErrorArgsInvalid);
  EXPECT_EQ(cnrtMemcpyFromSymbol(host.data(), &table, 8, 0, cnrtMemcpyDevToHost), cnrtSuccess);
  EXPECT_EQ(host, (std::array{1, 8}));
  EXPECT_EQ(cnrtGetSymbolAddress(&address, &table[1]), cnrtErrorInvalidSymbol);
  EXPECT_EQ(cnrtGetSymbolAddress(&address, DeviceArray<int>(1).get()), cnrtErrorInvalidSymbol);
  EXPECT_EQ(cnrtGetSymbolAddress(&address, &table), cnrtSuccess);
  EXPECT_EQ(address, &table);
}

TEST(HostTransfer, AConstSymbolIsOnlyRead) {
  static const int constant = 5;
  const bangcc::GdramVariable variable(&constant, sizeof constant, "constant", bangcc::Site::here(),
                                       true);
  int host = 0;
  EXPECT_EQ(cnrtMemcpyToSymbol(&constant, &host, sizeof host, 0, cnrtMemcpyHostToDev),
            cnrtErrorArgsInvalid);
  EXPECT_EQ(cnrtMemcpyFromSymbol(&host, &constant, sizeof host, 0, cnrtMemcpyDevToHost),
            cnrtSuccess);
  EXPECT_EQ(host, 5);
}

TEST(HostTransfer, PointersKnowTheirAllocation) {
  const DeviceArray<char> device(100);
  void* pinned = nullptr;
  ASSERT_EQ(cnrtHostMalloc(&pinned, 50), cnrtSuccess);
  const auto kindOf = [](const void* pointer) {
    cnrtPointerAttributes_t attributes;
    EXPECT_EQ(cnrtPointerGetAttributes(&attributes, pointer), cnrtSuccess);
    return std::pair<cnrtMemType_t, int>(attributes.type, attributes.size);
  };
  EXPECT_EQ(kindOf(device.get() + 99), std::pair(cnrtMemTypeDevice, 100));
  EXPECT_EQ(kindOf(static_cast<char*>(pinned) + 49), std::pair(cnrtMemTypeHost, 50));
  EXPECT_EQ(kindOf(device.get() + 100), std::pair(cnrtMemTypeUnregistered, 0));
  EXPECT_EQ(kindOf(&device), std::pair(cnrtMemTypeUnregistered, 0));
  EXPECT_EQ(cnrtFreeHost(pinned), cnrtSuccess);
}

}  // namespace
