#include "observers/profile/launch_profile.h"

#include <algorithm>
#include <tuple>

#include "report/report.h"
#include "support/immortal.h"
#include "support/settings.h"

namespace bangcc {
namespace {

constexpr std::size_t maxKeptRounds = 64;
// Less than this is not worth a detour through SRAM.
constexpr std::uint64_t minSharedBytes = 1024;

KernelProfile& profileOf(const Grid& grid) {
  const KernelSource& source = grid.kernel.source;
  auto& profile = immortal<Profile>();
  const std::lock_guard lock(profile.mutex);
  for (KernelProfile& known : profile.kernels) {
    if (known.line == source.site.line && known.chip->arch == grid.chip.arch &&
        known.name == source.name && known.file == source.site.file &&
        known.directory == source.module->directory)
      return known;
  }
  return profile.kernels.emplace_back(
      KernelProfile{source.name, source.site.file, source.site.line, source.module->directory,
                    source.scalarLoop.file == nullptr ? "" : describe(source.scalarLoop),
                    &grid.chip, std::vector<KernelTally>(settings().workers)});
}

}  // namespace

LaunchProfile::LaunchProfile(const Grid& grid)
    : kernel_(profileOf(grid)),
      model_(grid),
      tasks_(grid.tasks),
      coresPerJob_(grid.clustersPerJob * grid.coresInCluster()),
      keptJobs_(std::min(model_.jobs(), maxKeptRounds * model_.jobsAtOnce())),
      ends_(model_.jobsAtOnce()),
      lengths_(keptJobs_) {}

std::size_t LaunchProfile::sliceAllowance(std::size_t job) {
  // Not before it runs, when the launches ahead of it have taken theirs. It leaves some for the
  // next.
  std::call_once(started_, [&] {
    auto& profile = immortal<Profile>();
    const std::lock_guard lock(profile.mutex);
    allowance_ = profile.timeline.room() / 2 / (keptJobs_ * coresPerJob_);
  });
  return job < keptJobs_ ? allowance_ : 0;
}

void LaunchProfile::endTask(std::span<const Slice> slices, bool isShortened,
                            std::span<const Loads> loads, Picoseconds gdramTime) {
  if (gdramTime != 0) gdramTime_ += gdramTime;
  if (isShortened && !isShortened_) isShortened_ = true;
  const auto isLarge = [](const Loads& line) { return line.bytes >= minSharedBytes; };
  if (slices.empty() && std::ranges::none_of(loads, isLarge)) return;
  const std::lock_guard lock(mutex_);
  slices_.insert(slices_.end(), slices.begin(), slices.end());
  std::ranges::copy_if(loads, std::back_inserter(loads_), isLarge);
}

void LaunchProfile::endJob(std::size_t job, Picoseconds length) {
  ends_[job % ends_.size()] += length;
  if (job < keptJobs_) lengths_[job] = length;
}

void LaunchProfile::finish(bool hasFailed) {
  // The cores and the memory cores were each given all of the bandwidth, but they have only one.
  Picoseconds length = gdramTime_;
  for (const Picoseconds end : ends_) length = std::max(length, end);

  auto& profile = immortal<Profile>();
  const std::lock_guard lock(profile.mutex);
  ++kernel_.launches;
  kernel_.failedLaunches += hasFailed ? 1 : 0;
  kernel_.tasks += tasks_;
  kernel_.time += length;
  findSameLoads();
  if (CardModel::covers(*kernel_.chip)) extend(profile.timeline, length);
}

void LaunchProfile::findSameLoads() {
  std::ranges::sort(loads_);
  for (auto first = loads_.begin(); first != loads_.end();) {
    const auto last = std::upper_bound(first, loads_.end(), *first);
    Repetition& most = kernel_.ofLaunches.lines[first->origin].sameLoads;
    most = std::max(most, {static_cast<std::uint64_t>(last - first), first->bytes});
    first = last;
  }
}

void LaunchProfile::extend(Timeline& timeline, Picoseconds length) {
  const Picoseconds start = std::exchange(timeline.end, timeline.end + length);
  const bool fits = slices_.size() < timeline.room();
  timeline.isShortened = timeline.isShortened || isShortened_ || !fits;
  if (!fits) return;
  timeline.launches.push_back({&kernel_, start, length});
  std::vector<Picoseconds> starts(keptJobs_, start);
  for (std::size_t job = ends_.size(); job < keptJobs_; ++job)
    starts[job] = starts[job - ends_.size()] + lengths_[job - ends_.size()];
  std::ranges::sort(slices_, {}, [](const Slice& slice) {
    return std::tuple(slice.core, slice.pipeline, slice.job, slice.start);
  });
  for (Slice slice : slices_) {
    slice.start += starts[slice.job];
    timeline.slices.push_back(slice);
  }
}

}  // namespace bangcc
