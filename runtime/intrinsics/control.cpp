// Intrinsics that move no data.
#include <cstdarg>
#include <cstdio>

#include "bangcc/intrinsics.h"
#include "scheduler/core.h"

namespace bangcc {

void operations::barrier(const Call& call, BarrierKind kind) {
  Core& core = Core::current(call);
  const bool takesPart =
      core.isMemoryCore() ? kind != BarrierKind::ClusterCompute && kind != BarrierKind::JobCompute
                          : kind != BarrierKind::JobMemory;
  if (takesPart && !core.grid().isBlock) {
    core.waitAt(kind, call);
  } else {
    drainPipelines(call);
  }
}

// Every operation is complete when its call returns, but for stores that bypass the cache.
void operations::drainPipelines(const Call& call) {
  Core& core = Core::current(call);
  core.fenceStreamingStores();
  core.tick();
}

}  // namespace bangcc

int __bang_printf(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int written = std::vprintf(format, arguments);
  va_end(arguments);
  return written;
}
