// Tensors, under the vendor's names. Its headers in aten lead here.
#pragma once

#include <ATen/ATen.h>
#include <cnnl.h>

#include "core.h"

#define TORCH_MLU_CHECK(...) TORCH_CHECK(__VA_ARGS__)
#define TORCH_CNNL_CHECK(call) TORCH_CHECK((call) == CNNL_STATUS_SUCCESS, #call " has failed")

// NOLINTBEGIN(readability-identifier-naming, misc-unused-using-decls): these are the vendor's
namespace torch_mlu {

inline void* mlu_data_ptr(c10::TensorImpl* tensor) {
  TORCH_CHECK(tensor->device().is_privateuseone(), "expected a tensor on mlu, but it is on ",
              tensor->device());
  return tensor->mutable_data();
}

// Older releases have these as methods. It adds no data, and no object of it is ever made.
struct MLUTensorImpl : c10::TensorImpl {
  MLUTensorImpl() = delete;

  void* mlu_data_ptr() { return torch_mlu::mlu_data_ptr(this); }
  void* cnnlMalloc() { return mlu_data_ptr(); }
};

inline MLUTensorImpl* getMluTensorImpl(const at::Tensor& tensor) {
  return static_cast<MLUTensorImpl*>(tensor.unsafeGetTensorImpl());
}

inline at::Tensor cnnl_contiguous(const at::Tensor& tensor,
                                  c10::MemoryFormat format = c10::MemoryFormat::Contiguous) {
  return tensor.defined() ? tensor.contiguous(format) : tensor;
}

inline c10::MemoryFormat get_channels_last_memory_format(std::int64_t dimensions) {
  TORCH_CHECK(dimensions == 4 || dimensions == 5, "channels last needs 4 or 5 dimensions");
  return dimensions == 4 ? c10::MemoryFormat::ChannelsLast : c10::MemoryFormat::ChannelsLast3d;
}

inline cnnlDataType_t getCnnlDataType(c10::ScalarType type) {
  switch (type) {
    case at::kHalf: return CNNL_DTYPE_HALF;
    case at::kBFloat16: return CNNL_DTYPE_BFLOAT16;
    case at::kFloat: return CNNL_DTYPE_FLOAT;
    case at::kDouble: return CNNL_DTYPE_DOUBLE;
    case at::kChar: return CNNL_DTYPE_INT8;
    case at::kByte: return CNNL_DTYPE_UINT8;
    case at::kShort: return CNNL_DTYPE_INT16;
    case at::kInt: return CNNL_DTYPE_INT32;
    case at::kLong: return CNNL_DTYPE_INT64;
    case at::kBool: return CNNL_DTYPE_BOOL;
    default: TORCH_CHECK(false, "CNNL has no type for ", type);
  }
}
inline cnnlDataType_t getCnnlDataType(caffe2::TypeMeta type) {
  return getCnnlDataType(type.toScalarType());
}
inline cnnlDataType_t getCnnlType(const c10::TensorImpl* tensor) {
  return getCnnlDataType(tensor->dtype());
}

inline cnrtDataType_t toCnrtDtype(caffe2::TypeMeta type) {
  switch (type.toScalarType()) {
    case at::kHalf: return CNRT_FLOAT16;
    case at::kFloat: return CNRT_FLOAT32;
    case at::kDouble: return CNRT_FLOAT64;
    case at::kChar: return CNRT_INT8;
    case at::kByte: return CNRT_UINT8;
    case at::kShort: return CNRT_INT16;
    case at::kInt: return CNRT_INT32;
    case at::kLong: return CNRT_INT64;
    case at::kBool: return CNRT_BOOL;
    default: TORCH_CHECK(false, "CNRT has no type for ", type);
  }
}

namespace cnnl::ops {
using torch_mlu::cnnl_contiguous;
}  // namespace cnnl::ops
namespace ops {
using torch_mlu::cnnl_contiguous;
}  // namespace ops

}  // namespace torch_mlu
// NOLINTEND(readability-identifier-naming, misc-unused-using-decls)
