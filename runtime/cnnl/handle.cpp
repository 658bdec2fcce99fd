#include "cnnl/live_objects.h"

// NOLINTNEXTLINE(readability-identifier-naming): the vendor's name
struct cnnlContext {
  cnrtQueue_t queue = nullptr;
};

using Contexts = bangcc::LiveObjects<cnnlContext>;

const char* cnnlGetErrorString(cnnlStatus_t status) {
  switch (status) {
#define BANGCC_CASE(name) \
  case name: return #name
    BANGCC_CASE(CNNL_STATUS_SUCCESS);
    BANGCC_CASE(CNNL_STATUS_NOT_INITIALIZED);
    BANGCC_CASE(CNNL_STATUS_ALLOC_FAILED);
    BANGCC_CASE(CNNL_STATUS_INTERNAL_ERROR);
    BANGCC_CASE(CNNL_STATUS_ARCH_MISMATCH);
    BANGCC_CASE(CNNL_STATUS_EXECUTION_FAILED);
    BANGCC_CASE(CNNL_STATUS_NOT_SUPPORTED);
    BANGCC_CASE(CNNL_STATUS_NUMERICAL_OVERFLOW);
    case CNNL_STATUS_BAD_PARAM: break;
  }
  return "CNNL_STATUS_BAD_PARAM";
}

cnnlStatus_t cnnlCreate(cnnlHandle_t* handle) { return Contexts::create(handle); }
cnnlStatus_t cnnlDestroy(cnnlHandle_t handle) { return Contexts::destroy(handle); }

cnnlStatus_t cnnlSetQueue(cnnlHandle_t handle, cnrtQueue_t queue) {
  return Contexts::with(handle, [&] {
    handle->queue = queue;
    return true;
  });
}

cnnlStatus_t cnnlGetQueue(cnnlHandle_t handle, cnrtQueue_t* queue) {
  return Contexts::with(handle, [&] {
    if (queue != nullptr) *queue = handle->queue;
    return queue != nullptr;
  });
}

// The context's limits cannot change, so there is nothing to fetch again.
cnnlStatus_t cnnlUpdateContextInformation(cnnlHandle_t handle) {
  return Contexts::with(handle, [] { return true; });
}
