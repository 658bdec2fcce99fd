// Counts the commands and the scalar code of one task, and moves its clock on.
#include <fmt/format.h>

#include <algorithm>

#include "exec/job.h"
#include "observers/profile/launch_profile.h"
#include "support/float_mode.h"
#include "support/immortal.h"
#include "support/settings.h"

namespace bangcc {
namespace {

// A task that polls less is hardly waiting for another.
constexpr std::size_t minPolls = 128;
// Fewer are not worth a vector call.
constexpr std::uint64_t minLoopTurns = 8;

std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  return (std::rotl(hash, 23) ^ value) * 0x9e3779b97f4a7c15;
}

struct LastArrivals {
  std::array<LatestTime, 2> byParity;
};

// Tells the launch how long the job took, as that ends.
struct JobLength {
  LaunchProfile& launch;
  std::size_t job;
  LatestTime length = {};

  ~JobLength() { launch.endJob(job, length.get()); }
};

class TaskProfile final : public Observer {
 public:
  TaskProfile() { interests = interest::barriers | interest::commands; }

  bool beginTask() override {
    const Grid& grid = core->grid();
    launch_ = grid.attachments.find<LaunchProfile>();
    if (launch_ == nullptr) return false;
    part_ = &launch_->partOf(core->worker());
    const auto clusters = static_cast<std::size_t>(grid.chip.clusters);
    job_ = core->job().index();
    const std::size_t place = job_ % model().jobsAtOnce();
    coreOnChip_ =
        grid.isBlock
            ? (place % clusters * coresWithMemoryCore) + (place / clusters)
            : (((place * grid.clustersPerJob) + core->cluster()) * coresWithMemoryCore) +
                  (core->isMemoryCore() ? coresPerCluster : core->task() % coresPerCluster);
    clock_ = {};
    meter_ = EffortMeter(std::size_t{model().timing().cacheKib} << 10);
    counts_ = {.tasks = 1};
    polls_ = lastOrigin_ = 0;
    for (const Line& line : lines_) known_[line.origin].position = 0;
    lines_.clear();
    scalars_.clear();
    touched_.clear();
    touchedByScalar_ = {};
    slices_.clear();
    allowance_ = launch_->sliceAllowance(job_);
    isShortened_ = false;
    return true;
  }

  void endTask() override {
    runScalarCode();
    const TimeBounds end = clock_.drain();
    counts_.busy = end - counts_.waiting;
    KernelTally& tally = part_->tally;
    tally.cores.resize(std::max<std::size_t>(tally.cores.size(), coreOnChip_ + 1));
    for (Line& line : lines_) {
      line.tally.longestTask = line.tally.time.contended;
      if (core->isMemoryCore()) line.tally.memoryCore = line.tally.time.contended;
      tally.lines[line.origin].add(line.tally);
      if (line.loadHash != 0 && !core->isMemoryCore() && job_ < model().jobsAtOnce())
        part_->loads.push_back({line.origin, line.loadHash, line.tally.bytesRead});
    }
    tally.cores[coreOnChip_].add(counts_);
    tally.hasPolled = tally.hasPolled || polls_ >= minPolls;
    touched_.addTo(tally.buffers[&core->grid().kernel], core->memory(), core->isSanitized());
    part_->slices.append_range(slices_);
    part_->isShortened =
        part_->isShortened || (isShortened_ && CardModel::covers(core->grid().chip));
    core->job().attachments.get<JobLength>(*launch_, job_).length.raiseTo(end);
  }

  void after(const Command& command) override {
    if (command.cost.kind == CostClass::None) return;
    runScalarCode();
    Line& line = lineOf(core->executor().origins().find(command.call));
    for (const Operand& operand : command.operands) {
      if (operand.writes()) touched_.add(operand, line.touched);
    }
    command.calls == 1 ? addCalls(line, command, command.operands, 1) : addRun(line, command);
  }

  void countScalar(OriginId origin, unsigned slot, Space space, std::uint64_t accesses) override {
    for (ScalarAccesses& known : scalars_) {
      if (known.origin != origin || known.slot != slot || known.space != space) continue;
      known.count += accesses;
      return;
    }
    scalars_.push_back({space, lineOf(origin).number, accesses, origin, slot});
  }
  void noteScalarStore(const Operand& stored) override { touched_.add(stored, touchedByScalar_); }

  void sync(PipelineSet producers, PipelineSet consumers) override {
    runScalarCode();
    clock_.sync(producers, consumers);
  }
  void arrive(Barrier& barrier, std::uint32_t round) override {
    runScalarCode();
    ++counts_.barriers;
    lastOrigin_ = 0;
    barrier.attachments.get<LastArrivals>().byParity[round % 2].raiseTo(clock_.drain());
  }

  void leave(Barrier& barrier, std::uint32_t round, const Call& call) override {
    const TimeBounds arrival = clock_.drain();
    const TimeBounds end =
        later(arrival, barrier.attachments.get<LastArrivals>().byParity[round % 2].get()) +
        TimeBounds::of(model().timing().latencyNs * nanosecond);
    clock_.waitUntil(end);
    counts_.waiting += end - arrival;
    if (isShortened_) return;
    addSlice({arrival.contended, (end - arrival).contended, 1, 0,
              core->executor().origins().find(call), job_, coreOnChip_, Pipeline::Scalar});
  }

  void poll() override { ++polls_; }

 private:
  // What this task has done at one origin.
  struct Line {
    OriginId origin;
    int number;
    LineTally tally = {.tasks = 1};
    std::uint64_t loadHash = 0;
    Bytes touched = {};
  };
  struct KnownOrigin {
    int line = 0;
    std::uint32_t position = 0;  // in lines_, from 1
  };
  // Those of one load or store, since the last call.
  struct ScalarAccesses {
    Space space;
    int line;
    std::uint64_t count;
    OriginId origin;
    unsigned slot;
  };
  // A plain copy, and the steps from the one before it.
  struct Copy {
    const std::byte* dst;
    const std::byte* src;
    std::size_t size;
    std::ptrdiff_t dstStep;
    std::ptrdiff_t srcStep;
  };

  const CardModel& model() const { return launch_->model(); }

  Line& lineOf(OriginId origin) {
    if (origin >= known_.size()) known_.resize(origin + 1);
    KnownOrigin& known = known_[origin];
    if (known.position == 0) [[unlikely]] {
      if (known.line == 0) known.line = originOf(origin).line;
      lines_.push_back({origin, known.line});
      known.position = lines_.size();
    }
    return lines_[known.position - 1];
  }

  // The coalescer has made one command of them, whose operands are strided or else joined.
  void addRun(Line& line, const Command& command) {
    std::array each = {command.operands[0], command.operands[1]};
    std::array<std::ptrdiff_t, 2> steps{};
    bool areAlike = true;
    for (std::size_t side = 0; side < each.size(); ++side) {
      Operand& operand = each[side];
      if (operand.count == 1) operand.stride = operand.size /= command.calls;
      operand.count = 1;
      steps[side] = std::exchange(operand.stride, 0);
      areAlike = areAlike && (!isOffChip(operand.space) || keepsAlignment(steps[side]));
    }
    // The first two depend on what came before them.
    for (std::size_t done = 0, calls = 0; done < command.calls; done += calls) {
      calls = areAlike && done >= 2 ? command.calls - done : 1;
      addCalls(line, command, each, calls);
      for (std::size_t side = 0; side < each.size(); ++side)
        each[side].data += static_cast<std::ptrdiff_t>(calls) * steps[side];
    }
    lastCopy_.dst = each[0].data - steps[0];
    lastCopy_.src = each[1].data - steps[1];
    if (isOffChip(each[0].space)) meter_.noteWriteEnd(lastCopy_.dst + each[0].size);
  }

  void addCalls(Line& line, const Command& command, std::span<const CheckedOperand> operands,
                std::uint64_t calls) {
    const Effort effort = meter_.measure(command, operands);
    if (effort.bytes == 0) return;
    const Duration duration = model().durationOf(effort, core->isMemoryCore());
    run(line, command.pipeline, duration, calls, effort.bytes, command.blocks());
    counts_.calls += calls;

    LineTally& tally = line.tally;
    tally.kind = effort.kind;
    tally.multiplyAdds += effort.multiplyAdds;
    part_->tally.operations += effort.operations;
    part_->tally.arithmeticAtPeak += duration.atPeak;
    const bool continues = std::exchange(lastOrigin_, line.origin) == line.origin;
    if (effort.pieces != 0) addPieces(tally, effort, duration, calls);
    if (!effort.isTransfer) return;
    part_->tally
        .traffic[(std::to_underlying(effort.from) * spaceCount) + std::to_underlying(effort.to)]
        .add({calls * effort.bytes, calls});
    if (effort.kind != CostClass::Copy) return;
    const Operand& dst = operands[0];
    const Operand& src = operands[1];
    if (dst.segments() == 1)
      followRun(tally, {dst.data, src.data, dst.size, 0, 0}, continues, calls);
    if (src.space != Space::Gdram || isOffChip(dst.space)) return;
    // A sum, so that it does not matter which calls come as one.
    const std::uint64_t addresses = (calls * reinterpret_cast<std::uintptr_t>(src.data)) +
                                    (calls * (calls - 1) / 2 * lastCopy_.srcStep);
    line.loadHash += addresses * (mixed(mixed(1, src.stride), effort.bytes) | 1);
  }

  void addPieces(LineTally& tally, const Effort& effort, const Duration& duration,
                 std::uint64_t calls) {
    tally.pieces += calls * effort.pieces;
    tally.pieceBytes += calls * effort.pieces * effort.pieceSize;
    tally.bytesRead += calls * effort.bytesRead;
    tally.bytesWritten += calls * effort.bytesWritten;
    tally.gdram += calls * duration.gdram;
    part_->tally.gdramBytes += calls * effort.bytesWritten;
    if (effort.linesCached != 0) {
      part_->noteCached({effort.source->begin, effort.source->size, calls * effort.bytesRead});
      return;
    }
    part_->tally.gdramBytes += calls * effort.bytesRead;
    if (effort.source != nullptr)
      tally.sourceSize = std::max<std::uint64_t>(tally.sourceSize, effort.source->size);
  }

  void run(Line& line, Pipeline pipeline, const Duration& duration, std::uint64_t calls,
           std::uint64_t bytes, bool blocks) {
    const CoreClock::Span span = clock_.run(pipeline, duration, calls, blocks);
    const TimeBounds time = (duration.busy * calls) + TimeBounds::of(span.latency);
    LineTally& tally = line.tally;
    tally.pipeline = std::max(tally.pipeline, pipeline);
    tally.calls += calls;
    tally.bytes += calls * bytes;
    tally.time += time;
    tally.forPieces += duration.forPieces * calls;
    tally.overhead += (duration.startUp * calls) + span.latency;
    counts_.inPipeline.of(pipeline) += time;
    counts_.overlap += span.overlap;
    if (!isShortened_)
      addSlice({span.start, span.length, calls, calls * bytes, line.origin, job_, coreOnChip_,
                pipeline});
  }

  void runScalarCode() {
    if (!scalars_.empty()) [[unlikely]]
      runScalarTurns();
  }

  // A turn of a loop waits once for its loads, however many it has. Accesses on neighbouring lines
  // that have run equally often are taken to be one loop's.
  void runScalarTurns() {
    std::ranges::sort(scalars_, {}, [](const ScalarAccesses& each) {
      return std::tuple(each.space, each.line, ~each.count, each.slot);
    });
    const ScalarAccesses* lead = nullptr;
    for (const ScalarAccesses& each : scalars_) {
      const bool isInTurn =
          lead != nullptr && lead->space == each.space &&
          (lead->line == each.line || (lead->line + 1 == each.line && lead->count == each.count));
      if (lead == nullptr || lead->space != each.space || lead->line != each.line) lead = &each;
      const TimeBounds time =
          TimeBounds::of(isInTurn ? 0 : each.count * model().turnIn(each.space));
      Line& line = lineOf(each.origin);
      const bool isLoop = each.count >= minLoopTurns;
      run(line, Pipeline::Scalar, {.busy = time, .forPieces = isLoop ? time : TimeBounds{}}, 1, 0,
          true);
      line.tally.calls += each.count - 1;
      line.tally.kind = CostClass::None;
      line.tally.longestRun = std::max(line.tally.longestRun, {each.count, 0});
    }
    scalars_.clear();
  }

  void followRun(LineTally& line, Copy copy, bool continues, std::uint64_t calls) {
    if (copy.size != lastCopy_.size || !continues) {
      runLength_ = 1;
    } else {
      copy.dstStep = copy.dst - lastCopy_.dst;
      copy.srcStep = copy.src - lastCopy_.src;
      const bool isEven = (runLength_ == 1 || (copy.dstStep == lastCopy_.dstStep &&
                                               copy.srcStep == lastCopy_.srcStep)) &&
                          static_cast<std::size_t>(std::abs(copy.dstStep)) >= copy.size;
      // One that ends a run starts the next.
      runLength_ = isEven ? runLength_ + calls : calls;
      line.evenCopies += isEven ? calls : calls - 1;
      line.longestRun = std::max(line.longestRun, {runLength_, copy.size});
    }
    lastCopy_ = copy;
  }

  void addSlice(const Slice& slice) {
    if (slice.length == 0) return;
    if (Slice* last = slices_.empty() ? nullptr : &slices_.back();
        last != nullptr && last->origin == slice.origin && last->pipeline == slice.pipeline &&
        last->start + last->length == slice.start) {
      last->length += slice.length;
      last->bytes += slice.bytes;
      last->calls += slice.calls;
    } else if (slices_.size() < allowance_) {
      slices_.push_back(slice);
    } else {
      isShortened_ = true;
    }
  }

  LaunchProfile* launch_ = nullptr;
  LaunchProfile::Part* part_ = nullptr;
  std::uint32_t job_ = 0;
  std::uint16_t coreOnChip_ = 0;
  CoreClock clock_;
  EffortMeter meter_;
  CoreTally counts_;
  std::size_t polls_ = 0;

  std::vector<Line> lines_;
  std::vector<KnownOrigin> known_;  // by OriginId
  std::vector<ScalarAccesses> scalars_;
  TouchedBytes touched_;
  Bytes touchedByScalar_{};

  OriginId lastOrigin_ = 0;
  Copy lastCopy_{};
  std::uint64_t runLength_ = 0;

  std::vector<Slice> slices_;
  std::size_t allowance_ = 0;
  bool isShortened_ = false;
};

// A notifier has no place for a caveat.
void requireCardClock(const Grid& grid) {
  if (!CardModel::covers(grid.chip)) {
    rejectSetting(
        fmt::format("BANGCC_CLOCK is 'card', but no speeds of {} are published", grid.chip.name()));
  }
  const KernelSource& kernel = grid.kernel.source;
  if (kernel.module->isSanitized || kernel.scalarLoop.file == nullptr) return;
  emit({Check::Unsupported,
        kernel.scalarLoop,
        "BANGCC_CLOCK=card leaves out the time of this scalar loop",
        {"scalar code is counted unless it is built with -fno-sanitize=bang"},
        true,
        kernel.module->directory});
}

void beginProfile(const Grid& grid) {
  if (!settings().usesCardClock && immortal<OpenProfiles>().isEmpty) return;
  if (settings().usesCardClock) requireCardClock(grid);
  grid.attachments.get<LaunchProfile>(grid);
}

void endProfile(const Grid& grid, bool hasFailed) {
  auto* launch = grid.attachments.find<LaunchProfile>();
  if (launch == nullptr) return;
  const DefaultFloatMode floatMode;
  launch->finish(hasFailed);
}

}  // namespace

extern const Tool profileTool = {make<TaskProfile>, beginProfile, endProfile};

}  // namespace bangcc
