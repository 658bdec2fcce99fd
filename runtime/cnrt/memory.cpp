// Allocation.

#include <cstdlib>
#include <map>
#include <mutex>

#include "checks/operand.h"
#include "cnrt/status.h"
#include "device/gdram.h"
#include "device/immortal.h"
#include "device/kernel_registry.h"
#include "scheduler/scheduler.h"

using namespace bangcc;

namespace {

struct HostAllocations {
  std::mutex mutex;
  std::map<const void*, std::size_t> live;  // with their sizes
};

std::size_t gdramCapacity() { return deviceChip().gdramGib << 30; }

Report explainBadFree(const void* pointer, Site site) {
  const std::optional<Region> region = immortal<Gdram>().find(pointer);
  if (!region)
    return {Check::WrongSpace, site, "cnrtFree is given memory that is not from cnrtMalloc"};
  return {Check::WrongSpace,
          site,
          region->freed ? "cnrtFree is given memory that was already freed"
                        : "cnrtFree is given an address that cnrtMalloc did not return",
          {describe(*region)}};
}

}  // namespace

cnrtRet_t bangccMalloc(const char* file, int line, void** pointer, size_t bytes) {
  if (pointer == nullptr) return failWith(cnrtErrorArgsInvalid);
  *pointer =
      bytes == 0 ? nullptr : immortal<Gdram>().allocate(bytes, gdramCapacity(), {file, line});
  return *pointer != nullptr || bytes == 0 ? cnrtSuccess : failWith(cnrtErrorNoMem);
}

cnrtRet_t bangccFree(const char* file, int line, void* pointer) {
  if (pointer == nullptr) return cnrtSuccess;
  // Work that is already queued may use it.
  immortal<Scheduler>().waitForAll();
  if (immortal<Gdram>().free(pointer, {file, line})) return cnrtSuccess;
  return failWith(cnrtErrorArgsInvalid, explainBadFree(pointer, {file, line}));
}

cnrtRet_t cnrtMalloc(void** pointer, size_t bytes) {
  return bangccMalloc(nullptr, 0, pointer, bytes);
}
cnrtRet_t cnrtFree(void* pointer) { return bangccFree(nullptr, 0, pointer); }

cnrtRet_t cnrtHostMalloc(void** pointer, size_t bytes) {
  if (pointer == nullptr) return failWith(cnrtErrorArgsInvalid);
  if (posix_memalign(pointer, 64, bytes) != 0) return failWith(cnrtErrorSysNoMem);
  auto& allocations = immortal<HostAllocations>();
  const std::lock_guard lock(allocations.mutex);
  allocations.live.emplace(*pointer, bytes);
  return cnrtSuccess;
}

cnrtRet_t cnrtMallocHost(void** pointer, size_t bytes, cnrtMemType_t type) {
  return type == CNRT_MEMTYPE_DEV ? failWith(CNRT_RET_ERR_INVALID) : cnrtHostMalloc(pointer, bytes);
}

cnrtRet_t cnrtFreeHost(void* pointer) {
  if (pointer == nullptr) return cnrtSuccess;
  immortal<Scheduler>().waitForAll();
  auto& allocations = immortal<HostAllocations>();
  const std::lock_guard lock(allocations.mutex);
  if (allocations.live.erase(pointer) == 0) return failWith(cnrtErrorArgsInvalid);
  std::free(pointer);
  return cnrtSuccess;
}

cnrtRet_t cnrtPointerGetAttributes(cnrtPointerAttributes_t* attributes, const void* pointer) {
  cnrtPointerAttributes_t result = {cnrtMemTypeUnregistered, 0, 0, nullptr, nullptr};
  const std::optional<Region> region = immortal<Gdram>().find(pointer);
  if (region && !region->freed &&
      static_cast<std::size_t>(region->offsetOf(pointer)) < region->size)
    result = {cnrtMemTypeDevice, 0, region->size, asBytes(pointer), nullptr};

  auto& allocations = immortal<HostAllocations>();
  const std::lock_guard lock(allocations.mutex);
  if (auto after = allocations.live.upper_bound(pointer); after != allocations.live.begin()) {
    const auto [start, size] = *--after;
    if (pointer < asBytes(start) + size)
      result = {cnrtMemTypeHost, 0, size, nullptr, asBytes(pointer)};
  }
  return give(attributes, result, cnrtErrorArgsInvalid);
}

cnrtRet_t cnrtMemGetInfo(size_t* free, size_t* total) {
  if (free == nullptr || total == nullptr) return failWith(cnrtErrorArgsInvalid);
  *total = gdramCapacity();
  *free = *total - std::min(*total, immortal<Gdram>().bytesInUse());
  return cnrtSuccess;
}

cnrtRet_t cnrtGetMemInfo(size_t* free, size_t* total, cnrtChannelType_t /*channel*/) {
  return cnrtMemGetInfo(free, total);
}
