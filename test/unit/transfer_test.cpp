#include <bangcc/on_chip.h>
#include <gtest/gtest.h>

#include <array>
#include <numeric>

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

TEST(HostTransfer, BoxesGoFromCornerToCorner) {
  std::vector<char> host(60);
  std::iota(host.begin(), host.end(), 0);
  const DeviceArray<char> device(std::vector<char>(12, -1));
  cnrtMemcpy3dParam_t copy = {};
  copy.srcPtr = {5, host.data(), 5, 4};
  copy.srcPos = {2, 1, 1};
  copy.dst = device.get();
  copy.dstPtr = {3, nullptr, 3, 2};
  copy.extent = {.depth = 2, .height = 2, .width = 2};
  copy.dir = cnrtMemcpyHostToDev;
  EXPECT_EQ(cnrtMemcpy3DAsync(&copy, nullptr), cnrtSuccess);
  EXPECT_EQ(cnrtQueueSync(nullptr), cnrtSuccess);
  EXPECT_EQ(device.read(), std::vector<char>({27, 28, -1, 32, 33, -1, 47, 48, -1, 52, 53, -1}));
  copy.extent.height = 3;
  EXPECT_EQ(cnrtMemcpy3D(&copy), cnrtErrorArgsInvalid);
}

TEST(HostTransfer, ImpossibleCopiesHaveTheVendorsCodes) {
  const int from = 1;
  int to = 0;
  const auto noDirection = static_cast<cnrtMemTransDir_t>(cnrtMemcpyNoDirection + 1);
  EXPECT_EQ(cnrtMemcpy(&to, &from, 4, noDirection), cnrtErrorMemcpyDirectionInvalid);
  for (const cnrtMemTransDir_t direction : {cnrtMemcpyHostToHost, cnrtMemcpyNoDirection})
    EXPECT_EQ(cnrtMemcpyAsync(&to, &from, 4, nullptr, direction), cnrtErrorMemcpyDirectionInvalid);
  EXPECT_EQ(cnrtMemcpy2D(&to, 4, &from, 4, 4, 0, cnrtMemcpyHostToHost), cnrtErrorArgsInvalid);
  EXPECT_EQ(cnrtMemcpyPeer(&to, 1, &from, 0, 4), cnrtErrorDeviceInvalid);
  EXPECT_EQ(cnrtQueueSync(nullptr), cnrtSuccess);
  EXPECT_EQ(to, 0);
}

TEST(HostTransfer, QueuedMemoryLastsForTheWorkBeforeItsFree) {
  const std::array host = {1, 2, 3, 4};
  const DeviceArray<int> result(2);
  void* memory = nullptr;
  ASSERT_EQ(cnrtMemAllocAsync(&memory, 8, nullptr), cnrtSuccess);
  EXPECT_EQ(cnrtMemcpy2DAsync(memory, 4, host.data(), 8, 4, 2, cnrtMemcpyHostToDev, nullptr),
            cnrtSuccess);
  EXPECT_EQ(cnrtMemcpyPeerAsync(result.get(), 0, memory, 0, 8, nullptr), cnrtSuccess);
  EXPECT_EQ(cnrtMemFreeAsync(memory, nullptr), cnrtSuccess);
  EXPECT_EQ(cnrtQueueSync(nullptr), cnrtSuccess);
  EXPECT_EQ(result.read(), std::vector({1, 3}));
  EXPECT_NE(cnrtMemset(memory, 0, 8), cnrtSuccess);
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
  EXPECT_EQ(cnrtInvokeHostFunc(queue, [](void* data) { *static_cast<int*>(data) *= 2; }, &value),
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
  cnrtMemcpyToSymbolAsync_V2(&table, host.data(), 4, 8, cnrtMemcpyHostToDev, nullptr);
  cnrtMemcpyFromSymbolAsync_V2(host.data(), &table, 8, 4, cnrtMemcpyDevToHost, nullptr);
  EXPECT_EQ(cnrtQueueSync(nullptr), cnrtSuccess);
  EXPECT_EQ(host, (std::array{8, 1}));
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
