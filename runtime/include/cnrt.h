/* The host runtime, CNRT: the old names (4.x) and the new ones (6.x) together. Valid C. */
#ifndef __CNRT_H
#define __CNRT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "bangcc/cnrt_types.h"
#include "bangcc/cnrt_unimplemented.h"

#define CNRT_MAJOR_VERSION 6
#define CNRT_MINOR_VERSION 14
#define CNRT_PATCH_VERSION 1
#define CNRT_VERSION (CNRT_MAJOR_VERSION * 10000 + CNRT_MINOR_VERSION * 100 + CNRT_PATCH_VERSION)

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Errors. cnrtCheck prints a failure and ends the process. */
const char* cnrtGetErrorName(cnrtRet_t error);
const char* cnrtGetErrorStr(cnrtRet_t error);
cnrtRet_t cnrtGetLastError(void);
cnrtRet_t cnrtPeekAtLastError(void);
cnrtRet_t cnrtGetLastErr(void);
cnrtRet_t cnrtPeekLastErr(void);
void cnrtCheck(cnrtRet_t result, const char* expression, const char* file, int line);
#if !defined(CNRT_CHECK) && defined(CNRT_CHECK_ERROR_BEHAVIOR)
#ifndef CNRT_CHECK_PRINT_CHANNEL
#define CNRT_CHECK_PRINT_CHANNEL stderr
#endif
#define CNRT_CHECK(result)                                                                    \
  do {                                                                                        \
    const cnrtRet_t bangccResult = (cnrtRet_t)(result);                                       \
    if (bangccResult != cnrtSuccess) {                                                        \
      fprintf(CNRT_CHECK_PRINT_CHANNEL, "%s:%d: error: %s returned %s\n", __FILE__, __LINE__, \
              #result, cnrtGetErrorName(bangccResult));                                       \
      CNRT_CHECK_ERROR_BEHAVIOR(bangccResult);                                                \
    }                                                                                         \
  } while (0)
#elif !defined(CNRT_CHECK)
#define CNRT_CHECK(result) cnrtCheck((cnrtRet_t)(result), #result, __FILE__, __LINE__)
#endif

/* The device. There is one. */
cnrtRet_t cnrtInit(unsigned int flags);
void cnrtDestroy(void);
cnrtRet_t cnrtGetLibVersion(int* major, int* minor, int* patch);
cnrtRet_t cnrtDriverGetVersion(int* major, int* minor, int* patch);
cnrtRet_t cnrtGetDeviceCount(unsigned int* count);
cnrtRet_t cnrtGetDeviceHandle(cnrtDev_t* device, int ordinal);
cnrtRet_t cnrtSetCurrentDevice(cnrtDev_t device);
cnrtRet_t cnrtGetCurrentDevice(cnrtDev_t* device);
cnrtRet_t cnrtSetCurrentChannel(cnrtChannelType_t channel);
cnrtRet_t cnrtGetDeviceInfo(cnrtDeviceInfo_t* info, int ordinal);
cnrtRet_t cnrtSetDevice(int ordinal);
cnrtRet_t cnrtGetDevice(int* ordinal);
cnrtRet_t cnrtDeviceGetAttribute(int* value, cnrtDeviceAttr_t attribute, int ordinal);
cnrtRet_t cnrtGetDeviceProperties(cnrtDeviceProp_t* properties, int ordinal);
cnrtRet_t cnrtGetDeviceProperties_V2(cnrtDeviceProp_t* properties, int ordinal);
cnrtRet_t cnrtGetDeviceProperties_V3(cnrtDeviceProp_t* properties, int ordinal);
cnrtRet_t cnrtDeviceGetPCIBusId(char* text, int size, int ordinal);
cnrtRet_t cnrtDeviceGetByPCIBusId(int* ordinal, const char* text);
cnrtRet_t cnrtGetPeerAccessibility(unsigned int* canAccess, int ordinal, int peerOrdinal);
cnrtRet_t cnrtDeviceQueryKernelMemoryUsage(size_t* bytes);
cnrtRet_t cnrtSyncDevice(void);
cnrtRet_t cnrtDeviceReset(void);

/* Hints. They change the card's speed, and never a result. */
cnrtRet_t cnrtSetDeviceFlag(uint32_t flags);
cnrtRet_t cnrtGetDeviceFlag(uint32_t* flags);
cnrtRet_t cnrtDeviceSetConfig(cnrtDeviceConfig_t config, int64_t value);
cnrtRet_t cnrtDeviceGetConfig(int64_t* value, cnrtDeviceConfig_t config);
cnrtRet_t cnrtDeviceResetPersistingL2Cache(void);
cnrtRet_t cnrtDeviceGetQueuePriorityRange(int* least, int* greatest);
cnrtRet_t cnrtQueueSetAttribute(cnrtQueue_t queue, cnrtQueueAttrID_t attribute,
                                const cnrtQueueAttrValue_t* value);
cnrtRet_t cnrtQueueGetAttribute(cnrtQueue_t queue, cnrtQueueAttrID_t attribute,
                                cnrtQueueAttrValue_t* value);
cnrtRet_t cnrtQueueCopyAttributes(cnrtQueue_t dst, cnrtQueue_t src);
cnrtRet_t cnrtProfilerStart(void);
cnrtRet_t cnrtProfilerStop(void);

/* Memory. */
cnrtRet_t cnrtMalloc(void** pointer, size_t bytes);
cnrtRet_t cnrtFree(void* pointer);
cnrtRet_t cnrtMallocConstant(void** pointer, size_t bytes);
cnrtRet_t cnrtMemAllocAsync(void** pointer, size_t bytes, cnrtQueue_t queue);
cnrtRet_t cnrtMemFreeAsync(void* pointer, cnrtQueue_t queue);
cnrtRet_t cnrtHostMalloc(void** pointer, size_t bytes);
cnrtRet_t cnrtMallocHost(void** pointer, size_t bytes, cnrtMemType_t type);
cnrtRet_t cnrtFreeHost(void* pointer);
cnrtRet_t cnrtMemGetInfo(size_t* free, size_t* total);
cnrtRet_t cnrtGetMemInfo(size_t* free, size_t* total, cnrtChannelType_t channel);
cnrtRet_t cnrtMemcpy(void* dst, const void* src, size_t bytes, cnrtMemTransDir_t direction);
cnrtRet_t cnrtMemcpyAsync(void* dst, const void* src, size_t bytes, cnrtQueue_t queue,
                          cnrtMemTransDir_t direction);
cnrtRet_t cnrtMemset(void* pointer, int value, size_t bytes);
cnrtRet_t cnrtMemsetAsync(void* pointer, int value, size_t bytes, cnrtQueue_t queue);
cnrtRet_t cnrtMemcpyAsync_V2(void* dst, const void* src, size_t bytes, cnrtQueue_t queue,
                             cnrtMemTransDir_t direction);
cnrtRet_t cnrtMemcpyAsync_V3(void* dst, const void* src, size_t bytes, cnrtQueue_t queue,
                             cnrtMemTransDir_t direction);
cnrtRet_t cnrtMemcpy2D(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width,
                       size_t height, cnrtMemTransDir_t direction);
cnrtRet_t cnrtMemcpy2DAsync(void* dst, size_t dstPitch, const void* src, size_t srcPitch,
                            size_t width, size_t height, cnrtMemTransDir_t direction,
                            cnrtQueue_t queue);
cnrtRet_t cnrtMemcpy3D(const cnrtMemcpy3dParam_t* copy);
cnrtRet_t cnrtMemcpy3DAsync(const cnrtMemcpy3dParam_t* copy, cnrtQueue_t queue);
cnrtRet_t cnrtMemcpyPeer(void* dst, int dstOrdinal, const void* src, int srcOrdinal, size_t bytes);
cnrtRet_t cnrtMemcpyPeerAsync(void* dst, int dstOrdinal, const void* src, int srcOrdinal,
                              size_t bytes, cnrtQueue_t queue);
cnrtRet_t cnrtMemsetD8(void* pointer, uint8_t value, size_t count);
cnrtRet_t cnrtMemsetD8Async(void* pointer, uint8_t value, size_t count, cnrtQueue_t queue);
cnrtRet_t cnrtMemsetD32(void* pointer, uint32_t value, size_t count);
cnrtRet_t cnrtMemsetD32Async(void* pointer, uint32_t value, size_t count, cnrtQueue_t queue);
cnrtRet_t cnrtPointerGetAttributes(cnrtPointerAttributes_t* attributes, const void* pointer);

/* A symbol is the address of a __mlu_device__ or __mlu_const__ variable. */
cnrtRet_t cnrtGetSymbolAddress(void** address, const void* symbol);
cnrtRet_t cnrtGetSymbolSize(size_t* size, const void* symbol);
cnrtRet_t cnrtMemcpyToSymbol(const void* symbol, const void* src, size_t bytes, size_t offset,
                             cnrtMemTransDir_t direction);
cnrtRet_t cnrtMemcpyFromSymbol(void* dst, const void* symbol, size_t bytes, size_t offset,
                               cnrtMemTransDir_t direction);
cnrtRet_t cnrtMemcpyToSymbolAsync(const void* symbol, const void* src, size_t bytes, size_t offset,
                                  cnrtMemTransDir_t direction, cnrtQueue_t queue);
cnrtRet_t cnrtMemcpyFromSymbolAsync(void* dst, const void* symbol, size_t bytes, size_t offset,
                                    cnrtMemTransDir_t direction, cnrtQueue_t queue);
cnrtRet_t cnrtMemcpyToSymbolAsync_V2(const void* symbol, const void* src, size_t bytes,
                                     size_t offset, cnrtMemTransDir_t direction, cnrtQueue_t queue);
cnrtRet_t cnrtMemcpyFromSymbolAsync_V2(void* dst, const void* symbol, size_t bytes, size_t offset,
                                       cnrtMemTransDir_t direction, cnrtQueue_t queue);

/* Queues. NULL is the default queue. */
cnrtRet_t cnrtQueueCreate(cnrtQueue_t* queue);
cnrtRet_t cnrtQueueCreateWithPriority(cnrtQueue_t* queue, unsigned int flags, int priority);
cnrtRet_t cnrtInvokeHostFunc(cnrtQueue_t queue, cnrtHostFn_t function, void* data);
cnrtRet_t cnrtQueueDestroy(cnrtQueue_t queue);
cnrtRet_t cnrtQueueSync(cnrtQueue_t queue);
cnrtRet_t cnrtQueueQuery(cnrtQueue_t queue);
cnrtRet_t cnrtCreateQueue(cnrtQueue_t* queue);
cnrtRet_t cnrtDestroyQueue(cnrtQueue_t queue);
cnrtRet_t cnrtSyncQueue(cnrtQueue_t queue);
cnrtRet_t cnrtQueryQueue(cnrtQueue_t queue);

/* A capture cannot be begun, so no queue is ever capturing. */
cnrtRet_t cnrtQueueIsCapturing(cnrtQueue_t queue, cnrtQueueCaptureStatus_t* status);
cnrtRet_t cnrtQueueGetCaptureInfo(cnrtQueue_t queue, cnrtQueueCaptureStatus_t* status, uint64_t* id,
                                  cnrtTaskTopo_t* graph, const cnrtTaskTopoNode_t** dependencies,
                                  size_t* dependencyCount);
cnrtRet_t cnrtThreadExchangeQueueCaptureMode(cnrtQueueCaptureMode_t* mode);

/* Notifiers. */
cnrtRet_t cnrtNotifierCreate(cnrtNotifier_t* notifier);
cnrtRet_t cnrtNotifierCreateWithFlags(cnrtNotifier_t* notifier, unsigned int flags);
cnrtRet_t cnrtNotifierDestroy(cnrtNotifier_t notifier);
cnrtRet_t cnrtCreateNotifier(cnrtNotifier_t* notifier);
cnrtRet_t cnrtDestroyNotifier(cnrtNotifier_t* notifier);
cnrtRet_t cnrtPlaceNotifier(cnrtNotifier_t notifier, cnrtQueue_t queue);
cnrtRet_t cnrtPlaceNotifierWithFlags(cnrtNotifier_t notifier, cnrtQueue_t queue,
                                     unsigned int flags);
cnrtRet_t cnrtWaitNotifier(cnrtNotifier_t notifier);
cnrtRet_t cnrtQueryNotifier(cnrtNotifier_t notifier);
cnrtRet_t cnrtQueueWaitNotifier(cnrtNotifier_t notifier, cnrtQueue_t queue, unsigned int flags);
cnrtRet_t cnrtNotifierDuration(cnrtNotifier_t start, cnrtNotifier_t end, float* microseconds);
cnrtRet_t cnrtNotifierElapsedTime(cnrtNotifier_t start, cnrtNotifier_t end, float* milliseconds);

/* Launches by address. Arguments are copied before the call returns. */
cnrtRet_t cnrtInvokeKernel(const void* kernel, cnrtDim3_t dim, cnrtFunctionType_t type,
                           void** arguments, size_t reserved, cnrtQueue_t queue);
cnrtRet_t cnrtInvokeKernel_V2(const void* kernel, cnrtDim3_t dim, cnrtKernelParamsBuffer_t params,
                              cnrtFunctionType_t type, cnrtQueue_t queue);
cnrtRet_t cnrtInvokeKernel_V3(const void* kernel, cnrtKernelInitParam_t init, cnrtDim3_t dim,
                              cnrtKernelParamsBuffer_t params, cnrtFunctionType_t type,
                              cnrtQueue_t queue, void* extra);
cnrtRet_t cnrtGetKernelParamsBuffer(cnrtKernelParamsBuffer_t* params);
cnrtRet_t cnrtKernelParamsBufferAddParam(cnrtKernelParamsBuffer_t params, const void* data,
                                         size_t bytes);
cnrtRet_t cnrtCopyKernelParamsBuffer(cnrtKernelParamsBuffer_t dst, cnrtKernelParamsBuffer_t src);
cnrtRet_t cnrtDestroyKernelParamsBuffer(cnrtKernelParamsBuffer_t params);
cnrtRet_t cnrtCreateKernelInitParam(cnrtKernelInitParam_t* init);
cnrtRet_t cnrtInitKernelMemory(const void* kernel, cnrtKernelInitParam_t init);
cnrtRet_t cnrtDestroyKernelInitParamAndMemory(cnrtKernelInitParam_t init);

/* Conversions, in host memory. */
cnrtRet_t cnrtConvertFloatToHalf(uint16_t* result, float value);
cnrtRet_t cnrtConvertDoubleToHalf(uint16_t* result, double value);
cnrtRet_t cnrtConvertHalfToFloat(float* result, uint16_t value);
cnrtRet_t cnrtConvertHalfToDouble(double* result, uint16_t value);
int cnrtDataTypeSize(cnrtDataType_t type);
cnrtRet_t cnrtCreateQuantizedParam(cnrtQuantizedParam_t* param, int position, float scale,
                                   int offset);
cnrtRet_t cnrtCreateQuantizedParamByChannel(cnrtQuantizedParam_t* param, const int* positions,
                                            const float* scales, const float* offsets, int rank,
                                            const int* shape, int channelAxis);
cnrtRet_t cnrtDestroyQuantizedParam(cnrtQuantizedParam_t param);
cnrtRet_t cnrtCastDataType(const void* src, cnrtDataType_t srcType, void* dst,
                           cnrtDataType_t dstType, int count, cnrtQuantizedParam_t param);
cnrtRet_t cnrtCastDataType_V2(const void* src, cnrtDataType_V2_t srcType, void* dst,
                              cnrtDataType_V2_t dstType, int count, cnrtQuantizedParam_t param,
                              cnrtRoundingMode_t rounding);

/* The calls that reports can be about, with the caller's file and line. */
cnrtRet_t bangccMalloc(const char* file, int line, void** pointer, size_t bytes);
cnrtRet_t bangccFree(const char* file, int line, void* pointer);
cnrtRet_t bangccMemcpy(const char* file, int line, void* dst, const void* src, size_t bytes,
                       cnrtMemTransDir_t direction);
cnrtRet_t bangccMemcpyAsync(const char* file, int line, void* dst, const void* src, size_t bytes,
                            cnrtQueue_t queue, cnrtMemTransDir_t direction);
cnrtRet_t bangccMemset(const char* file, int line, void* pointer, int value, size_t bytes);
cnrtRet_t bangccMemsetAsync(const char* file, int line, void* pointer, int value, size_t bytes,
                            cnrtQueue_t queue);
cnrtRet_t bangccInvokeKernel(const char* file, int line, const void* kernel, cnrtDim3_t dim,
                             cnrtFunctionType_t type, void** arguments, size_t reserved,
                             cnrtQueue_t queue);
cnrtRet_t bangccInvokeKernel_V2(const char* file, int line, const void* kernel, cnrtDim3_t dim,
                                cnrtKernelParamsBuffer_t params, cnrtFunctionType_t type,
                                cnrtQueue_t queue);
cnrtRet_t bangccInvokeKernel_V3(const char* file, int line, const void* kernel,
                                cnrtKernelInitParam_t init, cnrtDim3_t dim,
                                cnrtKernelParamsBuffer_t params, cnrtFunctionType_t type,
                                cnrtQueue_t queue, void* extra);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

/* Define BANGCC_NO_CALL_SITES in code that declares or wraps these names itself. */
#ifndef BANGCC_NO_CALL_SITES
#define cnrtMalloc(...) bangccMalloc(__FILE__, __LINE__, __VA_ARGS__)
#define cnrtFree(...) bangccFree(__FILE__, __LINE__, __VA_ARGS__)
#define cnrtMemcpy(...) bangccMemcpy(__FILE__, __LINE__, __VA_ARGS__)
#define cnrtMemcpyAsync(...) bangccMemcpyAsync(__FILE__, __LINE__, __VA_ARGS__)
#define cnrtMemset(...) bangccMemset(__FILE__, __LINE__, __VA_ARGS__)
#define cnrtMemsetAsync(...) bangccMemsetAsync(__FILE__, __LINE__, __VA_ARGS__)
#define cnrtInvokeKernel(...) bangccInvokeKernel(__FILE__, __LINE__, __VA_ARGS__)
#define cnrtInvokeKernel_V2(...) bangccInvokeKernel_V2(__FILE__, __LINE__, __VA_ARGS__)
#define cnrtInvokeKernel_V3(...) bangccInvokeKernel_V3(__FILE__, __LINE__, __VA_ARGS__)
#endif

#endif
