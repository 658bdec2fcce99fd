#include <cn_api.h>
#include <cndev.h>
#include <cnrt.h>
#include <gtest/gtest.h>

namespace {

// No kernel is registered here, so the device is the default: an MLU270.
TEST(Driver, DescribesTheDevice) {
  CNcontext context = nullptr;
  CNdev device = 9;
  ASSERT_EQ(cnInit(0), CN_SUCCESS);
  ASSERT_EQ(cnDeviceGet(&device, 0), CN_SUCCESS);
  ASSERT_EQ(cnSharedContextAcquire(&context, device), CN_SUCCESS);
  int value = 0;
  EXPECT_EQ(cnDeviceGetAttribute(&value, CN_DEVICE_ATTRIBUTE_NRAM_SIZE_PER_CORE, device),
            CN_SUCCESS);
  EXPECT_EQ(value, 512 * 1024);
  for (const CNdevice_attribute absent :
       {CN_DEVICE_ATTRIBUTE_MAX_L2_CACHE_SIZE, CN_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE,
        CN_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, CN_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH}) {
    EXPECT_EQ(cnDeviceGetAttribute(&value, absent, device), CN_SUCCESS);
    EXPECT_EQ(value, 0);
  }
  for (const auto& [type, expected] :
       {std::pair(CN_KERNEL_CLASS_BLOCK, 16), std::pair(CN_KERNEL_CLASS_UNION2, 2),
        std::pair(CN_KERNEL_CLASS_UNION8, 0)}) {
    EXPECT_EQ(cnGetCtxMaxParallelUnionTasks(context, type, &value), CN_SUCCESS);
    EXPECT_EQ(value, expected);
  }
  CNctxConfigParam config;
  EXPECT_EQ(cnGetCtxConfigParam(context, CN_CTX_CONFIG_VISIBLE_CLUSTER, &config), CN_SUCCESS);
  EXPECT_EQ(config.visibleCluster, 0xf);
  EXPECT_EQ(cnGetCtxConfigParam(context, CN_CTX_CONFIG_UNION_LIMIT, &config), CN_SUCCESS);
  EXPECT_EQ(config.unionLimit, CN_KERNEL_CLASS_UNION4);
  EXPECT_EQ(cnSetCtxConfigParam(context, CN_CTX_CONFIG_UNION_LIMIT, &config), CN_SUCCESS);
  config.unionLimit = CN_KERNEL_CLASS_UNION;
  EXPECT_EQ(cnSetCtxConfigParam(context, CN_CTX_CONFIG_UNION_LIMIT, &config),
            CN_OPS_ERROR_NOT_SUPPORTED);
}

TEST(Driver, RefusesWhatItCannotAnswer) {
  const cnrtRet_t pending = cnrtSetDevice(1);
  int value = 7;
  CNdev device = 0;
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): no attribute has this number
  EXPECT_EQ(cnDeviceGetAttribute(&value, CNdevice_attribute{}, 0), CN_OPS_ERROR_NOT_SUPPORTED);
  EXPECT_EQ(cnDeviceGetAttribute(&value, CN_DEVICE_ATTRIBUTE_MAX_CLUSTER_COUNT, 1),
            CN_ERROR_INVALID_VALUE);
  EXPECT_EQ(cnGetCtxMaxParallelUnionTasks(nullptr, CN_KERNEL_CLASS_BLOCK, &value),
            CN_ERROR_INVALID_VALUE);
  EXPECT_EQ(cnDeviceGet(&device, 1), CN_ERROR_INVALID_VALUE);
  EXPECT_EQ(value, 7);
  EXPECT_EQ(cnrtGetLastError(), pending);
}

TEST(Driver, GivesThePublishedPeaks) {
  int kilohertz = 0;
  EXPECT_EQ(cnDeviceGetAttribute(&kilohertz, CN_DEVICE_ATTRIBUTE_CLUSTER_CLOCK_RATE, 0),
            CN_SUCCESS);
  EXPECT_EQ(kilohertz, 1000000);
  cndevDDRInfo_t memory{};
  EXPECT_EQ(cndevGetDDRInfo(&memory, 0), CNDEV_SUCCESS);
  EXPECT_EQ(memory.bandWidth, 102);
  EXPECT_EQ(memory.bandWidthDecimal, 4);
  cndevDeviceMaxPerformance_t peak{};
  EXPECT_EQ(cndevGetDeviceMaxPerformance(&peak, 1), CNDEV_ERROR_INVALID_DEVICE_ID);
  EXPECT_EQ(cndevGetDeviceMaxPerformance(&peak, 0), CNDEV_SUCCESS);
  EXPECT_EQ(peak.fp32Vector, 64);
}

}  // namespace
