// Allocation.

#include "cnrt/kernel_registry.h"
#include "cnrt/queue.h"
#include "cnrt/status.h"
#include "exec/interruptions.h"
#include "memory/gdram.h"
#include "memory/pinned_memory.h"
#include "memory/protection_key.h"
#include "observers/races/host_access.h"
#include "report/regions.h"
#include "support/immortal.h"
#include "support/process_state.h"

using namespace bangcc;

namespace {

Report explainBadFree(const std::optional<Region>& region, Site site) {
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
  *pointer = nullptr;
  if (bytes == 0) return cnrtSuccess;
  return orNoMemory([&] {
    // A leak checker reads all memory.
    if (canProtect()) Fiber::isUnderSanitizer() ? stopProtecting() : catchHostAccesses();
    *pointer = immortal<Gdram>().allocate(bytes, gdramCapacity(), {file, line});
    return *pointer != nullptr ? cnrtSuccess : failWith(cnrtErrorNoMem);
  });
}

cnrtRet_t bangccFree(const char* file, int line, void* pointer) {
  if (pointer == nullptr) return cnrtSuccess;
  return orNoMemory([&] {
    // Work that is already queued may use it.
    if (!immortal<Scheduler>().waitForAll()) return failWith(newCodes.refused);
    if (isWorkLeftRunning || immortal<Gdram>().free(pointer, {file, line})) return cnrtSuccess;
    const std::optional<Region> region = immortal<Gdram>().find(pointer);
    // The vendor's example of a reset does this, and so do destructors.
    if (region && region->wasReset) return failWith(cnrtErrorArgsInvalid);
    return failWith(cnrtErrorArgsInvalid, explainBadFree(region, {file, line}));
  });
}

cnrtRet_t cnrtMalloc(void** pointer, size_t bytes) {
  return bangccMalloc(nullptr, 0, pointer, bytes);
}
cnrtRet_t cnrtFree(void* pointer) { return bangccFree(nullptr, 0, pointer); }

cnrtRet_t cnrtHostMalloc(void** pointer, size_t bytes) {
  if (pointer == nullptr) return failWith(cnrtErrorArgsInvalid);
  return orNoMemory([&] {
    *pointer = immortal<PinnedMemory>().allocate(bytes);
    return *pointer != nullptr ? cnrtSuccess : failWith(cnrtErrorSysNoMem);
  });
}

cnrtRet_t cnrtMallocHost(void** pointer, size_t bytes, cnrtMemType_t type) {
  return type == CNRT_MEMTYPE_DEV ? failWith(CNRT_RET_ERR_INVALID) : cnrtHostMalloc(pointer, bytes);
}

cnrtRet_t cnrtFreeHost(void* pointer) {
  if (pointer == nullptr) return cnrtSuccess;
  return orNoMemory([&] {
    const auto freed = immortal<PinnedMemory>().free(pointer, immortal<Scheduler>().watchAll());
    if (!freed) return failWith(cnrtErrorArgsInvalid);
    checkHostFree(*freed);
    return cnrtSuccess;
  });
}

cnrtRet_t cnrtPointerGetAttributes(cnrtPointerAttributes_t* attributes, const void* pointer) {
  cnrtPointerAttributes_t result = {cnrtMemTypeUnregistered, 0, 0, nullptr, nullptr};
  const std::optional<Region> region = immortal<Gdram>().find(pointer);
  if (region && !region->freed &&
      static_cast<std::size_t>(region->offsetOf(pointer)) < region->size)
    result = {cnrtMemTypeDevice, 0, region->size, asBytes(pointer), nullptr};
  if (const auto pinned = immortal<PinnedMemory>().find(pointer); pinned && !pinned->isFreed)
    result = {cnrtMemTypeHost, 0, pinned->size, nullptr, asBytes(pointer)};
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
