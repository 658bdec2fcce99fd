#include "observers/races/host_access.h"

#include <fmt/core.h>

#include <shared_mutex>

#include "memory/gdram.h"
#include "observers/races/race_report.h"
#include "report/suppressions.h"
#include "support/immortal.h"
#include "support/process_state.h"

namespace bangcc {
namespace {

// Fork takes this in place of the locks of all shadow memory.
struct Transfers {
  ForkSafe<std::shared_mutex> mutex;
};

// The last copy of each queue that has used an allocation of pinned memory.
struct LastCopies {
  std::mutex mutex;
  std::map<std::uint32_t, std::pair<QueuePosition, OriginId>> byQueue;
  bool isFreed = false;
};

void reportEarlyFree(OriginId copy) {
  const Origin& origin = originOf(copy);
  const Report report{
      Check::Race,
      origin.site(),
      fmt::format("{} uses host memory that cnrtFreeHost may already have freed", origin.name),
      {"cnrtFreeHost waits for no queue; call cnrtQueueSync first"},
      hostRecovers};
  if (!isSuppressed(report)) emit(report);
}

}  // namespace

void checkHostAccess(const Call& call, const Submission& submission, Access access,
                     const void* address, std::size_t size) {
  if (!isSanitizing) return;
  const std::shared_lock lock(immortal<Transfers>().mutex);
  const std::optional<Region> region = immortal<Gdram>().find(address);
  if (const auto pinned = region || submission.position.queue == 0
                              ? std::nullopt
                              : immortal<PinnedMemory>().find(address)) {
    auto& copies = pinned->attachments->get<LastCopies>();
    const std::lock_guard copiesLock(copies.mutex);
    copies.byQueue[submission.position.queue] = {submission.position, originOnHost(call)};
    if (copies.isFreed) reportEarlyFree(originOnHost(call));
  }
  if (!region || region->freed) return;
  Clock clock;
  clock.begin(submission, nullptr, 0, false);
  Visit visit{clock, clock.epoch(originOnHost(call))};
  const Operand bytes{"", access, Space::Gdram, asBytes(address), size};
  ShadowMemory& shadow = ShadowMemory::of(*region);
  if (access == Access::Read) {
    const LoggedRead read = {bytes.data, size, 1, 0, visit.epoch.origin};
    if (!shadow.readIfWritesPrecede({&read, 1}, {}, clock)) shadow.read(bytes, visit);
  } else {
    shadow.write(bytes, [](auto...) { return false; }, visit);
  }
  if (!visit.conflict) return;
  Report report = explainRace(call, access, 0, *region, visit);
  report.isWarning = hostRecovers;
  if (!isSuppressed(report)) emit(report);
}

void checkHostFree(const PinnedMemory::Allocation& freed) {
  if (!isSanitizing) return;
  const std::shared_lock lock(immortal<Transfers>().mutex);
  const Frontier over = issueOnHost().frontier;
  auto& copies = freed.attachments->get<LastCopies>();
  const std::lock_guard copiesLock(copies.mutex);
  copies.isFreed = true;
  for (const auto& [queue, copy] : copies.byQueue) {
    if (!over.covers(copy.first)) reportEarlyFree(copy.second);
  }
}

}  // namespace bangcc
