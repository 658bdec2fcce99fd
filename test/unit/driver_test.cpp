#include <cn_api.h>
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
  cnrtGetLastError();
  int value = 7;
  CNdev device = 0;
  EXPECT_EQ(cnDeviceGetAttribute(&value, CN_DEVICE_ATTRIBUTE_CLUSTER_CLOCK_RATE, 0),
            CN_OPS_ERROR_NOT_SUPPORTED);
  EXPECT_EQ(cnDeviceGetAttribute(&value, CN_DEVICE_ATTRIBUTE_MAX_CLUSTER_COUNT, 1),
            CN_ERROR_INVALID_VALUE);
  EXPECT_EQ(cnGetCtxMaxParallelUnionTasks(nullptr, CN_KERNEL_CLASS_BLOCK, &value),
            CN_ERROR_INVALID_VALUE);
  EXPECT_EQ(cnDeviceGet(&device, 1), CN_ERROR_INVALID_VALUE);
  EXPECT_EQ(value, 7);
  EXPECT_EQ(cnrtGetLastError(), cnrtSuccess);
}

}  // namespace
