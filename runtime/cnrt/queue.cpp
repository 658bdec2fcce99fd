#include "cnrt/queue.h"

#include <mutex>
#include <tuple>

#include "cnrt/handles.h"
#include "support/immortal.h"

namespace bangcc {
namespace {

using Queues = Handles<cnrtQueue_t, Queue>;

struct DefaultQueue {
  ForkSafe<> mutex;
  std::shared_ptr<Queue> queue = std::make_shared<Queue>();
};

cnrtQueue_t queueOfThread() {
  thread_local std::unique_ptr<CNqueue_st, decltype(&cnrtQueueDestroy)> owner(nullptr,
                                                                              cnrtQueueDestroy);
  if (cnrtQueue_t queue = nullptr;
      !immortal<Queues>().find(owner.get()) && cnrtQueueCreate(&queue) == cnrtSuccess) {
    // If it had one, a reset has destroyed that.
    std::ignore = owner.release();
    owner.reset(queue);
  }
  return owner.get();
}

cnrtRet_t sync(cnrtQueue_t handle, const StatusCodes& codes) {
  const std::shared_ptr<Queue> queue = findQueue(handle);
  if (!queue) return failWith(codes.invalid);
  auto& scheduler = immortal<Scheduler>();
  return orNoMemory([&] { return codeOf(scheduler.wait(scheduler.end(queue)), codes); });
}

cnrtRet_t query(cnrtQueue_t handle, const StatusCodes& codes) {
  const std::shared_ptr<Queue> queue = findQueue(handle);
  if (!queue) return failWith(codes.invalid);
  auto& scheduler = immortal<Scheduler>();
  return orNoMemory([&] { return codeOf(scheduler.status(scheduler.end(queue)), codes); });
}

}  // namespace

std::shared_ptr<Queue> findQueue(cnrtQueue_t handle) {
  if (handle == cnrtQueuePerThread) return findQueue(queueOfThread());
  if (handle != nullptr && handle != cnrtQueueLegacy) return immortal<Queues>().find(handle);
  auto& fallback = immortal<DefaultQueue>();
  const std::lock_guard lock(fallback.mutex);
  return fallback.queue;
}

void renewDefaultQueue() {
  auto& fallback = immortal<DefaultQueue>();
  const std::lock_guard lock(fallback.mutex);
  fallback.queue = std::make_shared<Queue>();
}

void destroyAllQueues() { immortal<Queues>().destroyAll(); }

cnrtRet_t codeOf(Scheduler::Status status, const StatusCodes& codes) {
  if (status == Scheduler::Status::Refused) return failWith(codes.refused);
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
  return askScheduler([&](Scheduler& scheduler) {
    return scheduler.submitHostFunction(queue, [=] { function(data); });
  });
}

cnrtRet_t cnrtSyncDevice() {
  return orNoMemory([] {
    auto& scheduler = immortal<Scheduler>();
    if (!scheduler.waitForAll()) return failWith(newCodes.refused);
    std::vector<std::shared_ptr<Queue>> queues = immortal<Queues>().all();
    queues.push_back(findQueue(nullptr));
    for (const std::shared_ptr<Queue>& queue : queues) {
      // Other threads may have queued more since.
      const Scheduler::Status status = scheduler.status(scheduler.end(queue));
      if (status != Scheduler::Status::Done && status != Scheduler::Status::Pending)
        return codeOf(status, newCodes);
    }
    return cnrtSuccess;
  });
}
