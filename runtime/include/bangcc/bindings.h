// What the Python packages need of libcnrt beyond CNRT. It uses only C's types, because PyTorch may
// be built for another ABI of the C++ library. It is not for programs, and changes between
// versions.
#ifndef BANGCC_BINDINGS_H
#define BANGCC_BINDINGS_H

#include "../cnrt.h"
#include "site.h"

extern "C" {

// From now on reports are kept for bangccTakeReports. Those that are never taken are printed at
// exit. Host code may use any device memory, as PyTorch's operators do.
BANGCC_API void bangccCollectReports();
// A JSON array that is good until the thread's next call, or null if there is no report.
BANGCC_API const char* bangccTakeReports();
// Lets a queue that has failed run the work that is submitted from now on.
BANGCC_API void bangccRecoverQueue(cnrtQueue_t queue);
// The chip that the device is until a kernel is loaded. False if there is none of that name.
BANGCC_API bool bangccSetDefaultChip(const char* name);

// Null if there is no room. Memory that is not about to be overwritten is undefined.
BANGCC_API void* bangccAllocateTensor(size_t bytes, bool isOverwritten);
// Makes host memory an allocation of the device's, without a copy. False if there is no room.
BANGCC_API bool bangccAdoptTensor(void* data, size_t bytes);
// What reports call the allocation.
BANGCC_API void bangccLabelTensor(const void* data, const char* label);
// Frees it once the work that is queued now is over, without waiting for that. Adopted memory is
// then handed back by a call of release.
BANGCC_API size_t bangccFreeTensor(void* data, void (*release)(void*), void* owner);
// Carries out the frees that are due, and tells whether too much still waits.
BANGCC_API bool bangccReclaimTensors();
// Tells the sanitizer that the host uses device memory directly.
BANGCC_API void bangccNoteHostAccess(const void* data, size_t bytes, bool isWrite);

// The launches that are queued between the first two calls are profiled. The second waits for them.
BANGCC_API void* bangccBeginProfile();
BANGCC_API void bangccEndProfile(void* profile);
// As "text", "kernels", "trace" or "page". It is good until the thread's next call.
BANGCC_API const char* bangccRenderProfile(void* profile, const char* format);
BANGCC_API void bangccFreeProfile(void* profile);

struct BangccArray {
  size_t parameter;
  size_t bytes;
  size_t isCopiedBack;
};
struct BangccHostLaunch {
  const void* kernel;
  cnrtDim3_t dim;
  cnrtFunctionType_t type;
  size_t arrayCount;
};
// Runs a kernel on copies of host arrays, and returns its reports as bangccTakeReports does. The
// arguments are laid out as a struct, with host addresses for the arrays. Each array has a label,
// which ends in a null character. After an error nothing is copied back.
BANGCC_API const char* bangccRunOnHostArrays(const BangccHostLaunch* launch,
                                             const BangccArray* arrays, const char* arguments,
                                             const char* labels);
}

#endif
