#include "observers/profile/advice.h"

#include <fmt/format.h>

#include <algorithm>

namespace bangcc {
namespace {

constexpr std::uint64_t minRun = 8;
// A longer copy hides its own latency.
constexpr std::uint64_t maxSmallBytes = 8192;

bool isAtLeast(unsigned percent, std::uint64_t part, std::uint64_t whole) {
  return part != 0 && 100.0 * part >= static_cast<double>(percent) * whole;
}

std::uint64_t loadedFromGdram(const LineTally& tally) {
  std::uint64_t bytes = 0;
  for (std::size_t to = 0; to < spaceCount; ++to)
    bytes += tally.traffic[(static_cast<std::size_t>(Space::Gdram) * spaceCount) + to].bytes;
  return bytes;
}

void adviseOnLine(const Summary& summary, const Summary::Line& line, std::vector<Advice>& advice) {
  const Site site = line.origin->site();
  if (const Repetition run = line.tally.longestRun;
      run.count >= minRun && run.bytes <= maxSmallBytes) {
    advice.push_back(
        {"small-copies", site,
         fmt::format(
             "{} copies of {} bytes in a row step evenly; one strided copy can replace them",
             run.count, run.bytes)});
  }
  if (const Repetition same = line.tally.sameLoads;
      same.count > 1 && isAtLeast(1, loadedFromGdram(line.tally), loadedFromGdram(summary.total))) {
    advice.push_back({"same-loads", site,
                      fmt::format("{} cores each load the same {} bytes of GDRAM; a cluster can "
                                  "load them once, into SRAM",
                                  same.count, same.bytes)});
  }
}

void adviseOnOverlap(const Summary& summary, std::vector<Advice>& advice) {
  const CoreTally& cores = summary.allComputeCores;
  // A line that a task comes to once has nothing to overlap with.
  const auto costliestRepeated = [&](Picoseconds LineTally::* time, std::uint64_t tasks) {
    const Summary::Line* costliest = nullptr;
    for (const Summary::Line& line : summary.lines) {
      if (line.tally.calls >= 2 * tasks &&
          line.tally.*time > (costliest == nullptr ? 0 : costliest->tally.*time))
        costliest = &line;
    }
    return costliest;
  };
  const Picoseconds whole = cores.busy + cores.waiting;
  if (const Summary::Line* line = costliestRepeated(&LineTally::offChipTime, cores.tasks);
      line != nullptr && cores.overlap == 0 &&
      isAtLeast(2, std::min(cores.computing, line->tally.offChipTime), whole)) {
    advice.push_back({"no-overlap", line->origin->site(),
                      "copies to and from GDRAM never overlap compute; with two buffers, "
                      "__memcpy_async can move one tile while the other is worked on"});
  }
  const Picoseconds fetching = coresPerCluster * summary.total.memoryCoreTime;
  if (const Summary::Line* line =
          costliestRepeated(&LineTally::memoryCoreTime, cores.tasks / coresPerCluster);
      line != nullptr && isAtLeast(2, std::min(fetching, cores.busy), whole) &&
      isAtLeast(95, cores.waiting, fetching)) {
    advice.push_back({"no-overlap", line->origin->site(),
                      "the cores wait while the memory core copies; with two buffers in SRAM it "
                      "can fill one while they work from the other"});
  }
}

void adviseOnBalance(const Summary& summary, std::vector<Advice>& advice) {
  const KernelProfile& kernel = summary.kernel;
  const Site site = {kernel.file.c_str(), kernel.line};
  const std::size_t onChip = static_cast<std::size_t>(kernel.chip->clusters) * coresPerCluster;
  const std::size_t used = summary.computeCores.size();
  if (used != 0 && used < onChip) {
    advice.push_back(
        {"idle-cores", site,
         fmt::format("it is launched on {} of the {} cores of {}; more tasks would use the rest",
                     used, onChip, kernel.chip->name())});
  }
  if (used == 0) return;
  const auto workOf = [&](const CoreTally& core) {
    return CardModel::covers(*kernel.chip) ? core.busy : core.calls;
  };
  const std::uint64_t most = workOf(std::ranges::max(summary.computeCores, {}, workOf));
  const auto idle = std::ranges::count_if(
      summary.computeCores, [&](const CoreTally& core) { return 2 * workOf(core) < most; });
  if (idle != 0) {
    advice.push_back(
        {"idle-cores", site,
         fmt::format("the work of {} of its {} cores is less than half that of the busiest", idle,
                     used)});
  }
}

}  // namespace

std::vector<Advice> adviseOn(const Summary& summary) {
  std::vector<Advice> advice;
  if (summary.kernel.failedLaunches != 0) return advice;
  for (const Summary::Line& line : summary.lines) adviseOnLine(summary, line, advice);
  adviseOnOverlap(summary, advice);
  adviseOnBalance(summary, advice);
  return advice;
}

}  // namespace bangcc
