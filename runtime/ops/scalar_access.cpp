// The calls of instrumented scalar code.
#include <fmt/format.h>

#include <cstring>

#include "ops/scalar_code.h"
#include "report/regions.h"
#include "support/loaded_image.h"

namespace bangcc {
namespace {

constexpr std::uintptr_t nearNull = 4096;

BANGCC_INLINE std::byte* store(std::byte* address, const void* value, ScalarAccess access) {
  if (value == nullptr) return address;
  // A constant size saves a call.
  return static_cast<std::byte*>(access.size == 4   ? std::memcpy(address, value, 4)
                                 : access.size == 2 ? std::memcpy(address, value, 2)
                                                    : std::memcpy(address, value, access.size));
}

// As when std::min takes taskId by reference.
bool isBuiltinVariable(const std::byte* address) {
  return address >= asBytes(registers) && address < asBytes(std::end(registers));
}

Report explainOutside(const Call& call, const Operand& operand, const Region* region) {
  if (region != nullptr && !region->freed && region->space != Space::Wram) {
    Report report = explainMisplaced(call, operand, region);
    report.isWarning = false;
    return report;
  }
  Report report{Check::WrongSpace, call.site,
                fmt::format("{} {} ", call.name, verbOf(operand.access))};
  if (region != nullptr) {
    report.message += region->freed ? "memory that was freed"
                                    : "WRAM, which only copies and the matrix unit can reach";
    report.notes.push_back(describe(*region));
  } else if (reinterpret_cast<std::uintptr_t>(operand.data) < nearNull) {
    report.message += "through a null pointer";
  } else {
    report.message += fmt::format("at {}, which is in no memory of this core",
                                  static_cast<const void*>(operand.data));
    report.notes.emplace_back(
        "host memory and other cores' on-chip memory are out of reach; an index far out of range "
        "also ends up here");
  }
  return report;
}

// Stores the value, if there is one. Returns the address that the program should use.
std::byte* carryOut(Core& core, const Call& call, std::byte* address, const void* value,
                    ScalarAccess access) {
  Executor& executor = core.executor();
  const Region* region = core.memory().find(address);
  Operand operand = Executor::scalarOperand(address, access, region);
  if (isInPlace(operand, region) && operand.space != Space::Wram) {
    if (access.writes() && isShared(operand.space)) {
      executor.coalescer().closeSharedStores();
      operand.region = core.memory().find(address);
    }
    Command command = Executor::scalarCommand(access);
    command.synchronises = operand.isAtomic =
        (access.bits & scalarSynchronises) != 0 && isShared(operand.space);
    if (value != nullptr) command.value = {asBytes(value), asBytes(value) + access.size};
    executor.execute(call, command, {operand},
                     [&](auto& place) { store(place.data, value, access); });
    return address;
  }
  if (const std::optional<Bytes> constants =
          region == nullptr ? loadedSegmentAt(address) : std::nullopt) {
    executor.allowReads(*constants);
  } else if (!access.writes() && isBuiltinVariable(address)) {
    executor.coalescer().allow(access, {asBytes(registers), asBytes(std::end(registers))});
  } else {
    Report report = explainOutside(call, operand, region);
    if (access.writes() || report.check != Check::OutOfBounds) throw std::move(report);
    core.raiseRecoverable(report);
    address = core.memory().scratch(access.size);
    copyWhatExists(operand, *region, address);
  }
  return store(address, value, access);
}

[[gnu::hot, gnu::noinline]] void* accessSlowly(Core& core, std::byte* address, const void* value,
                                               ScalarAccess access, LoadGraph sources, Site site,
                                               bool isInLoop) {
  const Call call = {scalarCode, site, false};
  core.guard(call, [&] {
    Executor& executor = core.executor();
    if (core.isMemoryCore()) {
      const Operand operand = Executor::scalarOperand(address, access, core.memory().find(address));
      if (std::byte* instead = accessAsMemoryCore(core, operand, access, sources, site)) {
        address = store(instead, value, access);
        return;
      }
    }
    const bool synchronises = (access.bits & scalarSynchronises) != 0;
    if (synchronises) executor.coalescer().flush();
    if (!synchronises && (executor.coalescer().admit(call, address, access, isInLoop) ||
                          executor.accessIfUnwatched(address, access, site) ||
                          executor.loadIfLoggable(address, access, call))) {
      store(address, value, access);
    } else {
      address = carryOut(core, call, address, value, access);
    }
  });
  return address;
}

[[gnu::noinline]] void countAccesses(Core& core, Site site, std::byte* address, ScalarAccess access,
                                     std::uint64_t accesses) {
  const Region* region = core.memory().find(address);
  if (region == nullptr) return;
  const Call call = {scalarCode, site, false};
  core.guard(call, [&] {
    Executor& executor = core.executor();
    executor.count(&Observer::countScalar, executor.origins().find(call), access.slot,
                   region->space, accesses);
    if (access.writes())
      executor.count(&Observer::noteScalarStore, Executor::scalarOperand(address, access, region));
  });
}

// Programs see checkScalar as cold, which would have all of this compiled for size.
[[gnu::hot, gnu::noinline]] void* checkAndAccess(std::byte* address, const void* value,
                                                 ScalarAccess access, LoadGraph sources,
                                                 Site site) noexcept {
  Core* core = sanitizedCore();
  if (core == nullptr) return store(address, value, access);
  Executor& executor = core->executor();
  if (core->isOnStack(address)) {
    executor.coalescer().allow(access, core->stack(), true);
    return store(address, value, access);
  }
  if (executor.wants(interest::commands)) [[unlikely]] {
    // Copies that came before must be counted before.
    if (executor.coalescer().hasCopies()) core->closeRuns();
    countAccesses(*core, site, address, access, 1);
  }
  const bool isInLoop = executor.coalescer().isInLoop(access, address, core->time());
  if (isInLoop || (access.bits & scalarSynchronises) != 0 || executor.coalescer().hasCopies() ||
      core->isMemoryCore() || !executor.accessIfUnwatched(address, access, site))
    return accessSlowly(*core, address, value, access, sources, site, isInLoop);
  return store(address, value, access);
}

}  // namespace

void* checkScalar(const volatile void* place, const void* value, ScalarAccess access,
                  LoadGraph sources, Site site) noexcept {
  return checkAndAccess(plain(place), value, access, sources, site);
}

bool admitLoop(const LoopAccess* accesses, unsigned count, long long turns,
               const char* file) noexcept {
  Core* core = sanitizedCore();
  if (core == nullptr || core->isMemoryCore()) return false;
  const Call call = {scalarCode, {file, accesses->line}, false};
  bool isAdmitted = false;
  core->guard(call, [&] {
    isAdmitted = core->executor().coalescer().admitLoop(call, {accesses, count}, turns);
  });
  if (!isAdmitted || !core->executor().wants(interest::commands)) return isAdmitted;
  for (unsigned slot = 0; slot < count; ++slot) {
    const LoopAccess& access = accesses[slot];
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it was a pointer
    countAccesses(*core, {file, access.line}, reinterpret_cast<std::byte*>(access.address.first),
                  {access.size, access.bits, static_cast<std::uint16_t>(slot)}, turns);
  }
  return isAdmitted;
}

void reportOverflow(long long left, char operation, long long right, unsigned bits,
                    Site site) noexcept {
  Core* core = sanitizedCore();
  if (core == nullptr) return;
  // The memory core computes with garbage, and with a coreId of 0x80, and then uses neither.
  if (core->isMemoryCore()) return;
  core->guard({scalarCode, site, false}, [&] {
    core->raiseRecoverable(
        {Check::Overflow,
         site,
         fmt::format("{} {} {} does not fit a signed integer of {} bits", left, operation, right,
                     bits),
         {"use a wider type, or an unsigned one if it is meant to wrap around"}});
  });
}

void noteCarving(const volatile void* address, const char* name, Site site) noexcept {
  Core* core = sanitizedCore();
  if (core == nullptr) return;
  core->guard(core->lastCall(), [&] {
    Carvings& carvings = core->memory().carvings;
    if (carvings.all().empty()) core->executor().notify(&Observer::beginCarving);
    carvings.add({plain(address), name, site});
  });
}

}  // namespace bangcc
