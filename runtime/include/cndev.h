/* The management library's peak figures, in libcndev. Valid C. */
#ifndef BANGCC_CNDEV_H
#define BANGCC_CNDEV_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CNDEV_VERSION_5 5

/* NOLINTNEXTLINE(performance-enum-size): an int in the vendor's ABI */
typedef enum {
  CNDEV_SUCCESS = 0,
  CNDEV_ERROR_INVALID_ARGUMENT = 5,
  CNDEV_ERROR_INVALID_DEVICE_ID = 6,
  CNDEV_ERROR_NOT_SUPPORTED = 10
} cndevRet_t;

typedef struct {
  int version;
  uint32_t bandWidth;        /* GB/s */
  uint32_t bandWidthDecimal; /* the digit after the point */
} cndevDDRInfo_t;

/* Operations in one cycle of one core, where a multiply-add is two. */
typedef struct {
  int version;
  uint64_t fp16Vector;
  uint64_t fp32Vector;
} cndevDeviceMaxPerformance_t;

#pragma GCC visibility push(default)

cndevRet_t cndevInit(int flags);
cndevRet_t cndevRelease(void);
const char* cndevGetErrorString(cndevRet_t error);
cndevRet_t cndevGetDDRInfo(cndevDDRInfo_t* info, int device);
cndevRet_t cndevGetDeviceMaxPerformance(cndevDeviceMaxPerformance_t* performance, int device);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
