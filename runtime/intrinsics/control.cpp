// Intrinsics that move no data.
#include <fmt/format.h>

#include <bit>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "device/thread_sanitizer.h"
#include "intrinsics/operation.h"
#include "scheduler/job.h"

// <assert.h> hides this under NDEBUG.
extern "C" [[noreturn]] void __assert_fail(const char*, const char*, unsigned,
                                           const char*) noexcept;

namespace bangcc {
namespace {

[[noreturn]] void failKernel(Site site, const char* text, const char* detail) {
  Core& core = *Core::current();
  core.fail({Check::Assert, site, std::string(text) + detail});
  core.stop();
}

}  // namespace

void operations::barrier(const Call& call) {
  Core& core = Core::current(call);
  const auto kind = static_cast<BarrierKind>(call.op);
  const bool takesPart =
      core.isMemoryCore() ? kind != BarrierKind::ClusterCompute && kind != BarrierKind::JobCompute
                          : kind != BarrierKind::JobMemory;
  if (takesPart && !core.grid().isBlock) {
    core.waitAt(kind, call);
  } else {
    drainPipelines({call.name, call.site, fullSync});
  }
}

void operations::countedBarrier(const Call& call, unsigned id, unsigned count) {
  performOnAnyCore(call, [&](Operation& operation) { operation.requireCount("count", count); });
  Core& core = Core::current(call);
  if (core.signal(static_cast<CountedKind>(call.op), id, count, call)) return;
  core.fail({Check::Unsupported, call.site,
             fmt::format("bangcc follows at most {} barrier ids in one job", Job::mostCounted)});
  core.stop();
}

// Every operation is complete when its call returns, but for stores that bypass the cache.
void operations::drainPipelines(const Call& call) {
  Core& core = Core::current(call);
  core.fenceStreamingStores();
  core.watch().order(call.op & allPipelines, call.op >> 4);
  if (TaskProfile* profile = core.profile()) profile->order(call.op & allPipelines, call.op >> 4);
  core.noteCall(call);
  core.tick();
}

void operations::lock(const Call& call, int id) {
  Core& core = Core::current(call);
  if (core.isMemoryCore()) return;
  std::atomic<std::uint32_t>& locks = core.job().locks(core.cluster());
  const std::uint32_t bit = 1U << (static_cast<unsigned>(id) % 32);
  const std::byte* flag = asBytes(&locks) + std::countr_zero(bit);
  if (call.op == 0) {
    core.fenceStreamingStores();
    if (core.watch().isSanitized()) core.watch().setFlag(flag);
    announceRelease(&locks);
    locks &= ~bit;
    return;
  }
  core.noteCall(call);
  while ((locks.fetch_or(bit) & bit) != 0) core.poll();
  announceAcquire(&locks);
  if (core.watch().isSanitized()) core.watch().readFlag(flag);
}

void exitKernel(int status, Site site) {
  Core* core = Core::current();
  if (core == nullptr) std::exit(status);
  if (status != 0) {
    char number[16];
    std::snprintf(number, sizeof number, "%d", status);
    failKernel(site, "the kernel exits with status ", number);
  }
  core->returnAt(site);
  core->returnNow();
}

void lack(const char* reason, Site site) {
  perform({reason, site, 0},
          [&](Operation& operation) { operation.reject(Check::Unsupported, reason); });
}

void abortKernel(Site site) {
  if (Core::current() == nullptr) std::abort();
  failKernel(site, "the kernel aborts", "");
}

}  // namespace bangcc

void bangccAssertFailed(const char* condition, const char* file, unsigned line,
                        const char* function) noexcept {
  if (bangcc::Core::current() == nullptr) __assert_fail(condition, file, line, function);
  bangcc::failKernel({file, static_cast<int>(line)}, "assertion failed: ", condition);
}

int __bang_printf(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int written = std::vprintf(format, arguments);
  va_end(arguments);
  return written;
}
