#pragma once

#include <memory>

#include "cnrt.h"
#include "scheduler/scheduler.h"

namespace bangcc {

// Null for a handle that was never created, or was destroyed.
std::shared_ptr<Queue> findQueue(cnrtQueue_t handle);

// The error codes that a call of one generation returns.
struct StatusCodes {
  cnrtRet_t invalid;
  cnrtRet_t pending;
  cnrtRet_t failed;
};

constexpr StatusCodes newCodes = {cnrtErrorArgsInvalid, cnrtErrorNotReady, cnrtErrorQueue};
constexpr StatusCodes oldCodes = {CNRT_RET_ERR_INVALID, CNRT_RET_ERR_NOT_READY, CNRT_RET_ERR_QUEUE};

cnrtRet_t codeOf(Scheduler::Status status, const StatusCodes& codes);

}  // namespace bangcc
