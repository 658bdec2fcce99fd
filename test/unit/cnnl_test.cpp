#include <cnnl.h>
#include <gtest/gtest.h>

#include <array>

namespace {

TEST(CnnlHandle, HoldsAQueueUntilDestroyed) {
  cnnlHandle_t handle = nullptr;
  cnrtQueue_t queue = nullptr;
  ASSERT_EQ(cnnlCreate(&handle), CNNL_STATUS_SUCCESS);
  cnnlSetQueue(handle, cnrtQueuePerThread);
  cnnlGetQueue(handle, &queue);
  EXPECT_EQ(queue, cnrtQueuePerThread);
  EXPECT_EQ(cnnlDestroy(handle), CNNL_STATUS_SUCCESS);
  EXPECT_STREQ(cnnlGetErrorString(cnnlGetQueue(handle, &queue)), "CNNL_STATUS_BAD_PARAM");
}

class CnnlTensor : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(cnnlCreateTensorDescriptor(&tensor), CNNL_STATUS_SUCCESS); }
  void TearDown() override { EXPECT_EQ(cnnlDestroyTensorDescriptor(tensor), CNNL_STATUS_SUCCESS); }

  cnnlTensorDescriptor_t tensor = nullptr;
  cnnlTensorLayout_t layout = {};
  cnnlDataType_t dtype = {};
  int rank = 0;
};

TEST_F(CnnlTensor, IsDenseWithoutStrides) {
  const std::array given = {2, 3, 5};
  std::array<int64_t, 3> sizes{};
  std::array<int64_t, 3> strides{};
  cnnlSetTensorDescriptor(tensor, CNNL_LAYOUT_NLC, CNNL_DTYPE_BFLOAT16, 3, given.data());
  cnnlGetTensorDescriptorEx_v2(tensor, &layout, &dtype, &rank, sizes.data(), strides.data());
  EXPECT_EQ(std::tuple(layout, dtype, rank), std::tuple(CNNL_LAYOUT_NLC, CNNL_DTYPE_BFLOAT16, 3));
  EXPECT_EQ(sizes, (std::array<int64_t, 3>{2, 3, 5}));
  EXPECT_EQ(strides, (std::array<int64_t, 3>{15, 5, 1}));
  EXPECT_EQ(cnnlGetTensorElementNum(tensor), 30U);
  size_t bytes = 0;
  cnnlGetSizeOfDataType(dtype, &bytes);
  EXPECT_EQ(bytes, 2U);
}

TEST_F(CnnlTensor, KeepsItsStridesAfterABadShape) {
  const std::array sizes = {4, 2};
  const std::array given = {1, 8};
  const std::array negative = {4, -2};
  std::array<int, 2> strides{};
  cnnlSetTensorDescriptorEx(tensor, CNNL_LAYOUT_NC, CNNL_DTYPE_HALF, 2, sizes.data(), given.data());
  EXPECT_EQ(cnnlSetTensorDescriptor(tensor, CNNL_LAYOUT_NC, CNNL_DTYPE_HALF, 2, negative.data()),
            CNNL_STATUS_BAD_PARAM);
  EXPECT_EQ(
      cnnlSetTensorDescriptorEx(tensor, CNNL_LAYOUT_NC, CNNL_DTYPE_HALF, 2, sizes.data(), nullptr),
      CNNL_STATUS_BAD_PARAM);
  cnnlGetTensorDescriptorEx(tensor, nullptr, nullptr, nullptr, nullptr, strides.data());
  EXPECT_EQ(strides, given);
}

TEST_F(CnnlTensor, DoesNotCutALongSizeShort) {
  const int64_t given = int64_t{1} << 33;
  int size = 0;
  cnnlSetTensorDescriptor_v2(tensor, CNNL_LAYOUT_ARRAY, CNNL_DTYPE_INT8, 1, &given);
  EXPECT_EQ(cnnlGetTensorElementNum(tensor), static_cast<size_t>(given));
  EXPECT_EQ(cnnlGetTensorDescriptor(tensor, &layout, &dtype, &rank, &size), CNNL_STATUS_BAD_PARAM);
}

TEST_F(CnnlTensor, KeepsItsQuantizationUntilReset) {
  int position = 0;
  float scale = 0;
  cnnlSetTensorDescriptorPositionAndScale(tensor, -3, 1.5F);
  cnnlGetTensorDescriptorPositionAndScale(tensor, &position, &scale);
  EXPECT_EQ(std::pair(position, scale), std::pair(-3, 1.5F));
  cnnlResetTensorDescriptor(tensor);
  cnnlGetTensorDescriptorPosition(tensor, &position);
  EXPECT_EQ(position, 0);
}

}  // namespace
