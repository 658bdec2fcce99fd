// The checks of instrumented loads and stores.
#include <fmt/format.h>

#include <cstring>
#include <span>
#include <unordered_set>

#include "bangcc/sanitizer.h"
#include "exec/core.h"
#include "report/regions.h"
#include "support/loaded_image.h"

namespace bangcc {
namespace {

constexpr std::uintptr_t nearNull = 4096;

// Null on the host, in a kernel of a plain file, and for the core's own stack.
Core* coreToCheck(const void* address) {
  Core* core = Core::current();
  return core != nullptr && core->isSanitized() && !core->isOnStack(address) ? core : nullptr;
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

// The lines where a memory core has read the NRAM that it lacks.
struct NramReads {
  std::vector<int> lines;
};

// Stores the value, if there is one. Returns the address that the program should use.
std::byte* carryOut(Core& core, const Call& call, std::byte* address, const void* value,
                    std::size_t size, unsigned bits) {
  const Access ifWritten = (bits & scalarReads) != 0 ? Access::Update : Access::Write;
  Operand operand = {"access", (bits & scalarWrites) != 0 ? ifWritten : Access::Read, Space::Gdram,
                     address, size};
  operand.flow = (bits & scalarMayHaveGaps) == 0 ? Flow::ToScalar : Flow::None;
  const Region* region = operand.region = core.memory().find(operand.data);
  if (region != nullptr) operand.space = region->space;
  const bool isInside = isInPlace(operand, region) && operand.space != Space::Wram;
  const auto store = [&](auto& place) {
    if (value != nullptr) std::memcpy(place.data, value, place.size);
  };
  if (core.isMemoryCore() && core.memory().isOwn(operand.data) && operand.space != Space::Ldram) {
    // It is no fault on the card, wherever the address points.
    std::vector<int>& lines = core.attachments.get<NramReads>().lines;
    if (operand.reads() && std::ranges::count(lines, call.site.line) == 0)
      lines.push_back(call.site.line);
    if (!isInside) operand.data = core.memory().scratch(operand.size);
  } else if (isInside) {
    operand.isAtomic = (bits & scalarSynchronises) != 0 && isShared(operand.space);
    core.executor().execute(
        call,
        {.pipeline = Pipeline::Scalar,
         .synchronises = operand.isAtomic,
         .elementSize = static_cast<std::uint8_t>(operand.size <= UINT8_MAX ? operand.size : 0),
         .cost = {CostClass::None},
         .value = {asBytes(value), value == nullptr ? nullptr : asBytes(value) + operand.size}},
        {operand}, store);
    return operand.data;
  } else if (const std::optional<Bytes> constants =
                 region == nullptr ? loadedSegmentAt(operand.data) : std::nullopt) {
    core.executor().allowReads(*constants);
  } else if (operand.writes() || !isBuiltinVariable(operand.data)) {
    throw explainOutside(call, operand, region);
  }
  store(operand);
  return operand.data;
}

__attribute__((noinline)) void* accessSlowly(Core& core, std::byte* address, const void* value,
                                             std::size_t size, unsigned bits, Site site) {
  const Call call = {scalarCode, site, false};
  core.guard(call, [&] { address = carryOut(core, call, address, value, size, bits); });
  return address;
}

std::byte* plain(const volatile void* address) { return asBytes(const_cast<const void*>(address)); }

BANGCC_INLINE void* accessScalar(std::byte* address, const void* value, std::size_t size,
                                 unsigned bits, Site site) {
  Core* core = coreToCheck(address);
  if (core != nullptr &&
      ((bits & scalarSynchronises) != 0 ||
       !core->executor().accessIfUnwatched(address, size, (bits & scalarWrites) != 0, site)))
    return accessSlowly(*core, address, value, size, bits, site);
  return value == nullptr ? address : std::memcpy(address, value, size);
}

// The first of these lines that has a load in the graph.
std::optional<int> firstLineAmong(const std::vector<int>& lines, LoadGraph graph) {
  std::optional<int> first;
  std::vector<LoadGraph> pending = {graph};
  std::unordered_set<LoadGraph> reached = {graph};
  while (!pending.empty()) {
    const LoadGraph node = pending.back();
    pending.pop_back();
    for (const int line : std::span(node + 2, node[0])) {
      if (std::ranges::find(lines, line) != lines.end())
        first = std::min(line, first.value_or(line));
    }
    for (const int distance : std::span(node + 2 + node[0], node[1])) {
      if (reached.insert(node + distance).second) pending.push_back(node + distance);
    }
  }
  return first;
}

void markDefined(Core& core, const Region& region, std::byte* begin, std::size_t size) {
  const Operand operand = operandOf({begin, begin + size}, region);
  if (isInPlace(operand, &region)) core.executor().notify(&Observer::unpoison, operand);
}

// The object's type is not known here, so any word of it may be a pointer, as for a conservative
// garbage collector.
void markBuffersBehind(Core& core, const std::byte* object, std::size_t size, unsigned depth) {
  constexpr std::size_t assumedObjectSize = 512;
  for (std::size_t at = 0; at + sizeof(void*) <= size; at += sizeof(void*)) {
    const std::byte* last = object + at + sizeof(void*) - 1;
    if (!core.isOnStack(object + at) || !core.isOnStack(last)) {
      const Region* holder = core.memory().find(object + at);
      if (holder == nullptr || holder->freed || object < holder->begin ||
          last >= holder->begin + holder->size)
        return;
    }
    std::byte* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), object + at, sizeof pointer);
    if (const Region* region = core.isOnStack(pointer) ? nullptr : core.memory().find(pointer))
      markDefined(core, *region, region->begin, region->size);
    if (depth > 1) markBuffersBehind(core, pointer, assumedObjectSize, depth - 1);
  }
}

}  // namespace

void* checkScalar(const volatile void* address, std::size_t size, unsigned access,
                  Site site) noexcept {
  return accessScalar(plain(address), nullptr, size, access, site);
}

void* storeScalar(const volatile void* address, const void* value, std::size_t size,
                  unsigned access, Site site) noexcept {
  return accessScalar(plain(address), value, size, access, site);
}

void checkStoredValue(const volatile void* address, LoadGraph sources, Site site) noexcept {
  Core* core = coreToCheck(plain(address));
  if (core == nullptr || !core->isMemoryCore()) return;
  const std::vector<int>& lines = core->attachments.get<NramReads>().lines;
  if (lines.empty()) return;
  const Region* region = core->memory().find(plain(address));
  if (region == nullptr || !region->attachments) return;
  const std::optional<int> line = firstLineAmong(lines, sources);
  if (!line) return;
  core->guard({scalarCode, site, false}, [&] {
    Report report{Check::WrongSpace,
                  site,
                  fmt::format("the memory core stores a value from NRAM, which it lacks, to {}",
                              nameOf(region->space)),
                  {describe(*region),
                   "the memory core runs scalar code too; guard this store with __is_ipu()"}};
    if (*line != site.line) {
      report.other = {{site.file, *line},
                      core->grid().kernel.source.module->directory,
                      "the value is read here"};
    }
    core->raise(std::move(report));
  });
}

void noteEscape(const volatile void* address, std::size_t size) noexcept {
  Core* core = coreToCheck(plain(address));
  const Region* region = core == nullptr ? nullptr : core->memory().find(plain(address));
  if (region == nullptr) return;
  const std::size_t rest =
      std::max<std::ptrdiff_t>(1, region->begin + region->size - plain(address));
  markDefined(*core, *region, plain(address), size == 0 ? rest : std::min(size, rest));
}

void noteEscapeThrough(const volatile void* object, std::size_t size, unsigned depth) noexcept {
  if (Core* core = coreToCheck(nullptr)) markBuffersBehind(*core, plain(object), size, depth);
}

}  // namespace bangcc
