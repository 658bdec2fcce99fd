// Counts the commands and the scalar code of one task, and moves its clock on.
#include "observers/profile/task_profile.h"

#include <algorithm>

#include "exec/job.h"
#include "observers/profile/copy_runs.h"
#include "observers/profile/launch_profile.h"
#include "observers/profile/scalar_turns.h"
#include "support/hash.h"

namespace bangcc {
namespace {

// A task that polls less is hardly waiting for another.
constexpr std::size_t minPolls = 128;
// Fewer are not worth a vector call.
constexpr std::uint64_t minLoopTurns = 8;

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
    polls_ = newSignature_ = lastOrigin_ = 0;
    for (const Line& line : lines_) known_[line.origin].position = 0;
    lines_.clear();
    computing_.clear();
    scalars_.clear();
    touched_.clear();
    touchedByScalar_ = {};
    slices_.clear();
    allowance_ = launch_->sliceAllowance(job_);
    isShortened_ = false;
    return true;
  }

  void endTask() override {
    catchUp();
    const TimeBounds end = clock_.drain();
    counts_.busy = end - counts_.waiting;
    KernelTally& tally = part_->tally;
    tally.cores.resize(core->grid().chip.clusters * coresWithMemoryCore);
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
    if (!slices_.empty()) part_->tasks.push_back({coreOnChip_, job_, slices_});
    part_->isShortened =
        part_->isShortened || (isShortened_ && CardModel::covers(core->grid().chip));
    if (core->grid().isBlock) return launch_->endJob(job_, end);
    core->job().attachments.get<JobLength>(*launch_, job_).length.raiseTo(end);
  }

  void after(const Command& command) override {
    const std::uint64_t signature = std::exchange(newSignature_, 0);
    if (command.cost.kind == CostClass::None) return;
    command.pipeline == Pipeline::Compute && !command.blocks() ? runScalarCode() : catchUp();
    Line& line = lineOf(core->executor().origins().find(command.call));
    addRepeats(line);
    line.signature = signature;
    for (const Operand& operand : command.operands) {
      if (operand.writes()) touched_.add(operand, line.touched);
    }
    command.calls == 1 ? addCalls(line, command, command.operands, 1) : addRun(line, command);
  }

  bool countRepeat(const Call& call, std::uint64_t signature, Bytes result) override {
    runScalarCode();
    Line& line = lineOf(lastOrigin_ = core->executor().origins().find(call));
    if (line.signature != signature) {
      newSignature_ = signature;
      return false;
    }
    if (line.writesDensely) touched_.add(result, line.touched);
    if (line.repeats++ == 0 && line.waitingCalls == 0) computing_.push_back(line.origin);
    return true;
  }

  void countScalar(OriginId origin, unsigned slot, Space space, std::uint64_t accesses) override {
    scalars_.add({space, lineOf(origin).number, accesses, origin, slot});
  }
  void noteScalarStore(const Operand& stored) override { touched_.add(stored, touchedByScalar_); }

  void sync(PipelineSet producers, PipelineSet consumers) override {
    catchUp();
    clock_.sync(producers, consumers);
  }
  void arrive(Barrier& barrier, std::uint32_t round) override {
    catchUp();
    ++counts_.barriers;
    lastOrigin_ = 0;
    barrier.attachments.get<LastArrivals>().byParity[round % 2].raiseTo(clock_.drain());
  }

  void leave(Barrier& barrier, std::uint32_t round, const Call& call) override {
    const TimeBounds arrival = clock_.drain();
    const Timing& timing = model().timing();
    const Picoseconds crossing =
        nanosecond * (core->metOtherClusters() && core->grid().clustersPerJob > 1
                          ? timing.latencyNs
                          : timing.moveStartNs);
    const TimeBounds end =
        later(arrival, barrier.attachments.get<LastArrivals>().byParity[round % 2].get()) +
        TimeBounds::of(crossing);
    counts_.crossing += crossing;
    clock_.waitUntil(end);
    counts_.waiting += end - arrival;
    if (isShortened_) return;
    addSlice({arrival.contended, (end - arrival).contended, 1, 0,
              core->executor().origins().find(call), Pipeline::Scalar});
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
    // Its last call, and how many like that have not been added yet.
    std::uint64_t signature = 0;
    std::uint64_t repeats = 0;
    bool writesDensely = false;
    Effort effort = {};
    Duration duration = {};
    // Its Compute work that is not on the clock yet.
    std::uint64_t waitingCalls = 0;
    std::uint64_t waitingBytes = 0;
    TimeBounds waitingTime = {};
  };
  struct KnownOrigin {
    int line = 0;
    std::uint32_t position = 0;  // in lines_, from 1
  };

  const CardModel& model() const { return launch_->model(); }

  BANGCC_INLINE Line& lineOf(OriginId origin) {
    if (origin >= known_.size() || known_[origin].position == 0) [[unlikely]]
      addLine(origin);
    return lines_[known_[origin].position - 1];
  }
  [[gnu::noinline]] void addLine(OriginId origin) {
    if (origin >= known_.size()) known_.resize(origin + 1);
    KnownOrigin& known = known_[origin];
    if (known.line == 0) known.line = originOf(origin).line;
    lines_.emplace_back(origin, known.line);
    known.position = lines_.size();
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
    if (isOffChip(each[0].space)) meter_.noteWriteEnd(each[0].data - steps[0] + each[0].size);
  }

  void addCalls(Line& line, const Command& command, std::span<const CheckedOperand> operands,
                std::uint64_t calls) {
    const Effort& effort = line.effort = meter_.measure(command, operands);
    line.duration = model().durationOf(effort, core->isMemoryCore());
    line.writesDensely = operands[0].writes() && operands[0].count == 1;
    if (effort.pipeline == Pipeline::Compute && !command.blocks() && line.waitingCalls == 0)
      computing_.push_back(line.origin);
    addLikeLast(line, calls, command.blocks());
    const bool continues = std::exchange(lastOrigin_, line.origin) == line.origin;
    if (effort.kind != CostClass::Copy) return;
    const Operand& dst = operands[0];
    const Operand& src = operands[1];
    if (dst.segments() == 1) copyRuns_.follow(line.tally, dst, src, calls, continues);
    if (src.space != Space::Gdram || isOffChip(dst.space)) return;
    // A sum, so that it does not matter which calls come as one.
    const std::uint64_t addresses = (calls * reinterpret_cast<std::uintptr_t>(src.data)) +
                                    (calls * (calls - 1) / 2 * copyRuns_.sourceStep());
    line.loadHash += addresses * (hashCombine(src.stride, effort.bytes) | 1);
  }

  void addRepeats(Line& line) {
    if (line.repeats != 0) addLikeLast(line, std::exchange(line.repeats, 0), false);
  }

  void addLikeLast(Line& line, std::uint64_t calls, bool blocks) {
    const Effort& effort = line.effort;
    if (effort.bytes == 0) return;
    LineTally& tally = line.tally;
    if (effort.pipeline == Pipeline::Compute && !blocks) {
      line.waitingCalls += calls;
      line.waitingBytes += calls * effort.bytes;
      line.waitingTime += line.duration.busy * calls;
    } else {
      run(line, effort.pipeline, line.duration, calls, calls, calls * effort.bytes, blocks);
    }
    tally.kind = effort.kind;
    tally.multiplyAdds += calls * effort.multiplyAdds;
    tally.forPieces += line.duration.forPieces * calls;
    tally.overhead += calls * line.duration.startUp;
    counts_.calls += calls;
    part_->tally.operations += calls * effort.operations;
    part_->tally.arithmeticAtPeak += calls * line.duration.atPeak;
    if (effort.pieces != 0) addPieces(tally, effort, line.duration, calls);
    if (!effort.isTransfer) return;
    part_->tally
        .traffic[(std::to_underlying(effort.from) * spaceCount) + std::to_underlying(effort.to)]
        .add({calls * effort.bytes, calls});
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

  // Moves the clock on by the duration, that many times.
  void run(Line& line, Pipeline pipeline, const Duration& duration, std::uint64_t times,
           std::uint64_t calls, std::uint64_t bytes, bool blocks) {
    const CoreClock::Span span = clock_.run(pipeline, duration, times, blocks);
    const TimeBounds time = (duration.busy * times) + TimeBounds::of(span.latency);
    LineTally& tally = line.tally;
    tally.pipeline = std::max(tally.pipeline, pipeline);
    tally.calls += calls;
    tally.bytes += bytes;
    tally.time += time;
    tally.overhead += span.latency;
    counts_.inPipeline.of(pipeline) += time;
    counts_.overlap += span.overlap;
    if (!isShortened_) addSlice({span.start, span.length, calls, bytes, line.origin, pipeline});
  }

  // Until something waits for Compute work, its order does not matter. So each line's is one slice.
  void runComputeWork() {
    for (const OriginId origin : computing_) {
      Line& line = lineOf(origin);
      addRepeats(line);
      if (line.waitingCalls == 0) continue;
      run(line, Pipeline::Compute, {std::exchange(line.waitingTime, {})}, 1,
          std::exchange(line.waitingCalls, 0), std::exchange(line.waitingBytes, 0), false);
    }
    computing_.clear();
  }

  void runScalarCode() {
    if (!scalars_.isEmpty()) catchUp();
  }
  void catchUp() {
    runComputeWork();
    if (scalars_.isEmpty()) return;
    scalars_.drain([&](const ScalarTurns::Accesses& accesses, std::uint64_t turns) {
      const TimeBounds time = TimeBounds::of(turns * model().turnIn(accesses.space));
      Line& line = lineOf(accesses.origin);
      run(line, Pipeline::Scalar, {time}, 1, accesses.count, 0, true);
      if (turns >= minLoopTurns) line.tally.forPieces += time;
      line.tally.kind = CostClass::None;
      line.tally.longestRun = std::max(line.tally.longestRun, {turns, 0});
    });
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
  std::vector<KnownOrigin> known_;   // by OriginId
  std::uint64_t newSignature_ = 0;   // of the command under way
  std::vector<OriginId> computing_;  // the lines with work that is not on the clock yet
  ScalarTurns scalars_;
  TouchedBytes touched_;
  Bytes touchedByScalar_{};

  OriginId lastOrigin_ = 0;
  CopyRuns copyRuns_;

  std::vector<Slice> slices_;
  std::size_t allowance_ = 0;
  bool isShortened_ = false;
};

}  // namespace

std::unique_ptr<Observer> makeTaskProfile() { return make<TaskProfile>(); }

}  // namespace bangcc
