#include "observers/profile/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "memory/region.h"

namespace bangcc {
namespace {

// A family is a section of the intrinsic table.
const char* familyOf(std::string_view name) {
  // Titles and names, in the table's order.
  static constexpr const char* words[] = {
#define BANGCC_SECTION(title) title,
#define BANGCC_DESCRIPTOR(name, ...) #name,
#include "bangcc/intrinsics.def"
  };
  const char* section = nullptr;
  for (const char* word : words) {
    if (word[0] != '_') section = word;
    if (word == name) return section;
  }
  return "Assembly and fusors";
}

std::size_t sizeOnChip(const Buffer& buffer) { return roundUp(buffer.size, onChipAlignment); }

}  // namespace

std::string nameOfCore(std::size_t index) {
  const std::size_t core = index % coresWithMemoryCore;
  return fmt::format("cluster {}, {}", index / coresWithMemoryCore,
                     core == coresPerCluster ? "memory core" : fmt::format("core {}", core));
}

double microseconds(Picoseconds time) { return static_cast<double>(time) / 1e6; }

Summary::Summary(const KernelProfile& profile) : kernel(profile) {
  KernelTally tally = profile.ofLaunches;
  for (const KernelTally& part : profile.tallies) tally.add(part);
  gatherLines(tally);
  gatherMemories(tally);
  cores = tally.cores;
  for (std::size_t index = 0; index < cores.size(); ++index) {
    barriers += cores[index].barriers;
    if (cores[index].tasks == 0 || index % coresWithMemoryCore == coresPerCluster) continue;
    allComputeCores.add(computeCores.emplace_back(cores[index]));
  }
  judgeEstimate(tally);
}

void Summary::gatherLines(const KernelTally& tally) {
  // Under the sanitizer a line has an origin for each chain of calls.
  std::map<std::tuple<std::string, int, std::string>, Line> byPlace;
  for (const auto& [id, counts] : tally.lines) {
    const Origin& origin = originOf(id);
    byPlace
        .try_emplace({origin.file, origin.line, origin.name},
                     Line{&origin, familyOf(origin.name), {}})
        .first->second.tally.add(counts);
  }
  for (const auto& [place, line] : byPlace) {
    lines.push_back(line);
    total.add(line.tally);
    families[line.family].add(line.tally);
  }
  std::ranges::sort(lines, [](const Line& a, const Line& b) {
    return std::tie(b.tally.time, b.tally.bytes, *a.origin) <
           std::tie(a.tally.time, a.tally.bytes, *b.origin);
  });
  for (std::size_t index = total.traffic.size(); index-- > 0;) {
    if (total.traffic[index].transfers == 0) continue;
    directions.push_back(
        {fmt::format("{}2{}", spaceNames[index / spaceCount], spaceNames[index % spaceCount]),
         total.traffic[index]});
  }
}

// Of a template, the instance that takes the most.
void Summary::gatherMemories(const KernelTally& tally) {
  for (const Space space : {Space::Nram, Space::Wram, Space::Sram}) {
    Memory& fullest = memories.emplace_back(Memory{space, 0, {}});
    for (const auto& [instance, buffers] : tally.buffers) {
      Memory memory = {space, 0, {}};
      for (const auto& [variable, buffer] : buffers) {
        if (buffer.space == space) memory.used += sizeOnChip(memory.buffers.emplace_back(buffer));
      }
      if (memory.used > fullest.used) fullest = memory;
    }
    std::ranges::sort(fullest.buffers, [](const Buffer& a, const Buffer& b) {
      return std::tie(b.size, a.place, a.name) < std::tie(a.size, b.place, b.name);
    });
  }
}

void Summary::judgeEstimate(const KernelTally& tally) {
  const bool onlyMovesData = std::ranges::all_of(lines, [](const Line& line) {
    return line.family == std::string_view(familyOf("__memcpy"));
  });
  if (!CardModel::covers(*kernel.chip)) {
    caveats.push_back(fmt::format("the model has no figures for {}; build for MLU270 or mtp_372",
                                  kernel.chip->name()));
  } else if (kernel.failedLaunches != 0) {
    caveats.emplace_back("a launch failed, so the counts are incomplete too");
  } else if (onlyMovesData && !kernel.scalarLoop.empty()) {
    caveats.push_back(fmt::format("its work is in scalar loops, as at {}, which are not counted",
                                  kernel.scalarLoop));
  } else if (lines.empty()) {
    caveats.emplace_back("it has only scalar code, which is not counted");
  }
  if (!caveats.empty()) return;

  estimate = kernel.time;
  if (!kernel.scalarLoop.empty()) {
    caveats.push_back(fmt::format(
        "scalar loops, as at {}, are not counted: if they are long, the card takes far longer",
        kernel.scalarLoop));
  }
  if (tally.hasPolled) {
    caveats.emplace_back(
        "a core reads one place again and again; if it waits for another, the counts depend on the "
        "schedule and the wait is not modelled");
  }
  const std::uint64_t most =
      std::ranges::max(computeCores, {}, &CoreTally::offChipBytes).offChipBytes;
  if (2 * allComputeCores.offChipBytes < most * computeCores.size()) {
    caveats.emplace_back(
        "a few cores make most of the GDRAM traffic, but each is given an equal share of the "
        "bandwidth, so it may be too high");
  }
}

}  // namespace bangcc
