/* The operators of CNNL that public projects call, none of which bangcc has, and what they take. */
#ifndef BANGCC_CNNL_UNIMPLEMENTED_H
#define BANGCC_CNNL_UNIMPLEMENTED_H

#include "unimplemented.h"

/* Nothing reads these, so their numbers need not be the vendor's. */
/* NOLINTBEGIN(performance-enum-size): C has no narrow enums */
typedef enum { CNNL_POINTER_MODE_HOST, CNNL_POINTER_MODE_DEVICE } cnnlPointerMode_t;
typedef enum { CNNL_COMPUTATION_FAST, CNNL_COMPUTATION_HIGH_PRECISION } cnnlComputationPreference_t;
typedef enum { CNNL_NOT_PROPAGATE_NAN, CNNL_PROPAGATE_NAN } cnnlNanPropagation_t;
typedef enum { CNNL_OP_TENSOR_ADD, CNNL_OP_TENSOR_SUB, CNNL_OP_TENSOR_MUL } cnnlOpTensorDesc_t;
typedef enum {
  CNNL_MATMUL_DESC_COMPUTE_TYPE,
  CNNL_MATMUL_DESC_TRANSA,
  CNNL_MATMUL_DESC_TRANSB,
  CNNL_MATMUL_ALLOW_TF32,
  CNNL_MATMUL_USE_STRIDE
} cnnlMatMulDescAttribute_t;
typedef enum {
  CNNL_ACTIVATION_SIGMOID,
  CNNL_ACTIVATION_RELU,
  CNNL_ACTIVATION_TANH,
  CNNL_ACTIVATION_GELU
} cnnlActivationMode_t;
typedef enum { CNNL_SOFTMAX_FAST, CNNL_SOFTMAX_ACCURATE, CNNL_SOFTMAX_LOG } cnnlSoftmaxAlgorithm_t;
typedef enum {
  CNNL_SOFTMAX_MODE_HIGH_DIMENSION,
  CNNL_SOFTMAX_MODE_MEDIUM_DIMENSION,
  CNNL_SOFTMAX_MODE_LOW_DIMENSION
} cnnlSoftmaxMode_t;
/* NOLINTEND(performance-enum-size) */

#define BANGCC_NO(name) BANGCC_LINK_ERROR(cnnlStatus_t, name)
#define BANGCC_NO_OBJECT(name)                       \
  typedef struct cnnl##name##Struct* cnnl##name##_t; \
  BANGCC_NO(cnnlCreate##name) BANGCC_NO(cnnlDestroy##name)

/* clang-format off */
BANGCC_NO_OBJECT(ActivationDescriptor) BANGCC_NO_OBJECT(ConvolutionDescriptor)
BANGCC_NO_OBJECT(DCNDescriptor) BANGCC_NO_OBJECT(MatMulDescriptor) BANGCC_NO_OBJECT(NmsDescriptor)
BANGCC_NO_OBJECT(NormalizeDescriptor) BANGCC_NO_OBJECT(OpTensorDescriptor)
BANGCC_NO_OBJECT(PoolingDescriptor) BANGCC_NO_OBJECT(QuantizeExDescriptor)
BANGCC_NO_OBJECT(ReduceDescriptor) BANGCC_NO_OBJECT(RoiAlignDescriptor)
BANGCC_NO_OBJECT(TransposeDescriptor) BANGCC_NO_OBJECT(UniqueDescriptor)
BANGCC_NO_OBJECT(MatMulAlgo) BANGCC_NO_OBJECT(MatMulHeuristicResult)

BANGCC_NO(cnnlGetAddNWorkspaceSize) BANGCC_NO(cnnlGetBatchMatMulExAlgoHeuristic)
BANGCC_NO(cnnlGetBatchMatMulExHeuristicResult) BANGCC_NO(cnnlGetConvolutionForwardWorkspaceSize)
BANGCC_NO(cnnlGetDCNBackwardWeightWorkspaceSize) BANGCC_NO(cnnlGetDCNBakcwardDataWorkspaceSize)
BANGCC_NO(cnnlGetDCNForwardWorkspaceSize) BANGCC_NO(cnnlGetMatMulAlgoHeuristic)
BANGCC_NO(cnnlGetMatMulHeuristicResult) BANGCC_NO(cnnlGetNmsWorkspaceSize_v4)
BANGCC_NO(cnnlGetOpTensorWorkspaceSize) BANGCC_NO(cnnlGetReduceOpWorkspaceSize_v2)
BANGCC_NO(cnnlGetSyncBatchNormStatsWorkspaceSize)
BANGCC_NO(cnnlGetSyncBatchnormBackwardReduceWorkspaceSize) BANGCC_NO(cnnlGetTopKTensorWorkspaceSize)
BANGCC_NO(cnnlGetTransposeWorkspaceSize) BANGCC_NO(cnnlGetUniqueWorkspaceSize)
BANGCC_NO(cnnlSetActivationDescriptor) BANGCC_NO(cnnlSetConvolutionDescriptor)
BANGCC_NO(cnnlSetConvolutionDescriptorQuant) BANGCC_NO(cnnlSetDCNDescriptor)
BANGCC_NO(cnnlSetMatMulDescAttr) BANGCC_NO(cnnlSetNmsDescAttr) BANGCC_NO(cnnlSetNormalizeDescriptor)
BANGCC_NO(cnnlSetOpTensorDescriptor) BANGCC_NO(cnnlSetQuantizeExDescriptorQuantSchemeAndDtype)
BANGCC_NO(cnnlSetReduceDescriptor) BANGCC_NO(cnnlSetReduceDescriptor_v2)
BANGCC_NO(cnnlSetRoiAlignDescriptor_v2) BANGCC_NO(cnnlSetTransposeDescriptor)
BANGCC_NO(cnnlSetUniqueDescriptor)

BANGCC_NO(cnnlActivationBackward) BANGCC_NO(cnnlActivationForward) BANGCC_NO(cnnlAddN_v2)
BANGCC_NO(cnnlBatchMatMul) BANGCC_NO(cnnlBatchMatMulBCast) BANGCC_NO(cnnlBatchMatMulEx)
BANGCC_NO(cnnlCastDataType) BANGCC_NO(cnnlConcat) BANGCC_NO(cnnlConvolutionForward)
BANGCC_NO(cnnlCopy) BANGCC_NO(cnnlCopy_v2) BANGCC_NO(cnnlDCNBackwardData)
BANGCC_NO(cnnlDCNBackwardWeight) BANGCC_NO(cnnlDCNForward) BANGCC_NO(cnnlFill)
BANGCC_NO(cnnlFill_v3) BANGCC_NO(cnnlGatherNd) BANGCC_NO(cnnlGatherNd_v2)
BANGCC_NO(cnnlLayerNormForward) BANGCC_NO(cnnlMatMul) BANGCC_NO(cnnlMatMul_v2) BANGCC_NO(cnnlNms_v2)
BANGCC_NO(cnnlOpTensor) BANGCC_NO(cnnlPad) BANGCC_NO(cnnlPoolingForward) BANGCC_NO(cnnlReduce)
BANGCC_NO(cnnlReduce_v2) BANGCC_NO(cnnlRoiAlignBackward_v2) BANGCC_NO(cnnlRoiAlign_v2)
BANGCC_NO(cnnlRoiPoolingBackward) BANGCC_NO(cnnlRoiPoolingForward) BANGCC_NO(cnnlScatterNd_v2)
BANGCC_NO(cnnlSoftmaxBackward) BANGCC_NO(cnnlSoftmaxForward) BANGCC_NO(cnnlStridedSlice_v2)
BANGCC_NO(cnnlSyncBatchNormBackwardElemt) BANGCC_NO(cnnlSyncBatchNormBackwardElemtV2)
BANGCC_NO(cnnlSyncBatchNormElemt) BANGCC_NO(cnnlSyncBatchNormGatherStatsWithCounts)
BANGCC_NO(cnnlSyncBatchNormStats_v2) BANGCC_NO(cnnlSyncBatchnormBackwardReduce_v2)
BANGCC_NO(cnnlTopKTensor_v3) BANGCC_NO(cnnlTransform_v2) BANGCC_NO(cnnlTranspose)
BANGCC_NO(cnnlTranspose_v2) BANGCC_NO(cnnlUnique_v2)
/* clang-format on */

#undef BANGCC_NO_OBJECT
#undef BANGCC_NO

#endif
