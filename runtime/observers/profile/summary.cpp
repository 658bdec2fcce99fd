#include "observers/profile/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <string_view>

#include "report/regions.h"

namespace bangcc {
namespace {

// A family is a section of the intrinsic table.
const char* familyOf(std::string_view name) {
  if (name == scalarCode) return "Scalar loads and stores";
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

bool isMemoryCore(std::size_t index) { return index % coresWithMemoryCore == coresPerCluster; }

Summary::Buffer bufferOf(const Footprint& variable) {
  Summary::Buffer buffer = {&variable, variable.bytesBetween(0, SIZE_MAX), {}};
  for (auto part = variable.parts.begin(); part != variable.parts.end();) {
    const auto& [begin, carving] = *part++;
    const std::size_t touched =
        variable.bytesBetween(begin, part == variable.parts.end() ? SIZE_MAX : part->first);
    if (touched == 0) continue;
    // Each core may have carved its own.
    const auto same = std::ranges::find(buffer.parts, carving.name, &Summary::Part::name);
    same == buffer.parts.end() ? buffer.parts.push_back({carving.name, touched})
                               : void(same->touched += touched);
  }
  return buffer;
}

}  // namespace

std::string nameOfCore(std::size_t index) {
  return fmt::format(
      "cluster {}, {}", index / coresWithMemoryCore,
      isMemoryCore(index) ? "memory core" : fmt::format("core {}", index % coresWithMemoryCore));
}

std::string typeOf(const LaunchShape& shape) {
  return shape.clustersPerJob == 0 ? "BLOCK" : fmt::format("UNION{}", shape.clustersPerJob);
}

double microseconds(Picoseconds time) { return static_cast<double>(time) / 1e6; }

std::vector<Summary> summarise(const Profile& profile) {
  std::vector<std::reference_wrapper<const KernelProfile>> kernels(std::from_range,
                                                                   profile.kernels);
  std::ranges::sort(kernels, {}, &KernelProfile::firstLaunch);
  return {kernels.begin(), kernels.end()};
}

Summary::Summary(const KernelProfile& profile)
    : kernel(profile), timing(CardModel::figuresOf(*profile.chip).timing) {
  gatherCores();
  gatherLines();
  gatherMemories();
  findBound();
  judgeEstimate();
}

Picoseconds Summary::expected(TimeBounds time) const {
  const auto [contended, alone] = kernel.onCores;
  const Picoseconds onCores = CardModel::estimate(timing, kernel.onCores, kernel.gdramTime);
  const double weight =
      contended == alone ? 0 : static_cast<double>(onCores - alone) / (contended - alone);
  return time.alone + static_cast<Picoseconds>(std::min(weight, 1.0) *
                                               (std::max(time.contended, time.alone) - time.alone));
}

void Summary::gatherCores() {
  for (const auto& [index, core] : std::views::enumerate(kernel.tally.cores)) {
    if (core.tasks == 0) continue;
    barriers += core.barriers;
    PerPipeline<TimeBounds>& most = busiest[isMemoryCore(index)];
    for (const Pipeline each : pipelines)
      most.of(each) = later(most.of(each), core.inPipeline.of(each));
    if (!isMemoryCore(index)) allComputeCores.add(computeCores.emplace_back(core));
  }
}

void Summary::gatherLines() {
  // Under the sanitizer a line has an origin for each chain of calls.
  std::map<std::tuple<std::string, int, std::string>, Line> byPlace;
  for (const auto& [id, counts] : kernel.tally.lines) {
    const Origin& origin = originOf(id);
    byPlace
        .try_emplace({origin.file, origin.line, origin.name},
                     Line{&origin, familyOf(origin.name), {}})
        .first->second.tally.add(counts);
  }
  for (auto& [place, line] : byPlace) {
    if (line.tally.calls == 0) continue;
    const std::size_t cores = computeCores.size() / (line.isOnMemoryCore() ? coresPerCluster : 1);
    line.busiestShare = std::clamp(static_cast<double>(line.tally.longestTask) * kernel.launches /
                                       std::max<Picoseconds>(1, line.tally.time.contended),
                                   1.0 / std::max<std::size_t>(1, cores), 1.0);
    lines.push_back(line);
    total.add(line.tally);
    families[line.family].add(line.tally);
  }
  std::ranges::stable_sort(lines, std::greater(), [&](const Line& line) {
    return std::pair(expected(line.tally.time), line.tally.bytes);
  });
  const auto& traffic = kernel.tally.traffic;
  for (std::size_t index = traffic.size(); index-- > 0;) {
    if (traffic[index].transfers == 0) continue;
    directions.push_back(
        {fmt::format("{}2{}", spaceNames[index / spaceCount], spaceNames[index % spaceCount]),
         traffic[index]});
  }
}

// Of a template, the instance that touches the most.
void Summary::gatherMemories() {
  for (const Space space : {Space::Nram, Space::Wram, Space::Sram}) {
    Memory& fullest = memories.emplace_back(space);
    for (const auto& [instance, footprints] : kernel.tally.buffers) {
      Memory memory = {space};
      for (const auto& [variable, footprint] : footprints) {
        if (footprint.space != space) continue;
        memory.touched += memory.buffers.emplace_back(bufferOf(footprint)).touched;
        memory.declared += roundUp(footprint.size, onChipAlignment);
      }
      if (std::pair(memory.touched, memory.declared) > std::pair(fullest.touched, fullest.declared))
        fullest = memory;
    }
    std::ranges::sort(fullest.buffers, {}, [](const Buffer& buffer) {
      const Footprint& variable = *buffer.variable;
      return std::tuple(~buffer.touched, variable.file, variable.line, variable.name);
    });
  }
}

void Summary::findBound() {
  const Chip& figures = CardModel::figuresOf(*kernel.chip);
  trafficTime =
      static_cast<Picoseconds>(kernel.tally.gdramBytes * 1e6 / figures.speeds.gdramMbPerSecond);
  arithmeticTime = kernel.tally.arithmeticAtPeak / (kernel.chip->clusters * coresPerCluster);

  std::array<double, std::size(boundNames)> times{};
  const auto timeOf = [&](Bound kind) -> double& { return times[std::to_underlying(kind)]; };
  for (const CoreTally& core : computeCores)
    timeOf(Bound::Latency) = std::max<double>(timeOf(Bound::Latency), core.crossing);
  timeOf(Bound::Latency) +=
      nanosecond * ((kernel.launches * timing.launchNs) + (kernel.laterRounds * timing.nextJobNs));
  for (const Line& line : lines) {
    const LineTally& tally = line.tally;
    const Bound kind = line.isScalar()                       ? Bound::Scalar
                       : tally.pipeline == Pipeline::Compute ? Bound::Compute
                                                             : Bound::Memory;
    timeOf(kind) += line.busiestShare * expected(tally.time - TimeBounds::of(tally.overhead));
    timeOf(Bound::Latency) += line.busiestShare * tally.overhead;
  }
  timeOf(Bound::Memory) = std::max<double>(timeOf(Bound::Memory), kernel.gdramTime);
  bound = static_cast<Bound>(std::ranges::max_element(times) - times.begin());
}

void Summary::judgeEstimate() {
  const bool onlyMovesData = std::ranges::all_of(lines, [](const Line& line) {
    return line.family == std::string_view(familyOf("__memcpy"));
  });
  if (!CardModel::covers(*kernel.chip)) {
    caveats.push_back(fmt::format("no speeds of {} are published; build for mtp_372 to get one",
                                  kernel.chip->name()));
  } else if (kernel.failedLaunches != 0) {
    caveats.emplace_back("a launch failed, so the counts are incomplete too");
  } else if (onlyMovesData && !kernel.uncountedLoop.empty()) {
    caveats.push_back(fmt::format(
        "its work is in scalar loops, as at {}, which -fno-sanitize=bang does not count",
        kernel.uncountedLoop));
  }
  if (!caveats.empty()) return;

  estimate = kernel.time;
  if (!timing.isVerified) {
    caveats.push_back(
        fmt::format("it is unverified, since no time on an {} is known", kernel.chip->name()));
  }
  if (!kernel.uncountedLoop.empty()) {
    caveats.push_back(fmt::format(
        "-fno-sanitize=bang does not count scalar loops, as at {}: if they are long, the "
        "card takes far longer",
        kernel.uncountedLoop));
  }
  if (kernel.tally.hasPolled) {
    caveats.emplace_back(
        "a core reads one place again and again; if it waits for another, the counts depend on the "
        "schedule and the wait is not modelled");
  }
}

}  // namespace bangcc
