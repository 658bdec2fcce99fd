#include "cnrt/queue.h"

#include <mutex>

#include "cnrt/handles.h"
#include "device/immortal.h"

namespace bangcc {
namespace {

using Queues = Handles<cnrtQueue_t, Queue>;

struct DefaultQueue {
  std::mutex mutex;
  std::shared_ptr<Queue> queue = std::make_shared<Queue>();
};

cnrtQueue_t queueOfThread() {
  thread_local std::unique_ptr<CNqueue_st, decltype(&cnrtQueueDestroy)> owner(nullptr,
                                                                              cnrtQueueDestroy);
  if (cnrtQueue_t queue = nullptr; !owner && cnrtQueueCreate(&queue) == cnrtSuccess)
    owner.reset(queue);
  return owner.get();
}

cnrtRet_t sync(cnrtQueue_t handle, const StatusCodes& codes) {
  const std::shared_ptr<Queue> queue = findQueue(handle);
  if (!queue) return failWith(codes.invalid);
  auto& scheduler = immortal<Scheduler>();
  return codeOf(scheduler.wait(scheduler.end(queue)), codes);
}

cnrtRet_t query(cnrtQueue_t handle, const StatusCodes& codes) {
  const std::shared_ptr<Queue> queue = findQueue(handle);
  if (!queue) return failWith(codes.invalid);
  auto& scheduler = immortal<Scheduler>();
  return codeOf(scheduler.status(scheduler.end(queue)), codes);
}

}  // namespace

std::shared_ptr<Queue> findQueue(cnrtQueue_t handle) {
  if (handle == cnrtQueuePerThread) return findQueue(queueOfThread());
  if (handle != nullptr && handle != cnrtQueueLegacy) return immortal<Queues>().find(handle);
  auto& fallback = immortal<DefaultQueue>();
  const std::lock_guard lock(fallback.mutex);
  return fallback.queue;
}

cnrtRet_t codeOf(Scheduler::Status status, const StatusCodes& codes) {
  if (status == Scheduler::Status::Failed) return failWith(codes.failed);
  return status == Scheduler::Status::Pending ? codes.pending : cnrtSuccess;
}

}  // namespace bangcc

using namespace bangcc;

cnrtRet_t cnrtQueueCreate(cnrtQueue_t* queue) {
  return immortal<Queues>().create(queue, newCodes.invalid);
}
// A priority changes only when work runs, which a correct program cannot depend on.
cnrtRet_t cnrtQueueCreateWithPriority(cnrtQueue_t* queue, unsigned flags, int /*priority*/) {
  return flags == 0 ? cnrtQueueCreate(queue) : failWith(cnrtErrorArgsInvalid);
}
cnrtRet_t cnrtCreateQueue(cnrtQueue_t* queue) {
  return immortal<Queues>().create(queue, oldCodes.invalid);
}
cnrtRet_t cnrtQueueDestroy(cnrtQueue_t queue) {
  return immortal<Queues>().destroy(queue, newCodes.invalid);
}
cnrtRet_t cnrtDestroyQueue(cnrtQueue_t queue) {
  return immortal<Queues>().destroy(queue, oldCodes.invalid);
}
cnrtRet_t cnrtQueueSync(cnrtQueue_t queue) { return sync(queue, newCodes); }
cnrtRet_t cnrtSyncQueue(cnrtQueue_t queue) { return sync(queue, oldCodes); }
cnrtRet_t cnrtQueueQuery(cnrtQueue_t queue) { return query(queue, newCodes); }
cnrtRet_t cnrtQueryQueue(cnrtQueue_t queue) { return query(queue, oldCodes); }

cnrtRet_t cnrtInvokeHostFunc(cnrtQueue_t handle, cnrtHostFn_t function, void* data) {
  const std::shared_ptr<Queue> queue = findQueue(handle);
  if (!queue || function == nullptr) return failWith(cnrtErrorArgsInvalid);
  immortal<Scheduler>().submit(queue, [=](const Order& order) {
    // The function may tell the host's threads that the queue has come this far.
    learnOnHost(order.horizon);
    function(data);
  });
  return cnrtSuccess;
}

cnrtRet_t cnrtSyncDevice() {
  auto& scheduler = immortal<Scheduler>();
  scheduler.waitForAll();
  std::vector<std::shared_ptr<Queue>> queues = immortal<Queues>().all();
  queues.push_back(findQueue(nullptr));
  for (const std::shared_ptr<Queue>& queue : queues) {
    if (scheduler.status(scheduler.end(queue)) == Scheduler::Status::Failed)
      return failWith(newCodes.failed);
  }
  return cnrtSuccess;
}

// The default queue cannot be destroyed, so this is how it recovers from a failure.
cnrtRet_t cnrtDeviceReset() {
  immortal<Scheduler>().waitForAll();
  auto& fallback = immortal<DefaultQueue>();
  const std::lock_guard lock(fallback.mutex);
  fallback.queue = std::make_shared<Queue>();
  return cnrtSuccess;
}
