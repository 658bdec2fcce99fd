#include "cnrt/queue.h"
#include "cnrt/status.h"
#include "memory/gdram.h"
#include "support/immortal.h"
#include "support/process_state.h"

using namespace bangcc;

cnrtRet_t cnrtDeviceReset() {
  return orNoMemory([] {
    if (!immortal<Scheduler>().waitForAll()) return failWith(newCodes.refused);
    if (isWorkLeftRunning) return cnrtSuccess;
    renewDefaultQueue();
    destroyAllQueues();
    destroyAllNotifiers();
    immortal<Gdram>().reset();
    return cnrtSuccess;
  });
}

// It releases nothing. Only the last of several nested calls would on the card, and old programs
// free their memory and queues after it, in destructors.
void cnrtDestroy() {
  orNoMemory([] {
    if (immortal<Scheduler>().waitForAll()) renewDefaultQueue();
    return cnrtSuccess;
  });
}
