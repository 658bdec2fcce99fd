/* The device queries of the driver's interface, in libcndrv. Valid C. */
#ifndef BANGCC_CN_API_H
#define BANGCC_CN_API_H

#include "bangcc/cnrt_types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef uint64_t CNdev;
typedef uint64_t CNaddr;
/* NOLINTNEXTLINE(readability-identifier-naming): the vendor's name */
typedef struct CNcontext_st* CNcontext;
typedef cnrtQueue_t CNqueue;
typedef cnrtNotifier_t CNnotifier;

/* NOLINTBEGIN(performance-enum-size): ints in the vendor's ABI */
typedef enum {
  CN_SUCCESS = 0,
  CN_ERROR_INVALID_VALUE = 100006,
  CN_OPS_ERROR_NOT_SUPPORTED = 100050,
  CN_QUEUE_ERROR_INVALID = 100060
} CNresult;

typedef enum {
  CN_KERNEL_CLASS_BLOCK = 1,
  CN_KERNEL_CLASS_UNION = 4,
  CN_KERNEL_CLASS_UNION2 = 8,
  CN_KERNEL_CLASS_UNION4 = 16,
  CN_KERNEL_CLASS_UNION8 = 32,
  CN_KERNEL_CLASS_UNION16 = 64
} KernelClass;

typedef enum {
  CN_CTX_CONFIG_VISIBLE_CLUSTER = 0,
  CN_CTX_CONFIG_VISIBLE_CLUSTER_NUM = 1,
  CN_CTX_CONFIG_UNION_LIMIT = 2
} CNctxConfigParamType;

/* The numbers are those of cnrtDeviceAttr_t. */
typedef enum {
  CN_DEVICE_ATTRIBUTE_MAX_BLOCK_TASK_DIM_X = 0x201,
  CN_DEVICE_ATTRIBUTE_MAX_BLOCK_TASK_DIM_Y = 0x202,
  CN_DEVICE_ATTRIBUTE_MAX_BLOCK_TASK_DIM_Z = 0x203,
  CN_DEVICE_ATTRIBUTE_MAX_CLUSTER_COUNT = 0x205,
  CN_DEVICE_ATTRIBUTE_MAX_CORE_COUNT_PER_CLUSTER = 0x206,
  CN_DEVICE_ATTRIBUTE_MLU_ISA_VERSION = 0x20a,
  CN_DEVICE_ATTRIBUTE_MAX_L2_CACHE_SIZE = 0x301,
  CN_DEVICE_ATTRIBUTE_NRAM_SIZE_PER_CORE = 0x302,
  CN_DEVICE_ATTRIBUTE_NEURAL_RAM_SIZE_PER_CORE = 0x302,
  CN_DEVICE_ATTRIBUTE_WEIGHT_RAM_SIZE_PER_CORE = 0x303,
  CN_DEVICE_ATTRIBUTE_MAX_SHARED_RAM_SIZE_PER_CLUSTER = 0x306,
  CN_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE = 0x309,
  CN_DEVICE_ATTRIBUTE_CLUSTER_CLOCK_RATE = 0x402,
  CN_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE = 0x403,
  CN_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH = 0x404
} CNdevice_attribute;
/* NOLINTEND(performance-enum-size) */

typedef union {
  uint64_t visibleCluster; /* a bit for each */
  uint64_t visibleClusterNumber;
  KernelClass unionLimit;
} CNctxConfigParam;

#pragma GCC visibility push(default)

CNresult cnInit(unsigned int flags);
CNresult cnGetLibVersion(int* major, int* minor, int* patch);
CNresult cnGetErrorString(CNresult error, const char** text);

CNresult cnDeviceGetCount(int* count);
CNresult cnDeviceGet(CNdev* device, int ordinal);
CNresult cnDeviceGetName(char* name, unsigned int size, CNdev device);
CNresult cnDeviceGetAttribute(int* value, CNdevice_attribute attribute, CNdev device);

/* There is one context, and it is always current. */
CNresult cnCtxGetCurrent(CNcontext* context);
CNresult cnCtxGetDevice(CNdev* device);
CNresult cnSharedContextAcquire(CNcontext* context, CNdev device);
CNresult cnQueueGetContext(CNqueue queue, CNcontext* context);
CNresult cnGetCtxConfigParam(CNcontext context, CNctxConfigParamType type, CNctxConfigParam* value);
/* Only the present value can be set. */
CNresult cnSetCtxConfigParam(CNcontext context, CNctxConfigParamType type,
                             const CNctxConfigParam* value);
CNresult cnGetCtxMaxParallelUnionTasks(CNcontext context, KernelClass type, int* count);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
