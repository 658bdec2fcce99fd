/* The types and constants of cnrt.h. Where the generations spell one differently, both exist. */
#ifndef BANGCC_CNRT_TYPES_H
#define BANGCC_CNRT_TYPES_H

#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(performance-enum-size): C has no narrow enums */

typedef enum {
#define CNRT_ERROR(name, number, text) name = (number),
#include "cnrt_errors.def"
} cnrtRet_t;

typedef struct {
  unsigned int x, y, z;
} cnrtDim3_t;

typedef uint64_t cnrtDev_t;
/* As in the vendor's header, the old tags are other names for the driver's. */
#define cnrtQueue CNqueue_st
#define cnrtNotifier CNnotifier_st
typedef struct CNqueue_st* cnrtQueue_t;
#define cnrtQueuePerThread ((cnrtQueue_t)1)
#define cnrtQueueLegacy ((cnrtQueue_t)2)
typedef struct CNnotifier_st* cnrtNotifier_t;
typedef struct cnrtKernelParamsBuffer* cnrtKernelParamsBuffer_t;
typedef struct cnrtKernelInitParam* cnrtKernelInitParam_t;
typedef struct cnrtQuantizedParam* cnrtQuantizedParam_t;
typedef struct CNtaskTopo_st* cnrtTaskTopo_t;
typedef struct CNtaskTopoNode_st* cnrtTaskTopoNode_t;

/* The value of a union type is its number of cores. */
typedef enum {
  CNRT_FUNC_TYPE_MUTABLE = -1,
  cnrtFuncTypeMutable = -1,
  CNRT_FUNC_TYPE_BLOCK = 1,
  CNRT_FUNC_TYPE_BLOCK0 = 1,
  cnrtFuncTypeBlock = 1,
  cnrtFuncTypeBlock0 = 1,
  CNRT_FUNC_TYPE_BLOCK1 = 2,
  cnrtFuncTypeBlock1 = 2,
  CNRT_FUNC_TYPE_UNION1 = 4,
  cnrtFuncTypeUnion1 = 4,
  CNRT_FUNC_TYPE_UNION2 = 8,
  cnrtFuncTypeUnion2 = 8,
  CNRT_FUNC_TYPE_UNION4 = 16,
  cnrtFuncTypeUnion4 = 16,
  CNRT_FUNC_TYPE_UNION8 = 32,
  cnrtFuncTypeUnion8 = 32,
  CNRT_FUNC_TYPE_UNION16 = 64,
  cnrtFuncTypeUnion16 = 64,
  CNRT_JOB_TYPE_BLOCK = 1,
  cnrtJobTypeBlock = 1,
  CNRT_JOB_TYPE_UNION1 = 4,
  cnrtJobTypeUnion1 = 4,
  CNRT_JOB_TYPE_UNION2 = 8,
  cnrtJobTypeUnion2 = 8,
  CNRT_JOB_TYPE_UNION4 = 16,
  cnrtJobTypeUnion4 = 16
} cnrtFunctionType_t;
typedef cnrtFunctionType_t cnrtJobType_t;

typedef enum {
  CNRT_MEM_TRANS_DIR_HOST2DEV = 0,
  cnrtMemcpyHostToDev = 0,
  CNRT_MEM_TRANS_DIR_DEV2DEV = 1,
  cnrtMemcpyDevToDev = 1,
  CNRT_MEM_TRANS_DIR_DEV2HOST = 2,
  cnrtMemcpyDevToHost = 2,
  CNRT_MEM_TRANS_DIR_HOST2HOST = 3,
  cnrtMemcpyHostToHost = 3,
  CNRT_MEM_TRANS_DIR_PEER2PEER = 4,
  cnrtMemcpyPeerToPeer = 4,
  CNRT_MEM_TRANS_DIR_NODIR = 5,
  cnrtMemcpyNoDirection = 5
} cnrtMemTransDir_t;

typedef enum {
  CNRT_MEMTYPE_DEFAULT = 0,
  cnrtMemTypeUnregistered = 0,
  CNRT_MEMTYPE_LOCKED = 1,
  cnrtMemTypeHost = 1,
  CNRT_MEMTYPE_DEV = 2,
  cnrtMemTypeDevice = 2
} cnrtMemType_t;

typedef enum {
  CNRT_CHANNEL_TYPE_DUPLICATE = -2,
  CNRT_CHANNEL_TYPE_NONE = -1,
  CNRT_CHANNEL_TYPE_0 = 0,
  CNRT_CHANNEL_TYPE_1 = 1,
  CNRT_CHANNEL_TYPE_2 = 2,
  CNRT_CHANNEL_TYPE_3 = 3
} cnrtChannelType_t;

typedef enum cnrtDataType {
  CNRT_INVALID = 0,
  cnrtInvalid = 0,
  CNRT_FLOAT16 = 0x12,
  cnrtFloat16 = 0x12,
  CNRT_FLOAT32 = 0x13,
  cnrtFloat32 = 0x13,
  CNRT_FLOAT64 = 0x14,
  cnrtFloat64 = 0x14,
  CNRT_INT4 = 0x20,
  cnrtInt4 = 0x20,
  CNRT_INT8 = 0x21,
  cnrtInt8 = 0x21,
  CNRT_INT16 = 0x22,
  cnrtInt16 = 0x22,
  CNRT_INT32 = 0x23,
  cnrtInt32 = 0x23,
  CNRT_INT64 = 0x24,
  cnrtInt64 = 0x24,
  CNRT_AUTO = 0x25,
  cnrtAuto = 0x25,
  CNRT_UINT8 = 0x31,
  cnrtUInt8 = 0x31,
  CNRT_UINT16 = 0x32,
  cnrtUInt16 = 0x32,
  CNRT_UINT32 = 0x33,
  cnrtUInt32 = 0x33,
  CNRT_FIX8 = 0x41,
  cnrtFix8 = 0x41,
  CNRT_QUANT8 = 0x51,
  cnrtQuant8 = 0x51,
  CNRT_BOOL = 0x61,
  cnrtBool = 0x61
} cnrtDataType_t;

typedef enum cnrtDataType_V2 {
  cnrtUnknown = 0,
  cnrtDouble = 1,
  cnrtFloat = 2,
  cnrtHalf = 3,
  cnrtBfloat = 4,
  cnrtUlonglong = 0x11,
  cnrtUint = 0x12,
  cnrtUshort = 0x13,
  cnrtUchar = 0x14,
  cnrtLonglong = 0x21,
  cnrtInt = 0x22,
  cnrtShort = 0x23,
  cnrtChar = 0x24,
  cnrtBoolean = 0x31
} cnrtDataType_V2_t;

typedef enum cnrtRoundingMode {
  cnrtRounding_rn = 0,
  cnrtRounding_rz = 1,
  cnrtRounding_rd = 2,
  cnrtRounding_ru = 3,
  cnrtRounding_ro = 4,
  cnrtRounding_rm = 5,
  cnrtRounding_max = 6
} cnrtRoundingMode_t;

typedef enum cnrtNotifierFlags {
  CNRT_NOTIFIER_DEFAULT = 0,
  CNRT_NOTIFIER_DISABLE_TIMING_SW = 2,
  CNRT_NOTIFIER_DISABLE_TIMING = 2,
  CNRT_NOTIFIER_DISABLE_TIMING_ALL = 4,
  CNRT_NOTIFIER_INTERPROCESS = 8
} cnrtNotifierFlags_t;

typedef enum cnrtNotifierPlaceFlags {
  CNRT_NOTIFIER_PLACE_DEFAULT,
  CNRT_NOTIFIER_PLACE_EXTERNAL
} cnrtNotifierPlaceFlags_t;

typedef enum cnrtNotifierWaitFlags {
  CNRT_NOTIFIER_WAIT_DEFAULT,
  CNRT_NOTIFIER_WAIT_EXTERNAL
} cnrtNotifierWaitFlags_t;

typedef enum {
  cnrtAttrComputeCapabilityMajor = 1,
  cnrtAttrComputeCapabilityMinor = 2,
  cnrtAttrSparseComputingSupported = 3,
  cnrtAttrFP16ComputingSupported = 4,
  cnrtAttrINT4ComputingSupported = 5,
  cnrtAttrINT8ComputingSupported = 6,
  cnrtAttrBF16ComputingSupported = 7,
  cnrtAttrTF32ComputingSupported = 8,
  cnrtAttrComputeMode = 9,
  cnrtAttrQueueSize = 0x101,
  cnrtAttrNotifierSize = 0x102,
  cnrtAttrSupportQueuePriorities = 0x103,
  cnrtAttrTinyCoreSupported = 0x104,
  cnrtAttrCodecJPEGSupported = 0x105,
  cnrtAttrCodecH264Supported = 0x106,
  cnrtAttrCodecH265Supported = 0x107,
  cnrtAttrAIIspCoreSupported = 0x108,
  cnrtAttrMultiCtxNotifierWaitSupported = 0x109,
  cnrtAttrIPCNotifierSupported = 0x10a,
  cnrtAttrMaxDimX = 0x201,
  cnrtAttrMaxDimY = 0x202,
  cnrtAttrMaxDimZ = 0x203,
  cnrtAttrMaxClusterCountPerUnionTask = 0x204,
  cnrtAttrClusterCount = 0x205,
  cnrtAttrMcorePerCluster = 0x206,
  cnrtAttrMaxQuadrantCount = 0x207,
  cnrtAttrMaxUnionTypePerQuadrant = 0x208,
  cnrtAttrMaxClusterPerUnionLimitTask = 0x209,
  cnrtAttrISAVersion = 0x20a,
  cnrtAttrIsMultipleTensorProcessor = 0x20b,
  cnrtAttrMaxL2CacheSize = 0x301,
  cnrtAttrNramSizePerMcore = 0x302,
  cnrtAttrWramSizePerMcore = 0x303,
  cnrtAttrTotalConstMemorySize = 0x304,
  cnrtAttrLmemSizePerMcore = 0x305,
  cnrtAttrSramSizePerMcore = 0x306,
  cnrtAttrGlobalMemoryNodeCount = 0x307,
  cnrtAttrMaxPersistingL2CacheSize = 0x309,
  cnrtAttrAvailableGlobalMemorySize = 0x312,
  cnrtAttrEccEnable = 0x401,
  cnrtAttrIpuClockRate = 0x402,
  cnrtAttrMemClockRate = 0x403,
  cnrtAttrGmemBusWidth = 0x404,
  cnrtAttrTotalMemSize = 0x405,
  cnrtAttrPciBusID = 0x406,
  cnrtAttrPciDeviceID = 0x407,
  cnrtAttrPciDomainID = 0x408,
  cnrtAttrMDRMemorySize = 0x409,
  /* The vendor answers none from here on. */
  cnrtAttrUnsupportedFlag = 0xffffff,
  cnrtAttrCanMapHostMemory,
  cnrtAttrCanSetQueueSize,
  cnrtAttrCanSetNotifierSize,
  cnrtAttrConcurrentKernels,
  cnrtAttrSupportUnifiedAddr,
  cnrtAttrSupportManagedMem,
  cnrtAttrSupportNativeAtomic,
  cnrtAttrSupportPageableMemAccess,
  cnrtAttrCanUseHostPointer,
  cnrtAttrSupportHostRegsiter,
  cnrtAttrCacheSize,
  cnrtAttrMaxNum
} cnrtDeviceAttr_t;

typedef enum { cnrtComputeModeDefault, cnrtComputeModeExclusiveProcess } cnrtComputeMode_t;

typedef enum {
  CNRT_QUEUE_SYNC_SPIN = 0,
  cnrtDeviceScheduleSpin = 0,
  CNRT_QUEUE_SYNC_BLOCK = 1,
  cnrtDeviceScheduleBlock = 1,
  CNRT_QUEUE_SYNC_YIELD = 2,
  cnrtDeviceScheduleYield = 2,
  cnrtDeviceScheduleAuto = 3,
  cnrtDeviceFlagsMaxNum = 4
} cnrtDeviceFlags_t;

typedef enum {
  cnrtDeviceConfigReserved,
  cnrtDeviceConfigPrintfFifoNum,
  cnrtDeviceConfigMaxPersistingL2CacheSize,
  cnrtDeviceConfigPrintfFifoSize,
  cnrtDeviceConfigMaxNum
} cnrtDeviceConfig_t;

typedef enum {
  cnrtUvaNotSupport = -1,
  cnrtUvaUnknown = 0,
  cnrtUvaUnCached = 1,
  cnrtUvaCached = 2
} cnrtUvaCacheMode_t;

typedef enum cnrtAccessProperty {
  cnrtAccessPolicyNormal,
  cnrtAccessPolicyStreaming,
  cnrtAccessPolicyPersisting
} cnrtAccessProperty_t;

typedef enum cnrtInvokeAttrID {
  cnrtInvokeAttributeEmpty = 0,
  cnrtInvokeAttributeAccessPolicyWindow = 1,
  cnrtQueueAttributeAccessPolicyWindow = 1,
  cnrtKernelNodeAttributeAccessPolicyWindow = 1
} cnrtInvokeAttrID_t,
    cnrtQueueAttrID_t, cnrtKernelNodeAttr_t;

typedef enum cnrtQueueCaptureStatus {
  cnrtQueueCaptureStatusNone,
  cnrtQueueCaptureStatusActive,
  cnrtQueueCaptureStatusInvalidated
} cnrtQueueCaptureStatus_t;

typedef enum cnrtQueueCaptureMode {
  cnrtQueueCaptureModeGlobal,
  cnrtQueueCaptureModeThreadLocal,
  cnrtQueueCaptureModeRelaxed
} cnrtQueueCaptureMode_t;

typedef enum {
  CNRT_MLU270 = 5,
  CNRT_MLU220 = 6,
  CNRT_MLU290 = 7,
  CNRT_MLU370 = 11
} cnrtCoreVersion_t;

/* NOLINTEND(performance-enum-size) */

typedef void (*cnrtHostFn_t)(void* data);

typedef struct {
  cnrtMemType_t type;
  int device;
  size_t size; /* of the whole allocation */
  void* devicePointer;
  void* hostPointer;
} cnrtPointerAttributes_t;

typedef struct {
  char device_name[64];
  cnrtCoreVersion_t core_version;
  int core_num;
} cnrtDeviceInfo_t;

typedef struct cnrtUUID_st {
  char uuid[16];
} cnrtUUID_t;

/* A member that the model has no value for is 0. */
typedef struct cnrtDeviceProp_V3 {
  char name[256];
  int totalMem; /* MB */
  int maxDim[3];
  int ipuClockRate, memClockRate; /* kHz */
  int totalConstMem;              /* MB */
  int major, minor;
  int ECCEnabled;
  int pciBusID, pciDeviceID, pciDomainID;
  int maxL2CacheSize, persistingL2CacheMaxSize;
  int queuePrioritiesSupported, sparseComputingSupported;
  int FP16ComputingSupported, INT4ComputingSupported, INT8ComputingSupported;
  int BF16ComputingSupported, TF32ComputingSupported;
  int maxQueueSize, maxNotifierSize;
  int tinyCoreSupported, codecJPEGSupported, codecH264Supported, codecH265Supported;
  int maxClusterCountPerUnionTask, clusterCount, McorePerCluster;
  int maxQuadrantCount, maxUnionTypePerQuadrant, maxClusterPerUnionLimitTask;
  int ISAVersion, isMultipleTensorProcessor;
  int NramSizePerMcore, WramSizePerMcore; /* bytes */
  int LmemSizePerMcore;
  int SramSizePerMcore; /* bytes, per cluster */
  int globalMemoryNodeCount, cacheSize, GmemBusWidth, computeMode;
  int MDRMemorySize, availableGlobalMemorySize; /* MB */
  cnrtUUID_t uuid;
  uint64_t totalGlobalMemSize; /* bytes */
  int reserved[30];
} cnrtDeviceProp_t;

/* In a 3D copy, x, width and pitch are bytes, and y and ysize count rows. */
typedef struct {
  size_t x, y, z;
} cnrtPos_t;

typedef struct {
  size_t depth, height, width;
} cnrtExtent_t;

typedef struct {
  size_t pitch;
  void* ptr;
  size_t xsize, ysize;
} cnrtPitchedPtr_t;

typedef struct cnrtMemcpy3dParam_st {
  void* dst; /* if NULL, dstPtr.ptr */
  cnrtPos_t dstPos;
  cnrtPitchedPtr_t dstPtr;
  cnrtExtent_t extent;
  cnrtMemTransDir_t dir;
  void* src; /* if NULL, srcPtr.ptr */
  cnrtPos_t srcPos;
  cnrtPitchedPtr_t srcPtr;
} cnrtMemcpy3dParam_t;

typedef struct cnrtAccessPolicyWindow {
  void* baseAddr;
  size_t numBytes;
  float hitRatio;
  cnrtAccessProperty_t hitProp, missProp;
} cnrtAccessPolicyWindow_t;

typedef union cnrtInvokeAttrValue {
  char pad[64];
  cnrtAccessPolicyWindow_t accessPolicyWindow;
} cnrtInvokeAttrValue_t, cnrtQueueAttrValue_t, cnrtKernelNodeAttrValue_t;

#endif
