#include <chrono>
#include <mutex>

#include "cnrt/handles.h"
#include "cnrt/queue.h"
#include "support/immortal.h"
#include "support/settings.h"

using namespace bangcc;

namespace {

// The latest placement counts.
struct Notifier {
  unsigned flags = CNRT_NOTIFIER_DEFAULT;
  std::shared_ptr<const Mark> mark = nullptr;
};

using Notifiers = Handles<cnrtNotifier_t, Notifier>;

struct Placements {
  ForkSafe<> mutex;
};

std::optional<Notifier> snapshot(cnrtNotifier_t handle) {
  const std::shared_ptr<Notifier> notifier = immortal<Notifiers>().find(handle);
  if (!notifier) return std::nullopt;
  const std::lock_guard lock(immortal<Placements>().mutex);
  return *notifier;
}

cnrtRet_t statusOf(cnrtNotifier_t handle, Scheduler::Status (Scheduler::*ask)(const Mark&)) {
  const std::optional<Notifier> notifier = snapshot(handle);
  if (!notifier) return failWith(newCodes.invalid);
  return notifier->mark ? codeOf((immortal<Scheduler>().*ask)(*notifier->mark), newCodes)
                        : cnrtSuccess;
}

// A notifier with one of the flags has no time of that kind.
template <class Unit>
cnrtRet_t timeBetween(cnrtNotifier_t startHandle, cnrtNotifier_t endHandle, unsigned untimedFlags,
                      float* result) {
  const std::optional<Notifier> start = snapshot(startHandle);
  const std::optional<Notifier> end = snapshot(endHandle);
  if (!start || !end || result == nullptr || ((start->flags | end->flags) & untimedFlags) != 0)
    return failWith(newCodes.invalid);
  for (const Notifier& notifier : {*start, *end}) {
    if (!notifier.mark) return failWith(cnrtErrorCndrvFuncCall);
    // Where a card would have been done by now, a slower processor may not be.
    const cnrtRet_t code = codeOf(immortal<Scheduler>().wait(*notifier.mark), newCodes);
    if (code != cnrtSuccess) return code;
  }
  using Duration = std::chrono::duration<float, Unit>;
  *result = settings().usesCardClock
                ? Duration(end->mark->reachedOnCard - start->mark->reachedOnCard).count()
                : Duration(end->mark->reachedAt - start->mark->reachedAt).count();
  return cnrtSuccess;
}

}  // namespace

void bangcc::destroyAllNotifiers() { immortal<Notifiers>().destroyAll(); }

cnrtRet_t cnrtNotifierCreate(cnrtNotifier_t* notifier) {
  return cnrtNotifierCreateWithFlags(notifier, CNRT_NOTIFIER_DEFAULT);
}

cnrtRet_t cnrtNotifierCreateWithFlags(cnrtNotifier_t* notifier, unsigned flags) {
  if ((flags & CNRT_NOTIFIER_INTERPROCESS) != 0) return failWith(cnrtErrorNotSupport);
  return immortal<Notifiers>().create(notifier, newCodes.invalid, {.flags = flags});
}

cnrtRet_t cnrtCreateNotifier(cnrtNotifier_t* notifier) {
  return immortal<Notifiers>().create(notifier, oldCodes.invalid);
}

cnrtRet_t cnrtNotifierDestroy(cnrtNotifier_t notifier) {
  return immortal<Notifiers>().destroy(notifier, newCodes.invalid);
}

cnrtRet_t cnrtDestroyNotifier(cnrtNotifier_t* notifier) {
  return immortal<Notifiers>().destroy(notifier == nullptr ? nullptr : *notifier, oldCodes.invalid);
}

cnrtRet_t cnrtPlaceNotifier(cnrtNotifier_t notifier, cnrtQueue_t queue) {
  const std::shared_ptr<Notifier> found = immortal<Notifiers>().find(notifier);
  const std::shared_ptr<Queue> target = findQueue(queue);
  if (!found || !target) return failWith(newCodes.invalid);
  const std::lock_guard lock(immortal<Placements>().mutex);
  return askScheduler(
      [&](Scheduler& scheduler) { return (found->mark = scheduler.place(target)) != nullptr; });
}

cnrtRet_t cnrtWaitNotifier(cnrtNotifier_t notifier) { return statusOf(notifier, &Scheduler::wait); }
cnrtRet_t cnrtQueryNotifier(cnrtNotifier_t notifier) {
  return statusOf(notifier, &Scheduler::status);
}

cnrtRet_t cnrtQueueWaitNotifier(cnrtNotifier_t notifier, cnrtQueue_t queue, unsigned /*flags*/) {
  const std::optional<Notifier> found = snapshot(notifier);
  const std::shared_ptr<Queue> target = findQueue(queue);
  if (!found || !target) return failWith(newCodes.invalid);
  if (!found->mark) return cnrtSuccess;
  return askScheduler(
      [&](Scheduler& scheduler) { return scheduler.holdUntil(target, found->mark); });
}

cnrtRet_t cnrtNotifierDuration(cnrtNotifier_t start, cnrtNotifier_t end, float* microseconds) {
  return timeBetween<std::micro>(start, end, CNRT_NOTIFIER_DISABLE_TIMING_ALL, microseconds);
}

cnrtRet_t cnrtNotifierElapsedTime(cnrtNotifier_t start, cnrtNotifier_t end, float* milliseconds) {
  return timeBetween<std::milli>(
      start, end, CNRT_NOTIFIER_DISABLE_TIMING_ALL | CNRT_NOTIFIER_DISABLE_TIMING_SW, milliseconds);
}
