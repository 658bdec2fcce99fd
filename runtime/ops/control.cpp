// Intrinsics that move no data.
#include <bit>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "exec/job.h"
#include "ops/invocation.h"
#include "support/thread_sanitizer.h"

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

[[noreturn, gnu::noinline]] void rejectEmptySync(Core& core, const Call& call) {
  core.fail({Check::BadSize, call.site,
             fmt::format("{} needs at least one producer and one consumer", call.name)});
  core.stop();
}

}  // namespace

void operations::barrier(const CallOf<BarrierKind>& call) {
  const BarrierKind kind = call.semantics;
  Core& core = Core::current(call);
  const bool takesPart =
      core.isMemoryCore() ? kind != BarrierKind::ClusterCompute && kind != BarrierKind::JobCompute
                          : kind != BarrierKind::JobMemory;
  if (takesPart && !core.grid().isBlock) {
    core.waitAt(kind, call);
  } else {
    syncPipelines(call, allPipelines);
  }
}

void operations::countedBarrier(const CallOf<CountedKind>& call, unsigned id, unsigned count) {
  invokeOnAnyCore(call, [&](Invocation invocation) {
    constexpr unsigned maxId = 32767;
    invocation.requireCount("count", count);
    invocation.require(count > 1, Check::BadSize, "the count of {} is 1, but must be at least 2");
    invocation.require(id <= maxId, Check::BadSize, "the id of {} is {}, but must be from 0 to {}",
                       static_cast<int>(id), maxId);
  });
  Core& core = Core::current(call);
  if (core.signal(call.semantics, id, count, call)) return;
  core.fail({Check::Unsupported, call.site,
             fmt::format("bangcc follows at most {} barrier ids in one job", Job::maxCounted)});
  core.stop();
}

// Every operation is complete when its call returns, but for stores that bypass the cache.
void operations::syncPipelines(const Call& call, PipelineSet producers, PipelineSet consumers) {
  Core& core = Core::current(call);
  if (producers == 0 || consumers == 0) [[unlikely]]
    rejectEmptySync(core, call);
  core.closeRuns();
  core.noteCall(call);
  core.executor().sync(producers, consumers);
  core.fenceStreamingStores();
  core.tick();
}

void operations::lock(const CallOf<LockAction>& call, int id) {
  Core& core = Core::current(call);
  if (core.isMemoryCore()) return;
  core.flush();
  std::atomic<std::uint32_t>& locks = core.job().locks(core.cluster());
  const std::uint32_t bit = 1U << (static_cast<unsigned>(id) % 32);
  const std::byte* flag = asBytes(&locks) + std::countr_zero(bit);
  if (call.semantics == LockAction::Release) {
    core.fenceStreamingStores();
    core.executor().notify(&Observer::release, flag);
    announceRelease(&locks);
    locks &= ~bit;
    return;
  }
  core.noteCall(call);
  while ((locks.fetch_or(bit) & bit) != 0) core.poll();
  announceAcquire(&locks);
  core.executor().notify(&Observer::acquire, flag);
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
  invoke({reason, site, false},
         [&](Invocation invocation) { invocation.require(false, Check::Unsupported, "{}"); });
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
