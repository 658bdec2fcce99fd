#include "observers/profile/launch_profile.h"

#include <algorithm>
#include <ranges>

#include "report/report.h"
#include "support/immortal.h"
#include "support/settings.h"

namespace bangcc {
namespace {

constexpr std::size_t maxKeptRounds = 64;
constexpr std::size_t maxShapes = 16;
// Less than this is not worth a detour through SRAM.
constexpr std::uint64_t minSharedBytes = 1024;

}  // namespace

void LaunchProfile::Part::noteCached(const CachedReads& reads) {
  const auto known = std::ranges::find(cached, reads.buffer, &CachedReads::buffer);
  known == cached.end() ? cached.push_back(reads) : void(known->bytes += reads.bytes);
}

LaunchProfile::LaunchProfile(const Grid& grid)
    : grid_(grid),
      model_(grid),
      keptJobs_(std::min(model_.jobs(), maxKeptRounds * model_.jobsAtOnce())),
      parts_(settings().workers),
      ends_(model_.jobsAtOnce()),
      lengths_(keptJobs_) {
  auto& open = immortal<OpenProfiles>();
  const std::lock_guard lock(open.mutex);
  profiles_ = open.all;
  serial_ = open.launches++;
}

std::size_t LaunchProfile::sliceAllowance(std::size_t job) {
  // Not before it runs, when the launches ahead of it have taken theirs. It leaves some for the
  // next.
  std::call_once(started_, [&] {
    if (!CardModel::covers(grid_.chip)) return;
    const std::size_t coresPerJob = grid_.clustersPerJob * grid_.coresInCluster();
    const std::lock_guard lock(immortal<OpenProfiles>().mutex);
    for (const std::shared_ptr<Profile>& profile : profiles_)
      allowance_ = std::max(allowance_, profile->timeline.room / 2 / (keptJobs_ * coresPerJob));
  });
  return job < keptJobs_ ? allowance_ : 0;
}

void LaunchProfile::endJob(std::size_t job, TimeBounds length) {
  if (job < keptJobs_) lengths_[job] = length.contended;
  if (job >= ends_.size()) length += TimeBounds::of(model_.timing().nextJobNs * nanosecond);
  const std::lock_guard lock(endsLock_);
  ends_[job % ends_.size()] += length;
}

void LaunchProfile::gatherParts() {
  Part& all = parts_.front();
  for (Part& part : parts_ | std::views::drop(1)) {
    if (all.tally.cores.empty()) std::swap(all, part);
    if (part.tally.cores.empty()) continue;
    all.tally.add(part.tally);
    for (const CachedReads& reads : part.cached) all.noteCached(reads);
    all.tasks.append_range(part.tasks | std::views::as_rvalue);
    all.loads.append_range(part.loads);
    all.isShortened = all.isShortened || part.isShortened;
  }
  findSameLoads();
}

void LaunchProfile::findSameLoads() {
  auto& [tally, cached, tasks, loads, isShortened] = parts_.front();
  std::erase_if(loads, [](const Loads& line) { return line.bytes < minSharedBytes; });
  std::ranges::sort(loads);
  for (auto first = loads.begin(); first != loads.end();) {
    const auto last = std::upper_bound(first, loads.end(), *first);
    Repetition& most = tally.lines[first->origin].sameLoads;
    most = std::max(most, {static_cast<std::uint64_t>(last - first), first->bytes});
    first = last;
  }
}

void LaunchProfile::finish(bool hasFailed) {
  gatherParts();
  Part& all = parts_.front();
  std::uint64_t firstReads = 0;
  for (const CachedReads& reads : all.cached)
    firstReads += std::min<std::uint64_t>(reads.bytes, reads.size);
  all.tally.gdramBytes += firstReads;
  Picoseconds gdramTime = model_.gdramTimeOf(firstReads);
  for (const auto& [origin, line] : all.tally.lines) gdramTime += line.gdram;
  const TimeBounds onCores = std::ranges::fold_left(ends_, TimeBounds{}, later);
  const Picoseconds length = (model_.timing().launchNs * nanosecond) +
                             CardModel::estimate(model_.timing(), onCores, gdramTime);
  if (CardModel::covers(grid_.chip)) grid_.cardTime = CardTime(length);
  Timeline::Launch launch = layOut(length, onCores);

  const std::lock_guard lock(immortal<OpenProfiles>().mutex);
  for (const std::shared_ptr<Profile>& profile : profiles_) {
    KernelProfile& kernel = entryIn(*profile);
    kernel.tally.add(all.tally);
    kernel.firstLaunch = std::min(kernel.firstLaunch, serial_);
    ++kernel.launches;
    kernel.failedLaunches += hasFailed ? 1 : 0;
    kernel.tasks += grid_.tasks;
    kernel.laterRounds += (model_.jobs() - 1) / model_.jobsAtOnce();
    kernel.onCores += onCores;
    kernel.gdramTime += gdramTime;
    kernel.time += length;
    launch.kernel = &kernel;
    if (CardModel::covers(grid_.chip)) extend(profile->timeline, launch);
  }
}

KernelProfile& LaunchProfile::entryIn(Profile& profile) const {
  const KernelTally& tally = parts_.front().tally;
  LaunchShape shape = {
      {grid_.dim.x, grid_.dim.y, grid_.dim.z}, grid_.isBlock ? 0 : grid_.clustersPerJob, 0};
  // How often a core polls depends on the schedule.
  if (!tally.hasPolled) {
    for (const auto& [origin, line] : tally.lines)
      shape.offChipBytes += line.bytesRead + line.bytesWritten;
  }
  const KernelSource& source = grid_.kernel.source;
  std::size_t shapes = 0;
  for (KernelProfile& known : profile.kernels) {
    if (known.line != source.site.line || known.chip->arch != grid_.chip.arch ||
        known.name != source.name || known.file != source.site.file ||
        known.directory != source.module->directory)
      continue;
    if (!known.shape || known.shape == shape) return known;
    ++shapes;
  }
  const bool missesLoop = !source.module->isSanitized && source.scalarLoop.file != nullptr;
  return profile.kernels.emplace_back(source.name, source.site.file, source.site.line,
                                      source.module->directory,
                                      missesLoop ? describe(source.scalarLoop) : "", &grid_.chip,
                                      shapes < maxShapes ? std::optional(shape) : std::nullopt);
}

Timeline::Launch LaunchProfile::layOut(Picoseconds length, TimeBounds onCores) {
  const Picoseconds nextJob = model_.timing().nextJobNs * nanosecond;
  std::vector<Picoseconds> starts(keptJobs_);
  for (std::size_t job = ends_.size(); job < keptJobs_; ++job)
    starts[job] = starts[job - ends_.size()] + lengths_[job - ends_.size()] + nextJob;
  std::vector<TaskSlices>& tasks = parts_.front().tasks;
  for (TaskSlices& task : tasks) task.jobStart = starts[task.job];
  std::ranges::sort(tasks, {},
                    [](const TaskSlices& task) { return std::pair(task.core, task.job); });
  const Picoseconds launch = model_.timing().launchNs * nanosecond;
  const double scale =
      static_cast<double>(length - launch) / std::max<Picoseconds>(1, onCores.contended);
  return {nullptr,
          0,
          length,
          launch,
          std::min(1.0, scale),
          std::make_shared<std::vector<TaskSlices>>(std::move(tasks))};
}

void LaunchProfile::extend(Timeline& timeline, Timeline::Launch launch) const {
  launch.start = std::exchange(timeline.end, timeline.end + launch.length);
  launch.firstJobStart += launch.start;
  std::size_t size = 1;
  for (const TaskSlices& task : *launch.tasks) size += task.slices.size();
  const bool fits = size <= timeline.room;
  timeline.isShortened = timeline.isShortened || parts_.front().isShortened || !fits;
  if (!fits) return;
  timeline.room -= size;
  timeline.launches.push_back(std::move(launch));
}

}  // namespace bangcc
