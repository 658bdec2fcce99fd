// What libraries ask in case their caller is capturing a task graph. No program here can begin one.
#include <utility>

#include "cnrt/queue.h"
#include "cnrt/status.h"

using namespace bangcc;

cnrtRet_t cnrtQueueIsCapturing(cnrtQueue_t queue, cnrtQueueCaptureStatus_t* status) {
  if (!findQueue(queue)) return failWith(cnrtErrorArgsInvalid);
  return give(status, cnrtQueueCaptureStatusNone, cnrtErrorArgsInvalid);
}

cnrtRet_t cnrtQueueGetCaptureInfo(cnrtQueue_t queue, cnrtQueueCaptureStatus_t* status,
                                  uint64_t* /*id*/, cnrtTaskTopo_t* /*graph*/,
                                  const cnrtTaskTopoNode_t** /*dependencies*/,
                                  size_t* /*dependencyCount*/) {
  return cnrtQueueIsCapturing(queue, status);
}

cnrtRet_t cnrtThreadExchangeQueueCaptureMode(cnrtQueueCaptureMode_t* mode) {
  thread_local cnrtQueueCaptureMode_t current = cnrtQueueCaptureModeGlobal;
  if (mode == nullptr || *mode > cnrtQueueCaptureModeRelaxed) return failWith(cnrtErrorArgsInvalid);
  std::swap(*mode, current);
  return cnrtSuccess;
}

// The only other flag is for use during a capture.
cnrtRet_t cnrtPlaceNotifierWithFlags(cnrtNotifier_t notifier, cnrtQueue_t queue, unsigned flags) {
  return flags == CNRT_NOTIFIER_PLACE_DEFAULT ? cnrtPlaceNotifier(notifier, queue)
                                              : failWith(cnrtErrorArgsInvalid);
}
