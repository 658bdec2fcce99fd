// The checks of instrumented loads and stores.
#include <fmt/format.h>

#include <cstring>
#include <span>
#include <unordered_set>

#include "bangcc/sanitizer.h"
#include "device/loaded_image.h"
#include "sanitizer/findings.h"
#include "scheduler/core.h"

namespace bangcc {
namespace {

constexpr std::uintptr_t nearNull = 4096;

// Null on the host, in a kernel of a plain file, and for the core's own stack.
Core* coreToCheck(const void* address) {
  Core* core = Core::current();
  return core != nullptr && core->watch().isSanitized() && !core->isOnStack(address) ? core
                                                                                     : nullptr;
}

// Null too where the access is known to be safe.
Core* coreWithoutAnswer(const std::byte* address, std::size_t size, unsigned access) {
  Core* core = coreToCheck(address);
  return core != nullptr && (access & scalarSynchronises) == 0 &&
                 core->watch().isSafe(address, size, (access & scalarWrites) != 0)
             ? nullptr
             : core;
}

// As when std::min takes taskId by reference.
bool isBuiltinVariable(const std::byte* address) {
  return address >= asBytes(registers) && address < asBytes(std::end(registers));
}

Report explainOutside(const Call& call, const Operand& operand, const Region* region) {
  const char* verb = operand.access == Access::Write ? "writes" : "reads";
  if (region != nullptr && !region->freed && region->space != Space::Wram) {
    Report report = explainMisplaced(call, operand, region);
    report.isWarning = false;
    return report;
  }
  Report report{Check::WrongSpace, call.site, fmt::format("{} {} ", call.name, verb)};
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

class ScalarAccess {
 public:
  ScalarAccess(Core& core, std::byte* address, std::size_t size, unsigned bits, Site site)
      : core_(core),
        watch_(core.watch()),
        call_{scalarCode, site, 0},
        bits_(bits),
        operand_{"access", has(scalarWrites) ? Access::Write : Access::Read, Space::Gdram, address,
                 size} {}

  // Stores the value, if there is one. Returns the address that the program should use.
  std::byte* run(const void* value) {
    const Region* region = core_.memory().find(operand_.data);
    if (region != nullptr) operand_.space = region->space;
    const bool isInside =
        region != nullptr && isInPlace(operand_, region) && region->space != Space::Wram;
    if (core_.isMemoryCore() && core_.memory().isOwn(operand_.data) &&
        operand_.space != Space::Ldram) {
      useMissingNram(isInside);
    } else if (isInside) {
      operand_.placeIn(*region);
      operand_.isAtomic = has(scalarSynchronises) && operand_.history != nullptr;
      if (check(value)) return operand_.data;
      if (operand_.history == nullptr) watch_.findSafe(operand_.data, *region);
    } else if (const std::optional<Bytes> constants =
                   region == nullptr ? loadedSegmentAt(operand_.data) : std::nullopt) {
      watch_.noteSafe(operand_.data, *constants);
    } else if (has(scalarWrites) || !isBuiltinVariable(operand_.data)) {
      throw explainOutside(call_, operand_, region);
    }
    if (value != nullptr) std::memcpy(operand_.data, value, operand_.size);
    return operand_.data;
  }

 private:
  bool has(unsigned bit) const { return (bits_ & bit) != 0; }

  // It is no fault on the card, wherever the address points.
  void useMissingNram(bool isInside) {
    std::vector<int>& lines = watch_.nramReads();
    if (has(scalarReads) && std::ranges::find(lines, call_.site.line) == lines.end())
      lines.push_back(call_.site.line);
    core_.memory().scratchUsed = 0;
    if (!isInside) operand_.data = core_.memory().scratch(operand_.size);
  }

  // Returns whether it has stored the value.
  bool check(const void* value) {
    watch_.issue(call_, operand_, Pipeline::Scalar, false);
    std::vector<Bytes> undefined;
    if (has(scalarReads)) {
      Operand source = operand_;
      source.access = Access::Read;
      watch_.read(call_, source, undefined);
    }
    if (!undefined.empty() && !has(scalarMayHaveGaps)) {
      core_.raise(explainUndefinedUse(call_, operand_.size, *core_.memory().find(operand_.data),
                                      operand_.hull()));
    }
    if (operand_.isAtomic) {
      if (has(scalarWrites)) {
        watch_.updateAtomically(call_, operand_, undefined);
        watch_.setFlag(operand_.data);
      }
      if (has(scalarReads)) watch_.readFlag(operand_.data);
      return false;
    }
    if (!has(scalarWrites)) return false;
    if (operand_.history == nullptr) {
      watch_.setUndefined(operand_, operand_.hull(), false);
      return false;
    }
    const Operand source{"value", Access::Read, operand_.space, asBytes(value), operand_.size};
    watch_.writeShared(call_, operand_, value == nullptr ? nullptr : &source);
    return true;
  }

  Core& core_;
  Watch& watch_;
  const Call call_;
  unsigned bits_;
  Operand operand_;
};

__attribute__((noinline)) void* checkInFull(Core& core, std::byte* address, const void* value,
                                            std::size_t size, unsigned access, Site site) {
  core.guard({scalarCode, site, 0},
             [&] { address = ScalarAccess(core, address, size, access, site).run(value); });
  return address;
}

std::byte* plain(const volatile void* address) { return asBytes(const_cast<const void*>(address)); }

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
  Operand operand{"access", Access::Read, region.space, begin, size};
  if (!isInPlace(operand, &region)) return;
  operand.placeIn(region);
  core.watch().setUndefined(operand, operand.hull(), false);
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
  Core* core = coreWithoutAnswer(plain(address), size, access);
  return core == nullptr ? plain(address)
                         : checkInFull(*core, plain(address), nullptr, size, access, site);
}

void* storeScalar(const volatile void* address, const void* value, std::size_t size,
                  unsigned access, Site site) noexcept {
  Core* core = coreWithoutAnswer(plain(address), size, access);
  return core == nullptr ? std::memcpy(plain(address), value, size)
                         : checkInFull(*core, plain(address), value, size, access, site);
}

void checkStoredValue(const volatile void* address, LoadGraph sources, Site site) noexcept {
  Core* core = coreToCheck(plain(address));
  if (core == nullptr || !core->isMemoryCore() || core->watch().nramReads().empty()) return;
  const Region* region = core->memory().find(plain(address));
  if (region == nullptr || !region->history) return;
  const std::optional<int> line = firstLineAmong(core->watch().nramReads(), sources);
  if (!line) return;
  core->guard({scalarCode, site, 0}, [&] {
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
