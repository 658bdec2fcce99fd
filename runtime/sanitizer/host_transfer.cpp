#include "sanitizer/host_transfer.h"

#include <fmt/format.h>

#include <shared_mutex>

#include "checks/suppressions.h"
#include "device/gdram.h"
#include "device/immortal.h"
#include "sanitizer/findings.h"

namespace bangcc {
namespace {

// Fork takes this in place of the locks of all histories.
struct Transfers {
  ForkSafe<std::shared_mutex> mutex;
};

void reportEarlyFree(OriginId copy) {
  const Origin& origin = originOf(copy);
  const Report report{
      Check::Race,
      origin.site(),
      fmt::format("{} uses host memory that cnrtFreeHost may already have freed", origin.name),
      {"cnrtFreeHost waits for no queue; call cnrtQueueSync first"}};
  if (!isSuppressed(report)) emit(report);
}

}  // namespace

void watchTransfer(const Call& call, const Order& order, Access access, const void* address,
                   std::size_t size) {
  if (!isSanitizing) return;
  const std::shared_lock lock(immortal<Transfers>().mutex);
  const std::optional<Region> region = immortal<Gdram>().find(address);
  if (!region && order.position.queue != 0) {
    const OriginId origin = originOnHost(call);
    if (!immortal<PinnedMemory>().noteUse(address, {order.position, origin}))
      reportEarlyFree(origin);
  }
  if (!region || !region->history) return;
  Clock clock;
  clock.begin(order, nullptr, 0, false);
  Visit visit{clock, clock.stamp(originOnHost(call))};
  const Operand bytes{"", access, Space::Gdram, asBytes(address), size};
  if (access == Access::Read) {
    region->history->read(bytes, visit);
  } else {
    region->history->write(bytes, nullptr, false, visit);
  }
  if (!visit.conflict) return;
  if (const Report report = explainRace(call, access, 0, *region, visit); !isSuppressed(report))
    emit(report);
}

void watchHostFree(const PinnedMemory::Uses& uses) {
  if (!isSanitizing) return;
  const std::shared_lock lock(immortal<Transfers>().mutex);
  const Horizon over = issueOnHost().horizon;
  for (const auto& [queue, use] : uses) {
    if (!over.covers(use.position)) reportEarlyFree(use.origin);
  }
}

}  // namespace bangcc
