// Constant and queue-ordered memory, both of which are plain device memory here.
#include "cnrt/queue.h"
#include "cnrt/status.h"
#include "support/immortal.h"

using namespace bangcc;

cnrtRet_t cnrtMallocConstant(void** pointer, size_t bytes) { return cnrtMalloc(pointer, bytes); }

cnrtRet_t cnrtMemAllocAsync(void** pointer, size_t bytes, cnrtQueue_t queue) {
  return findQueue(queue) ? cnrtMalloc(pointer, bytes) : failWith(cnrtErrorArgsInvalid);
}

// The queue's earlier work may use the memory. If that work failed, the next sync says so.
cnrtRet_t cnrtMemFreeAsync(void* pointer, cnrtQueue_t handle) {
  const std::shared_ptr<Queue> queue = findQueue(handle);
  if (!queue) return failWith(cnrtErrorArgsInvalid);
  auto& scheduler = immortal<Scheduler>();
  scheduler.wait(scheduler.end(queue));
  return cnrtFree(pointer);
}
