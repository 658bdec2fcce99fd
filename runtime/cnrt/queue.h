#pragma once

#include <memory>

#include "cnrt.h"
#include "cnrt/status.h"
#include "exec/scheduler.h"
#include "support/immortal.h"

namespace bangcc {

// Null for a handle that was never created, or was destroyed.
std::shared_ptr<Queue> findQueue(cnrtQueue_t handle);
void renewDefaultQueue();
void destroyAllQueues();
void destroyAllNotifiers();

// The error codes that a call of one generation returns.
struct StatusCodes {
  cnrtRet_t invalid;
  cnrtRet_t pending;
  cnrtRet_t failed;
  cnrtRet_t refused;
};

constexpr StatusCodes newCodes = {cnrtErrorArgsInvalid, cnrtErrorNotReady, cnrtErrorQueue,
                                  cnrtErrorCndrvFuncCall};
constexpr StatusCodes oldCodes = {CNRT_RET_ERR_INVALID, CNRT_RET_ERR_NOT_READY, CNRT_RET_ERR_QUEUE,
                                  CNRT_RET_ERR_CNDRV_FUNC_CALL};

cnrtRet_t codeOf(Scheduler::Status status, const StatusCodes& codes);

// Runs a call of the scheduler's that returns false if it refuses.
template <class Request>
cnrtRet_t askScheduler(Request request) {
  return orNoMemory(
      [&] { return request(immortal<Scheduler>()) ? cnrtSuccess : failWith(newCodes.refused); });
}

}  // namespace bangcc
