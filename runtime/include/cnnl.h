/* The handle and tensor descriptors of the vendor's operator library, in libcnnl. Valid C. */
#ifndef BANGCC_CNNL_H
#define BANGCC_CNNL_H

#include "cn_api.h"
#include "cnrt.h"

#define CNNL_DIM_MAX 8
#define CNNL_WIN_API

/* NOLINTBEGIN(performance-enum-size): C has no narrow enums */
typedef enum {
  CNNL_STATUS_SUCCESS = 0,
  CNNL_STATUS_NOT_INITIALIZED = 1,
  CNNL_STATUS_ALLOC_FAILED = 2,
  CNNL_STATUS_BAD_PARAM = 3,
  CNNL_STATUS_INTERNAL_ERROR = 4,
  CNNL_STATUS_ARCH_MISMATCH = 5,
  CNNL_STATUS_EXECUTION_FAILED = 6,
  CNNL_STATUS_NOT_SUPPORTED = 7,
  CNNL_STATUS_NUMERICAL_OVERFLOW = 8
} cnnlStatus_t;

typedef enum {
  CNNL_LAYOUT_NCHW = 0,
  CNNL_LAYOUT_NHWC = 1,
  CNNL_LAYOUT_HWCN = 2,
  CNNL_LAYOUT_NDHWC = 3,
  CNNL_LAYOUT_ARRAY = 4,
  CNNL_LAYOUT_NCDHW = 5,
  CNNL_LAYOUT_TNC = 6,
  CNNL_LAYOUT_NTC = 7,
  CNNL_LAYOUT_NC = 8,
  CNNL_LAYOUT_NLC = 9,
  CNNL_LAYOUT_NCL = 10
} cnnlTensorLayout_t;

typedef enum {
  CNNL_DTYPE_INVALID = 0,
  CNNL_DTYPE_HALF = 1,
  CNNL_DTYPE_FLOAT = 2,
  CNNL_DTYPE_INT8 = 3,
  CNNL_DTYPE_INT16 = 4,
  CNNL_DTYPE_INT31 = 5,
  CNNL_DTYPE_INT32 = 6,
  CNNL_DTYPE_UINT8 = 7,
  CNNL_DTYPE_BOOL = 8,
  CNNL_DTYPE_INT64 = 9,
  CNNL_DTYPE_UINT32 = 11,
  CNNL_DTYPE_UINT64 = 12,
  CNNL_DTYPE_UINT16 = 13,
  CNNL_DTYPE_DOUBLE = 14,
  CNNL_DTYPE_COMPLEX_HALF = 15,
  CNNL_DTYPE_COMPLEX_FLOAT = 16,
  CNNL_DTYPE_BFLOAT16 = 17
} cnnlDataType_t;
/* NOLINTEND(performance-enum-size) */

typedef struct cnnlContext* cnnlHandle_t;
typedef struct cnnlTensorStruct* cnnlTensorDescriptor_t;

#include "bangcc/cnnl_unimplemented.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

const char* cnnlGetErrorString(cnnlStatus_t status);
cnnlStatus_t cnnlGetSizeOfDataType(cnnlDataType_t dtype, size_t* bytes);

/* A handle holds a queue, which is at first the default one. */
cnnlStatus_t cnnlCreate(cnnlHandle_t* handle);
cnnlStatus_t cnnlDestroy(cnnlHandle_t handle);
cnnlStatus_t cnnlSetQueue(cnnlHandle_t handle, cnrtQueue_t queue);
cnnlStatus_t cnnlGetQueue(cnnlHandle_t handle, cnrtQueue_t* queue);
cnnlStatus_t cnnlUpdateContextInformation(cnnlHandle_t handle);

/* Strides count elements. Without them a tensor is dense, and its last axis varies fastest. A call
 * that gets a descriptor's members skips each NULL result. */
cnnlStatus_t cnnlCreateTensorDescriptor(cnnlTensorDescriptor_t* tensor);
cnnlStatus_t cnnlDestroyTensorDescriptor(cnnlTensorDescriptor_t tensor);
cnnlStatus_t cnnlResetTensorDescriptor(cnnlTensorDescriptor_t tensor);
cnnlStatus_t cnnlSetTensorDescriptor(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t layout,
                                     cnnlDataType_t dtype, int rank, const int* sizes);
cnnlStatus_t cnnlSetTensorDescriptorEx(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t layout,
                                       cnnlDataType_t dtype, int rank, const int* sizes,
                                       const int* strides);
cnnlStatus_t cnnlGetTensorDescriptor(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t* layout,
                                     cnnlDataType_t* dtype, int* rank, int* sizes);
cnnlStatus_t cnnlGetTensorDescriptorEx(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t* layout,
                                       cnnlDataType_t* dtype, int* rank, int* sizes, int* strides);
cnnlStatus_t cnnlSetTensorDescriptor_v2(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t layout,
                                        cnnlDataType_t dtype, int rank, const int64_t* sizes);
cnnlStatus_t cnnlSetTensorDescriptorEx_v2(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t layout,
                                          cnnlDataType_t dtype, int rank, const int64_t* sizes,
                                          const int64_t* strides);
cnnlStatus_t cnnlGetTensorDescriptor_v2(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t* layout,
                                        cnnlDataType_t* dtype, int* rank, int64_t* sizes);
cnnlStatus_t cnnlGetTensorDescriptorEx_v2(cnnlTensorDescriptor_t tensor, cnnlTensorLayout_t* layout,
                                          cnnlDataType_t* dtype, int* rank, int64_t* sizes,
                                          int64_t* strides);
size_t cnnlGetTensorElementNum(cnnlTensorDescriptor_t tensor);

/* How a tensor of integers is quantized. */
cnnlStatus_t cnnlSetTensorDescriptorOnchipDataType(cnnlTensorDescriptor_t tensor,
                                                   cnnlDataType_t dtype);
cnnlStatus_t cnnlGetTensorDescriptorOnchipDataType(cnnlTensorDescriptor_t tensor,
                                                   cnnlDataType_t* dtype);
cnnlStatus_t cnnlSetTensorDescriptorPosition(cnnlTensorDescriptor_t tensor, int position);
cnnlStatus_t cnnlGetTensorDescriptorPosition(cnnlTensorDescriptor_t tensor, int* position);
cnnlStatus_t cnnlSetTensorDescriptorPositionAndScale(cnnlTensorDescriptor_t tensor, int position,
                                                     float scale);
cnnlStatus_t cnnlGetTensorDescriptorPositionAndScale(cnnlTensorDescriptor_t tensor, int* position,
                                                     float* scale);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
