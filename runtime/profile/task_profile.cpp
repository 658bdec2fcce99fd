#include "profile/task_profile.h"

#include <algorithm>

#include "scheduler/job.h"

namespace bangcc {
namespace {

// A task that polls less is hardly waiting for another.
constexpr std::size_t leastPolls = 128;

bool isOffChip(Space space) { return space >= Space::Ldram; }

// A line that is written in part is read first.
std::uint64_t bytesOfLines(std::size_t offset, std::size_t size, Access access) {
  const std::size_t first = offset / gdramLineBytes;
  const std::size_t end = roundUp(offset + size, gdramLineBytes) / gdramLineBytes;
  const std::size_t partial =
      (offset % gdramLineBytes != 0 ? 1 : 0) + ((offset + size) % gdramLineBytes != 0 ? 1 : 0);
  return gdramLineBytes *
         (end - first + (access == Access::Write ? std::min(partial, end - first) : 0));
}

std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  return (std::rotl(hash, 23) ^ value) * 0x9e3779b97f4a7c15;
}

}  // namespace

void TaskProfile::begin(Core& core, std::size_t worker) {
  const Grid& grid = core.grid();
  core_ = &core;
  launch_ = grid.profile;
  tally_ = &launch_->tallyOf(worker);
  const auto clusters = static_cast<std::size_t>(grid.chip.clusters);
  tally_->cores.resize(clusters * coresWithMemoryCore);
  job_ = core.job().index();
  const std::size_t place = job_ % launch_->model().jobsAtOnce();
  coreOnChip_ = grid.isBlock
                    ? (place % clusters * coresWithMemoryCore) + (place / clusters)
                    : (((place * grid.clustersPerJob) + core.cluster()) * coresWithMemoryCore) +
                          (core.isMemoryCore() ? coresPerCluster : core.task() % coresPerCluster);
  origins_.begin(grid.kernel);
  clock_ = {};
  counts_ = {.tasks = 1};
  gdramTime_ = polls_ = transferred_ = loadHash_ = 0;
  effort_ = {};
  copy_ = {};
  lastOrigin_ = 0;
  lastWriteEnd_ = nullptr;
  loads_.clear();
  slices_.clear();
  allowance_ = launch_->sliceAllowance(job_);
  isShortened_ = false;
}

Picoseconds TaskProfile::end() {
  const Picoseconds end = clock_.drain();
  counts_.busy = end - counts_.waiting;
  tally_->cores[coreOnChip_].add(counts_);
  tally_->hasPolled = tally_->hasPolled || polls_ >= leastPolls;
  auto& buffers = tally_->buffers[&core_->grid().kernel];
  for (const auto& [variable, address] : core_->memory().variables()) {
    if (!buffers.contains(variable))
      buffers.emplace(variable, Buffer{variable->space, variable->size, variable->name,
                                       describe(variable->site)});
  }
  launch_->endTask(slices_, isShortened_, loads_, gdramTime_);
  return end;
}

void TaskProfile::noteTransfer(Space from, Space to, std::size_t bytes) {
  direction_ = (static_cast<std::size_t>(from) * spaceCount) + static_cast<std::size_t>(to);
  transferred_ = bytes;
}

void TaskProfile::noteCopy(const Operand& dst, const Operand& src) {
  noteTransfer(src.space, dst.space, dst.size * dst.segments());
  noteAccess(dst);
  noteAccess(src);
  if (dst.segments() == 1) copy_ = {dst.data, src.data, dst.size, 0, 0};
  if (src.space == Space::Gdram && !isOffChip(dst.space))
    loadHash_ = mixed(mixed(mixed(1, reinterpret_cast<std::uintptr_t>(src.data)), src.stride),
                      transferred_);
}

void TaskProfile::noteAccess(const Operand& operand) {
  if (!isOffChip(operand.space)) return;
  const bool isOnePiece = static_cast<std::size_t>(operand.high() - operand.low()) ==
                              operand.size * operand.segments() &&
                          operand.low() == 0;
  const std::size_t size = isOnePiece ? operand.size * operand.segments() : operand.size;
  for (std::size_t index = 0; index < (isOnePiece ? 1 : operand.segments()); ++index) {
    const std::byte* piece = operand.segment(index);
    effort_.offChipBytes +=
        bytesOfLines(static_cast<std::size_t>(piece - operand.regionBegin), size, operand.access);
    if (operand.access == Access::Write && std::exchange(lastWriteEnd_, piece + size) != piece)
      ++effort_.scatteredWrites;
  }
}

void TaskProfile::noteScattered(Space space, Access access, std::size_t size, std::size_t count) {
  if (!isOffChip(space)) return;
  effort_.offChipBytes += count * bytesOfLines(0, size, access);
  if (access == Access::Write) effort_.scatteredWrites += count;
}

void TaskProfile::noteProduct(std::uint64_t multiplyAdds, ElementType first, ElementType second) {
  effort_.multiplyAdds = multiplyAdds;
  effort_.factorType = bitsOf(first) > bitsOf(second) ? first : second;
}

void TaskProfile::finishCall(const Call& call, Pipeline pipeline, bool blocks) {
  if (effort_.bytes == 0) return;
  if (transferred_ != 0) effort_.bytes = transferred_;
  const bool isMemoryCore = core_->isMemoryCore();
  const Cost cost = launch_->model().costOf(effort_, isMemoryCore);
  const CoreClock::Span span = clock_.run(pipeline, cost, blocks);
  gdramTime_ += cost.gdram;
  ++counts_.calls;
  counts_.offChipBytes += effort_.offChipBytes;
  counts_.overlap += span.overlap;
  if (pipeline == Pipeline::Compute) counts_.computing += span.length;

  const OriginId origin = origins_.find(call);
  const bool continues = std::exchange(lastOrigin_, origin) == origin;
  if (!continues) lastLine_ = &tally_->lines[origin];
  LineTally& line = *lastLine_;
  ++line.calls;
  line.bytes += effort_.bytes;
  line.multiplyAdds += effort_.multiplyAdds;
  line.time += span.length;
  if (isMemoryCore) line.memoryCoreTime += span.length;
  if (!isMemoryCore && pipeline == Pipeline::Io) line.offChipTime += span.length;
  if (transferred_ != 0) line.traffic[direction_].add({transferred_, 1});
  followRun(line, continues);
  if (loadHash_ != 0 && !isMemoryCore && job_ < launch_->model().jobsAtOnce()) noteLoad(origin);
  addSlice({span.start, span.length, 1, effort_.bytes, origin, job_, coreOnChip_, pipeline});

  effort_ = {};
  transferred_ = loadHash_ = 0;
}

void TaskProfile::followRun(LineTally& line, bool continues) {
  Copy copy = std::exchange(copy_, {});
  if (copy.size == 0 || copy.size != lastCopy_.size || !continues) {
    runLength_ = 1;
  } else {
    copy.dstStep = copy.dst - lastCopy_.dst;
    copy.srcStep = copy.src - lastCopy_.src;
    const bool isEven =
        runLength_ == 1 || (copy.dstStep == lastCopy_.dstStep && copy.srcStep == lastCopy_.srcStep);
    runLength_ = isEven && static_cast<std::size_t>(std::abs(copy.dstStep)) >= copy.size
                     ? runLength_ + 1
                     : 1;
    line.longestRun = std::max(line.longestRun, {runLength_, copy.size});
  }
  lastCopy_ = copy;
}

void TaskProfile::noteLoad(OriginId origin) {
  auto loads = std::ranges::find(loads_, origin, &Loads::origin);
  if (loads == loads_.end()) loads = loads_.insert(loads, {origin, 0, 0});
  loads->hash = mixed(loads->hash, loadHash_);
  loads->bytes += transferred_;
}

void TaskProfile::addSlice(const Slice& slice) {
  if (slice.length == 0 || isShortened_) return;
  if (Slice* last = slices_.empty() ? nullptr : &slices_.back();
      last != nullptr && last->origin == slice.origin && last->pipeline == slice.pipeline &&
      last->start + last->length == slice.start) {
    last->length += slice.length;
    last->bytes += slice.bytes;
    ++last->calls;
  } else if (slices_.size() < allowance_) {
    slices_.push_back(slice);
  } else {
    isShortened_ = true;
  }
}

Picoseconds TaskProfile::arriveAtBarrier() {
  ++counts_.barriers;
  lastOrigin_ = 0;
  return clock_.drain();
}

void TaskProfile::leaveBarrier(const Call& call, Picoseconds lastArrival) {
  const Picoseconds arrival = clock_.drain();
  const Picoseconds end = std::max(arrival, lastArrival) + launch_->model().barrierTime();
  clock_.waitUntil(end);
  counts_.waiting += end - arrival;
  if (!isShortened_)
    addSlice(
        {arrival, end - arrival, 1, 0, origins_.find(call), job_, coreOnChip_, Pipeline::Scalar});
}

}  // namespace bangcc
