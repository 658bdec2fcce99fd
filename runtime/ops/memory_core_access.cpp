// bang-memory-core, for scalar code: the memory core runs it too, but has no NRAM.
#include <fmt/format.h>

#include <span>
#include <unordered_set>

#include "ops/scalar_code.h"
#include "report/regions.h"

namespace bangcc {
namespace {

// The loads of a memory core from NRAM, by their loadNumber.
struct NramLoads {
  std::vector<int> all;
  std::vector<int> ofUnwritten;
};

// The first line that has one of these loads in the graph.
std::optional<int> firstLineAmong(const std::vector<int>& loads, LoadGraph graph, int distance) {
  if (loads.empty() || distance == 0) return std::nullopt;
  std::optional<int> first;
  std::vector<LoadGraph> pending = {graph + distance};
  std::unordered_set<LoadGraph> reached = {graph + distance};
  while (!pending.empty()) {
    const LoadGraph node = pending.back();
    pending.pop_back();
    for (const int load : std::span(node + 2, node[0])) {
      if (std::ranges::contains(loads, load))
        first = std::min<int>(load / slotCount, first.value_or(INT_MAX));
    }
    for (const int next : std::span(node + 2 + node[0], node[1])) {
      if (reached.insert(node + next).second) pending.push_back(node + next);
    }
  }
  return first;
}

void reportUse(Core& core, std::string message, const Region* region, Site site, int loadLine) {
  Report report{Check::MemoryCore, site, std::move(message)};
  if (region != nullptr) report.notes.push_back(describe(*region));
  report.notes.emplace_back("the memory core runs scalar code too; guard this with __is_ipu()");
  if (loadLine != site.line)
    report.other = {{site.file, loadLine},
                    core.grid().kernel.source.module->directory,
                    "the value is read here"};
  core.raiseRecoverable(std::move(report));
}

void addOnce(std::vector<int>& loads, int load) {
  if (!std::ranges::contains(loads, load)) loads.push_back(load);
}

}  // namespace

std::byte* accessAsMemoryCore(Core& core, const Operand& operand, ScalarAccess access,
                              LoadGraph sources, Site site) {
  NramLoads& loads = core.attachments.get<NramLoads>();
  const Region* region = operand.region;
  const bool isInside = isInPlace(operand, region) && operand.space != Space::Wram;
  const auto nowhere = [&] {
    return static_cast<std::byte*>(
        std::memset(core.memory().scratch(operand.size), undefinedByte, operand.size));
  };
  if (sources != nullptr) {
    if (const std::optional<int> line = firstLineAmong(loads.ofUnwritten, sources, sources[0])) {
      reportUse(core, "the memory core computes an address from NRAM, which it lacks", region, site,
                *line);
      if (!isInside) return nowhere();
    }
    if (const std::optional<int> line = firstLineAmong(
            loads.all, sources, isInside && isShared(operand.space) ? sources[1] : 0)) {
      reportUse(core,
                fmt::format("the memory core stores a value from NRAM, which it lacks, to {}",
                            nameOf(operand.space)),
                region, site, *line);
    }
  }
  if (!isInside && core.memory().isInSram(operand.data)) {
    reportUse(core,
              fmt::format("the memory core {} outside every buffer of SRAM; its coreId is 0x80",
                          verbOf(operand.access)),
              region, site, site.line);
    return nowhere();
  }
  if (!core.memory().isOwn(operand.data) || operand.space == Space::Ldram) return nullptr;

  // It is no fault on the card, wherever the address points.
  std::byte* address = isInside ? operand.data : nowhere();
  if (access.reads()) {
    addOnce(loads.all, loadNumber(site.line, access.slot));
    if (std::all_of(address, address + access.size,
                    [](std::byte each) { return each == std::byte{undefinedByte}; }))
      addOnce(loads.ofUnwritten, loadNumber(site.line, access.slot));
  }
  if (isInside) core.executor().coalescer().allow(access, region->bytes());
  return address;
}

}  // namespace bangcc
