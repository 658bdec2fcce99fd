// For tests of what runs beside the host.
#pragma once

#include <unistd.h>

#include <string>

#include "launch.h"

__mlu_entry__ void awaitFlag(volatile int* flag) {
  while (*flag == 0) {
  }
}
__mlu_entry__ void raiseFlag(volatile int* flag) { *flag = 1; }

inline cnrtQueue_t newQueue() {
  cnrtQueue_t queue = nullptr;
  CNRT_CHECK(cnrtQueueCreate(&queue));
  return queue;
}

// A sync may run the work on the calling thread. This leaves it to bangcc's own threads.
inline cnrtRet_t awaitWithoutHelping(cnrtQueue_t queue) {
  cnrtRet_t result;
  while ((result = cnrtQueueQuery(queue)) == cnrtErrorNotReady) usleep(100);
  return result;
}

// Runs the launch often, so that both a waiting host thread and bangcc's own threads get some.
template <class Launch>
void onEveryThread(Launch launch) {
  for (int round = 0; round < 20; ++round) {
    const cnrtQueue_t queue = newQueue();
    usleep(500);
    launch(queue);
    round % 2 == 0 ? cnrtQueueSync(queue) : awaitWithoutHelping(queue);
  }
}
