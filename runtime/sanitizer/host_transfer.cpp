#include "sanitizer/host_transfer.h"

#include "checks/suppressions.h"
#include "device/gdram.h"
#include "device/immortal.h"
#include "sanitizer/findings.h"

namespace bangcc {

void watchTransfer(const Call& call, const Order& order, Access access, const void* address,
                   std::size_t size) {
  if (!isSanitizing) return;
  const std::optional<Region> region = immortal<Gdram>().find(address);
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

}  // namespace bangcc
