// Tensor descriptors.
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "cnnl/live_objects.h"

// NOLINTNEXTLINE(readability-identifier-naming): the vendor's name
struct cnnlTensorStruct {
  cnnlTensorLayout_t layout = CNNL_LAYOUT_ARRAY;
  cnnlDataType_t dtype = CNNL_DTYPE_FLOAT;
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
  int64_t elementCount = 0;
  cnnlDataType_t onChipType = CNNL_DTYPE_INVALID;
  int position = 0;
  float scale = 1;
};

namespace {

using Tensors = bangcc::LiveObjects<cnnlTensorStruct>;

// Zero for what is no type.
size_t sizeOf(cnnlDataType_t dtype) {
  switch (dtype) {
    case CNNL_DTYPE_INT8:
    case CNNL_DTYPE_UINT8:
    case CNNL_DTYPE_BOOL: return 1;
    case CNNL_DTYPE_HALF:
    case CNNL_DTYPE_BFLOAT16:
    case CNNL_DTYPE_INT16:
    case CNNL_DTYPE_UINT16: return 2;
    case CNNL_DTYPE_FLOAT:
    case CNNL_DTYPE_INT31:
    case CNNL_DTYPE_INT32:
    case CNNL_DTYPE_UINT32:
    case CNNL_DTYPE_COMPLEX_HALF: return 4;
    case CNNL_DTYPE_DOUBLE:
    case CNNL_DTYPE_INT64:
    case CNNL_DTYPE_UINT64:
    case CNNL_DTYPE_COMPLEX_FLOAT: return 8;
    case CNNL_DTYPE_INVALID: break;
  }
  return 0;
}

template <class Size>
cnnlStatus_t setShape(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t layout,
                      cnnlDataType_t dtype, int rank, const Size* sizes,
                      std::optional<const Size*> strides) {
  return Tensors::with(tensor, [&] {
    if (layout > CNNL_LAYOUT_NCL || sizeOf(dtype) == 0 || rank < 0 ||
        (rank > 0 && (sizes == nullptr || strides == nullptr)))
      return false;
    std::vector<int64_t> steps(rank);
    int64_t count = 1;
    for (int axis = rank; axis-- > 0;) {
      steps[axis] = strides ? (*strides)[axis] : count;
      if (sizes[axis] < 0 || __builtin_mul_overflow(count, sizes[axis], &count)) return false;
    }
    tensor->layout = layout;
    tensor->dtype = dtype;
    tensor->sizes.assign(sizes, sizes + rank);
    tensor->strides = std::move(steps);
    tensor->elementCount = count;
    return true;
  });
}

template <class T>
void giveIfWanted(T* result, T value) {
  if (result != nullptr) *result = value;
}

// False if a value does not fit.
template <class Size>
bool giveAxes(Size* results, const std::vector<int64_t>& values) {
  if (results == nullptr) return true;
  if (!std::ranges::all_of(values, [](int64_t value) { return std::in_range<Size>(value); }))
    return false;
  std::ranges::copy(values, results);
  return true;
}

template <class Size>
cnnlStatus_t getShape(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t* layout,
                      cnnlDataType_t* dtype, int* rank, Size* sizes, Size* strides) {
  return Tensors::with(tensor, [&] {
    giveIfWanted(layout, tensor->layout);
    giveIfWanted(dtype, tensor->dtype);
    giveIfWanted(rank, static_cast<int>(tensor->sizes.size()));
    return giveAxes(sizes, tensor->sizes) && giveAxes(strides, tensor->strides);
  });
}

// For a use that cannot fail.
template <class Use>
cnnlStatus_t withTensor(cnnlTensorDescriptor_t tensor, Use use) {
  return Tensors::with(tensor, [&] {
    use();
    return true;
  });
}

}  // namespace

cnnlStatus_t cnnlGetSizeOfDataType(cnnlDataType_t dtype, size_t* bytes) {
  if (bytes == nullptr || sizeOf(dtype) == 0) return CNNL_STATUS_BAD_PARAM;
  *bytes = sizeOf(dtype);
  return CNNL_STATUS_SUCCESS;
}

cnnlStatus_t cnnlCreateTensorDescriptor(cnnlTensorDescriptor_t* tensor) {
  return Tensors::create(tensor);
}

cnnlStatus_t cnnlDestroyTensorDescriptor(cnnlTensorDescriptor_t tensor) {
  return Tensors::destroy(tensor);
}

cnnlStatus_t cnnlResetTensorDescriptor(cnnlTensorDescriptor_t tensor) {
  return withTensor(tensor, [&] { *tensor = {}; });
}

// The second version of each differs only in the width of its numbers.
#define BANGCC_SHAPE_CALLS(version, Int)                                                           \
  cnnlStatus_t cnnlSetTensorDescriptor##version(cnnlTensorDescriptor_t tensor,                     \
                                                cnnlTensorLayout_t layout, cnnlDataType_t dtype,   \
                                                int rank, const Int* sizes) {                      \
    return setShape<Int>(tensor, layout, dtype, rank, sizes, std::nullopt);                        \
  }                                                                                                \
  cnnlStatus_t cnnlSetTensorDescriptorEx##version(                                                 \
      cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t layout, cnnlDataType_t dtype, int rank,    \
      const Int* sizes, const Int* strides) {                                                      \
    return setShape<Int>(tensor, layout, dtype, rank, sizes, strides);                             \
  }                                                                                                \
  cnnlStatus_t cnnlGetTensorDescriptor##version(cnnlTensorDescriptor_t tensor,                     \
                                                cnnlTensorLayout_t* layout, cnnlDataType_t* dtype, \
                                                int* rank, Int* sizes) {                           \
    return getShape<Int>(tensor, layout, dtype, rank, sizes, nullptr);                             \
  }                                                                                                \
  cnnlStatus_t cnnlGetTensorDescriptorEx##version(                                                 \
      cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t* layout, cnnlDataType_t* dtype, int* rank, \
      Int* sizes, Int* strides) {                                                                  \
    return getShape<Int>(tensor, layout, dtype, rank, sizes, strides);                             \
  }
BANGCC_SHAPE_CALLS(, int)
BANGCC_SHAPE_CALLS(_v2, int64_t)

size_t cnnlGetTensorElementNum(cnnlTensorDescriptor_t tensor) {
  size_t count = 0;
  withTensor(tensor, [&] { count = tensor->elementCount; });
  return count;
}

cnnlStatus_t cnnlSetTensorDescriptorOnchipDataType(cnnlTensorDescriptor_t tensor,
                                                   cnnlDataType_t dtype) {
  return withTensor(tensor, [&] { tensor->onChipType = dtype; });
}

cnnlStatus_t cnnlGetTensorDescriptorOnchipDataType(cnnlTensorDescriptor_t tensor,
                                                   cnnlDataType_t* dtype) {
  return withTensor(tensor, [&] { giveIfWanted(dtype, tensor->onChipType); });
}

cnnlStatus_t cnnlSetTensorDescriptorPosition(cnnlTensorDescriptor_t tensor, int position) {
  return withTensor(tensor, [&] { tensor->position = position; });
}

cnnlStatus_t cnnlGetTensorDescriptorPosition(cnnlTensorDescriptor_t tensor, int* position) {
  return cnnlGetTensorDescriptorPositionAndScale(tensor, position, nullptr);
}

cnnlStatus_t cnnlSetTensorDescriptorPositionAndScale(cnnlTensorDescriptor_t tensor, int position,
                                                     float scale) {
  return withTensor(tensor, [&] {
    tensor->position = position;
    tensor->scale = scale;
  });
}

cnnlStatus_t cnnlGetTensorDescriptorPositionAndScale(cnnlTensorDescriptor_t tensor, int* position,
                                                     float* scale) {
  return withTensor(tensor, [&] {
    giveIfWanted(position, tensor->position);
    giveIfWanted(scale, tensor->scale);
  });
}
