// Counts the commands of one task, and moves its clock on.
#include <algorithm>

#include "exec/job.h"
#include "observers/profile/launch_profile.h"
#include "support/float_mode.h"
#include "support/settings.h"

namespace bangcc {
namespace {

// A task that polls less is hardly waiting for another.
constexpr std::size_t minPolls = 128;

// A line that is written in part is read first.
std::uint64_t bytesOfLines(std::size_t offset, std::size_t size, Access access) {
  const std::size_t first = offset / gdramLineBytes;
  const std::size_t end = roundUp(offset + size, gdramLineBytes) / gdramLineBytes;
  const std::size_t partial =
      (offset % gdramLineBytes != 0 ? 1 : 0) + ((offset + size) % gdramLineBytes != 0 ? 1 : 0);
  return gdramLineBytes *
         (end - first + (access != Access::Read ? std::min(partial, end - first) : 0));
}

std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  return (std::rotl(hash, 23) ^ value) * 0x9e3779b97f4a7c15;
}

void raiseTo(std::atomic<Picoseconds>& latest, Picoseconds time) {
  for (Picoseconds seen = latest; seen < time && !latest.compare_exchange_weak(seen, time);) {
  }
}

struct LastArrivals {
  std::array<std::atomic<Picoseconds>, 2> byParity{};
};

// Tells the launch how long the job took, as that ends.
struct JobLength {
  LaunchProfile& launch;
  std::size_t job;
  std::atomic<Picoseconds> length = 0;

  ~JobLength() { launch.endJob(job, length); }
};

class TaskProfile final : public Observer {
 public:
  TaskProfile() { interests = interest::barriers | interest::commands; }

  bool beginTask() override {
    if (settings().profile.empty()) return false;
    const Grid& grid = core->grid();
    launch_ = &grid.attachments.get<LaunchProfile>(grid);
    tally_ = &launch_->tallyOf(core->worker());
    const auto clusters = static_cast<std::size_t>(grid.chip.clusters);
    tally_->cores.resize(clusters * coresWithMemoryCore);
    job_ = core->job().index();
    const std::size_t place = job_ % launch_->model().jobsAtOnce();
    coreOnChip_ =
        grid.isBlock
            ? (place % clusters * coresWithMemoryCore) + (place / clusters)
            : (((place * grid.clustersPerJob) + core->cluster()) * coresWithMemoryCore) +
                  (core->isMemoryCore() ? coresPerCluster : core->task() % coresPerCluster);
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
    return true;
  }

  void endTask() override {
    const Picoseconds end = clock_.drain();
    counts_.busy = end - counts_.waiting;
    tally_->cores[coreOnChip_].add(counts_);
    tally_->hasPolled = tally_->hasPolled || polls_ >= minPolls;
    auto& buffers = tally_->buffers[&core->grid().kernel];
    for (const auto& [variable, address] : core->memory().variables()) {
      if (!buffers.contains(variable))
        buffers.emplace(variable, Buffer{variable->space, variable->size, variable->name,
                                         describe(variable->site)});
    }
    launch_->endTask(slices_, isShortened_, loads_, gdramTime_);
    raiseTo(core->job().attachments.get<JobLength>(*launch_, job_).length, end);
  }

  void after(const Command& command) override {
    if (command.cost.kind == CostClass::None) return;
    measure(command);
    if (effort_.bytes == 0) return;
    if (transferred_ != 0) effort_.bytes = transferred_;
    const Pipeline pipeline = command.pipeline;
    const bool isMemoryCore = core->isMemoryCore();
    const Duration duration = launch_->model().durationOf(effort_, isMemoryCore);
    const CoreClock::Span span = clock_.run(pipeline, duration, command.blocks());
    gdramTime_ += duration.gdram;
    ++counts_.calls;
    counts_.offChipBytes += effort_.offChipBytes;
    counts_.overlap += span.overlap;
    if (pipeline == Pipeline::Compute) counts_.computing += span.length;

    const OriginId origin = core->executor().origins().find(command.call);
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

  void sync(PipelineSet producers, PipelineSet consumers) override {
    clock_.sync(producers, consumers);
  }
  void arrive(Barrier& barrier, std::uint32_t round) override {
    ++counts_.barriers;
    lastOrigin_ = 0;
    raiseTo(barrier.attachments.get<LastArrivals>().byParity[round % 2], clock_.drain());
  }

  void leave(Barrier& barrier, std::uint32_t round, const Call& call) override {
    const Picoseconds lastArrival = barrier.attachments.get<LastArrivals>().byParity[round % 2];
    const Picoseconds arrival = clock_.drain();
    const Picoseconds end = std::max(arrival, lastArrival) + launch_->model().barrierTime();
    clock_.waitUntil(end);
    counts_.waiting += end - arrival;
    if (!isShortened_)
      addSlice({arrival, end - arrival, 1, 0, core->executor().origins().find(call), job_,
                coreOnChip_, Pipeline::Scalar});
  }

  void poll() override { ++polls_; }

 private:
  // A plain copy, and the steps from the one before it.
  struct Copy {
    const std::byte* dst;
    const std::byte* src;
    std::size_t size;
    std::ptrdiff_t dstStep;
    std::ptrdiff_t srcStep;
  };

  void measure(const Command& command) {
    const Cost& cost = command.cost;
    for (const Operand& operand : command.operands) {
      if (!operand.isPresent() || operand.isSparse) continue;
      effort_.bytes = std::max<std::uint64_t>(effort_.bytes, operand.totalSize());
      if (cost.kind != CostClass::Scattered) noteAccess(operand);
    }
    switch (cost.kind) {
      case CostClass::Copy: return noteCopy(command.operands[0], command.operands[1]);
      case CostClass::Transfer: return noteTransfer(cost.from, cost.to, cost.amount);
      case CostClass::Scattered:
        noteTransfer(cost.from, cost.to, cost.amount * cost.pieceSize);
        noteScattered(cost.from, Access::Read, cost.pieceSize, cost.amount);
        [[fallthrough]];
      case CostClass::ScatteredUpdate:
        return noteScattered(cost.to, Access::Write, cost.pieceSize, cost.amount);
      case CostClass::Product:
        effort_.multiplyAdds = cost.amount;
        effort_.factorType = cost.factorType;
        return;
      case CostClass::Vector:
      case CostClass::None: return;
    }
  }

  void noteTransfer(Space from, Space to, std::size_t bytes) {
    direction_ = (static_cast<std::size_t>(from) * spaceCount) + static_cast<std::size_t>(to);
    transferred_ = bytes;
  }

  void noteCopy(const Operand& dst, const Operand& src) {
    noteTransfer(src.space, dst.space, dst.totalSize());
    if (dst.segments() == 1) copy_ = {dst.data, src.data, dst.size, 0, 0};
    if (src.space == Space::Gdram && !isOffChip(dst.space))
      loadHash_ = mixed(mixed(mixed(1, reinterpret_cast<std::uintptr_t>(src.data)), src.stride),
                        transferred_);
  }

  // Both ignore what is on chip.
  void noteAccess(const Operand& operand) {
    if (!isOffChip(operand.space)) return;
    const bool isOnePiece =
        static_cast<std::size_t>(operand.high() - operand.low()) == operand.totalSize() &&
        operand.low() == 0;
    const std::size_t size = isOnePiece ? operand.totalSize() : operand.size;
    for (std::size_t index = 0; index < (isOnePiece ? 1 : operand.segments()); ++index) {
      const std::byte* piece = operand.segment(index);
      effort_.offChipBytes += bytesOfLines(static_cast<std::size_t>(piece - operand.region->begin),
                                           size, operand.access);
      if (operand.access != Access::Read && std::exchange(lastWriteEnd_, piece + size) != piece)
        ++effort_.scatteredWrites;
    }
  }

  void noteScattered(Space space, Access access, std::size_t size, std::size_t count) {
    if (!isOffChip(space)) return;
    effort_.offChipBytes += count * bytesOfLines(0, size, access);
    if (access != Access::Read) effort_.scatteredWrites += count;
  }

  void followRun(LineTally& line, bool continues) {
    Copy copy = std::exchange(copy_, {});
    if (copy.size == 0 || copy.size != lastCopy_.size || !continues) {
      runLength_ = 1;
    } else {
      copy.dstStep = copy.dst - lastCopy_.dst;
      copy.srcStep = copy.src - lastCopy_.src;
      const bool isEven = runLength_ == 1 ||
                          (copy.dstStep == lastCopy_.dstStep && copy.srcStep == lastCopy_.srcStep);
      runLength_ = isEven && static_cast<std::size_t>(std::abs(copy.dstStep)) >= copy.size
                       ? runLength_ + 1
                       : 1;
      line.longestRun = std::max(line.longestRun, {runLength_, copy.size});
    }
    lastCopy_ = copy;
  }

  void noteLoad(OriginId origin) {
    auto loads = std::ranges::find(loads_, origin, &Loads::origin);
    if (loads == loads_.end()) loads = loads_.insert(loads, {origin, 0, 0});
    loads->hash = mixed(loads->hash, loadHash_);
    loads->bytes += transferred_;
  }

  void addSlice(const Slice& slice) {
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

  LaunchProfile* launch_ = nullptr;
  KernelTally* tally_ = nullptr;
  std::uint32_t job_ = 0;
  std::uint16_t coreOnChip_ = 0;
  CoreClock clock_;
  CoreTally counts_;
  Picoseconds gdramTime_ = 0;
  std::size_t polls_ = 0;

  Effort effort_;
  std::size_t direction_ = 0;
  std::uint64_t transferred_ = 0;
  std::uint64_t loadHash_ = 0;
  Copy copy_{};

  OriginId lastOrigin_ = 0;
  LineTally* lastLine_ = nullptr;
  Copy lastCopy_{};
  std::uint64_t runLength_ = 0;
  const std::byte* lastWriteEnd_ = nullptr;

  std::vector<Loads> loads_;
  std::vector<Slice> slices_;
  std::size_t allowance_ = 0;
  bool isShortened_ = false;
};

void beginProfile(const Grid& grid) {
  if (settings().profile.empty()) return;
  const DefaultFloatMode floatMode;
  grid.attachments.get<LaunchProfile>(grid);
}

void endProfile(const Grid& grid, bool hasFailed) {
  if (settings().profile.empty()) return;
  const DefaultFloatMode floatMode;
  grid.attachments.get<LaunchProfile>(grid).finish(hasFailed);
}

}  // namespace

extern const Tool profileTool = {make<TaskProfile>, beginProfile, endProfile};

}  // namespace bangcc
