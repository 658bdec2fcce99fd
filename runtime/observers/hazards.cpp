// bang-async-hazard: a core uses data that another of its pipelines may still be working on.
//
// The compiler orders the calls that are not asynchronous among themselves. So what matters is
// asynchronous work in flight, and the Compute work and scalar stores that it can overtake. The
// first is kept here, and the others are in the executor's log.
#include <fmt/core.h>

#include <ranges>

#include "exec/core.h"
#include "exec/pipeline_order.h"
#include "observers/clobber.h"
#include "report/regions.h"
#include "support/interval_map.h"

namespace bangcc {
namespace {

// Every slow call looks at all the work of the other pipelines, so the oldest is forgotten.
constexpr std::size_t maxInFlight = 256;
constexpr std::size_t maxLookedBack = 12;

// For IO and Move it counts syncs, and for the others it is a position in the log.
using PipelineClock = PerPipeline<std::uint64_t>;

PipelineClock later(PipelineClock a, const PipelineClock& b) {
  for (const Pipeline each : pipelines) a.of(each) = std::max(a.of(each), b.of(each));
  return a;
}

std::optional<Bytes> conflictOf(const Operand& a, const Operand& b) {
  return (a.writes() || b.writes()) && a.hull().meets(b.hull()) ? firstShared(a, b) : std::nullopt;
}

// Makes one strided operand of those that a loop gives one at a time.
bool extend(Operand& earlier, const Operand& next) {
  if (earlier.rows != 1 || next.segments() != 1 || earlier.size != next.size) return false;
  if (earlier.count == 1) earlier.stride = next.data - earlier.data;
  if (next.data != earlier.segment(earlier.count)) return false;
  ++earlier.count;
  return true;
}

class Hazards final : public Observer {
 public:
  bool beginTask() override {
    inFlight_.clear();
    interests = interest::asyncCommands;
    return true;
  }

  // All access to DRAM is IO, and so in order.
  void before(const Command& command) override {
    for (const CheckedOperand& operand : command.operands) {
      if (!(command.isAsync() ? operand.isExact : operand.isWatched) || isOffChip(operand.space))
        continue;
      // Only now is it worth the search for what scalar code has waited for.
      if (findHazard(command, operand)) {
        followScalarWaits();
        if (const std::optional<Hazard> hazard = findHazard(command, operand))
          report(command, operand, *hazard);
      }
      if (command.isAsync()) start(command, operand);
    }
  }

  bool narrow(const Operand& operand, Bytes& range) override {
    return std::ranges::all_of(
        inFlight_, [&](const Work& work) { return range.trim(work.hull, operand.hull()); });
  }

  void sync(PipelineSet producers, PipelineSet consumers) override {
    syncAt(log().end(), producers, consumers);
  }

 private:
  struct Work {
    Bytes hull;
    Operand operand;
    const std::byte* buffer;
    OriginId origin;
    Pipeline pipeline;
    std::uint64_t syncsBefore;
    PipelineSet reportedTo = 0;
  };
  struct Hazard {
    Bytes bytes;
    Bytes hull;  // of the earlier work
    Access access;
    Pipeline pipeline;
    OriginId origin;
    PipelineSet* reportedTo;  // each piece of work is reported once for a pipeline
  };

  AccessLog& log() const { return core->executor().log(); }
  bool isAwaited(const Work& work, Pipeline by) const {
    return by == work.pipeline || (work.reportedTo & only(by)) != 0 ||
           order_.start.of(by).of(work.pipeline) > work.syncsBefore;
  }

  void syncAt(std::uint64_t position, PipelineSet producers, PipelineSet consumers) {
    ++syncs_;
    order_.end.of(Pipeline::Io).of(Pipeline::Io) =
        order_.end.of(Pipeline::Move).of(Pipeline::Move) = syncs_;
    order_.end.of(Pipeline::Compute).of(Pipeline::Compute) = position;
    order_.sync(producers, consumers);
    // Whatever waits for anything is issued after the scalar code before it.
    for (PipelineClock& clock : order_.start)
      clock.of(Pipeline::Scalar) = std::max(clock.of(Pipeline::Scalar), position);
    for (std::size_t index = inFlight_.size(); index-- != 0;) {
      const auto work = inFlight_.begin() + index;
      if (!std::ranges::all_of(pipelines, [&](Pipeline each) { return isAwaited(*work, each); }))
        continue;
      const Bytes bytes = work->hull;
      const bool isLoad = work->operand.space == Space::Nram && work->operand.writes();
      inFlight_.erase(work);
      // What a load has brought is about to be used.
      if (isLoad)
        core->executor().unwatchAround(operandOf(bytes, *core->memory().find(bytes.begin)));
    }
    if (inFlight_.empty()) interests = interest::asyncCommands;
  }

  // Scalar code waits for the Compute work whose data it uses, and so does all that it issues
  // later.
  void followScalarWaits() {
    for (std::uint64_t at = std::max(log().begin(), waitsFollowedTo_); at < log().end(); ++at) {
      if (log().at(at).pipeline != Pipeline::Scalar) continue;
      const std::uint64_t first =
          std::max(log().begin(), order_.start.of(Pipeline::Scalar).of(Pipeline::Compute));
      for (std::uint64_t earlier = at; earlier-- > first;) {
        const AccessLog::Entry& work = log().at(earlier);
        if (work.pipeline != Pipeline::Compute ||
            !conflictOf(work.operand(), log().at(at).operand()))
          continue;
        syncAt(at, only(Pipeline::Compute), allPipelines);
        break;
      }
    }
    waitsFollowedTo_ = log().end();
  }

  std::optional<Hazard> findHazard(const Command& command, const Operand& operand) {
    const Bytes hull = operand.hull();
    for (Work& work : inFlight_) {
      if (!hull.meets(work.hull) || isAwaited(work, command.pipeline)) continue;
      if (const std::optional<Bytes> shared = conflictOf(work.operand, operand))
        return Hazard{*shared,       work.hull,   work.operand.access,
                      work.pipeline, work.origin, &work.reportedTo};
    }
    return command.isAsync() && mayOvertake(operand) ? findInLog(command.pipeline, operand)
                                                     : std::nullopt;
  }

  // A summary of the log, so that a loop of copies does not search all of it each time.
  bool mayOvertake(const Operand& operand) {
    if (summarisedTo_ <= log().begin()) {
      read_.clear();
      written_.clear();
      summarisedTo_ = log().begin();
    }
    for (; summarisedTo_ < log().end(); ++summarisedTo_) {
      const Operand logged = log().at(summarisedTo_).operand();
      IntervalSet<std::byte*>& set = logged.writes() ? written_ : read_;
      const auto [begin, end] = logged.hull();
      if (!set.covers(begin, end)) set.assign(begin, end);
    }
    const auto [begin, end] = operand.hull();
    return written_.meets(begin, end) || (operand.writes() && read_.meets(begin, end));
  }

  // The oldest conflict, as the latest call that made it.
  std::optional<Hazard> findInLog(Pipeline pipeline, const Operand& operand) {
    const AccessLog::Entry* found = nullptr;
    std::uint64_t foundAt = 0;
    Bytes bytes{};
    for (std::uint64_t at = log().begin(); at < log().end(); ++at) {
      AccessLog::Entry& entry = log().at(at);
      if (at < order_.start.of(pipeline).of(entry.pipeline) ||
          (entry.pipeline == Pipeline::Scalar && entry.access == Access::Read))
        continue;
      const std::optional<Bytes> shared = conflictOf(entry.operand(), operand);
      if (!shared || (found != nullptr && (*shared != bytes || entry.access != found->access)))
        continue;
      found = &entry;
      foundAt = at;
      bytes = *shared;
    }
    if (found == nullptr) return std::nullopt;
    const AccessLog::Issuer& issuer = log().issuerAt(foundAt);
    return Hazard{
        bytes,
        found->operand().hull(),
        found->access,
        found->pipeline,
        core->executor().origins().find(issuer.name, {issuer.file, issuer.line}, issuer.caller),
        nullptr};
  }

  void report(const Command& command, const Operand& operand, const Hazard& hazard) {
    static constexpr PerPipeline<const char*> names = {{"IO", "Move", "Compute", "scalar"}};
    static constexpr PerPipeline<const char*> syncs = {
        {"__sync_io() or ", "__sync_move() or ", "__sync_compute() or ", ""}};
    if (hazard.reportedTo != nullptr) *hazard.reportedTo |= only(command.pipeline);
    const std::string& earlier = originOf(hazard.origin).name;
    Report report{
        Check::AsyncHazard,
        command.call.site,
        fmt::format(
            "{} {} {}, which {} may still be {}", command.call.name, verbOf(operand.access),
            describe(hazard.bytes, command.pipeline == Pipeline::Scalar ? command.elementSize : 0,
                     *operand.region),
            earlier, participleOf(hazard.access)),
        {describe(*operand.region),
         fmt::format("{}__sync() between the two would order them", syncs.of(hazard.pipeline))}};
    report.address = hazard.bytes.begin;
    explainAsOverrun(core->memory().carvings, *operand.region, {command.call.name, operand.hull()},
                     {earlier, hazard.hull}, report);
    addOther(hazard.origin,
             fmt::format("{} starts here, in the {} pipeline", earlier, names.of(hazard.pipeline)),
             report);
    core->raiseRecoverable(std::move(report));
  }

  void start(const Command& command, const Operand& operand) {
    const Work added = {operand.hull(),        operand,
                        operand.region->begin, core->executor().origins().find(command.call),
                        command.pipeline,      syncs_};
    core->executor().watch(added.hull, operand.space);
    interests = interest::before | interest::narrowing | interest::syncs | interest::otherSpaces;
    for (Work& work : inFlight_ | std::views::reverse | std::views::take(maxLookedBack)) {
      if (work.pipeline != added.pipeline || work.operand.access != operand.access) continue;
      if (work.hull == added.hull && work.operand.segments() == 1 && operand.segments() == 1) {
        work = added;
        return;
      }
      if (work.origin == added.origin && work.syncsBefore == syncs_ && work.reportedTo == 0 &&
          work.buffer == added.buffer && extend(work.operand, operand)) {
        work.hull = work.operand.hull();
        return;
      }
    }
    if (inFlight_.size() == 2 * maxInFlight)
      inFlight_.erase(inFlight_.begin(), inFlight_.begin() + maxInFlight);
    inFlight_.push_back(added);
  }

  std::vector<Work> inFlight_;
  PipelineOrder<PipelineClock, later> order_;
  std::uint64_t syncs_ = 0;
  std::uint64_t waitsFollowedTo_ = 0;
  std::uint64_t summarisedTo_ = 0;
  IntervalSet<std::byte*> read_;
  IntervalSet<std::byte*> written_;
};

}  // namespace

extern const Tool hazardTool = {make<Hazards>};

}  // namespace bangcc
