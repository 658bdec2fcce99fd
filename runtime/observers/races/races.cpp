// bang-race: two cores use the same bytes of SRAM or GDRAM, one writes, and nothing orders them.
#include <map>

#include "exec/job.h"
#include "observers/races/lease.h"
#include "observers/races/race_report.h"
#include "observers/races/store.h"
#include "report/regions.h"
#include "support/immortal.h"
#include "support/process_state.h"

namespace bangcc {
namespace {

constexpr std::size_t maxPendingAcquires = 8;

struct BarrierClocks {
  std::mutex mutex;
  std::array<VectorClock, 2> byParity;
};

// One of a launch that has several jobs, which their author may take to join all of them.
struct WideBarrier {
  std::atomic<OriginId> origin = 0;
};

// Absent if they are not known.
Operand valuesStoredBy(const Command& command) {
  if (command.isDeferred && command.isScalarCode())
    return command.result().reads() ? Operand{} : Operand(command.result());
  if (command.value.size() != 0)
    return {.role = "value", .data = command.value.begin, .size = command.value.size()};
  if (command.operands.size() < 2 || command.operands[1].flow != Flow::Elementwise) return {};
  const CheckedOperand& source = command.operands[1];
  Operand values = source;
  if (source.copy != nullptr) values.moveTo(source.copy);
  return values;
}

class Races final : public Observer {
 public:
  bool beginTask() override {
    if (!core->isSanitized()) return false;
    clock_.begin(core->job().submission(), &core->grid(), core->task(), core->isMemoryCore());
    hasMetBarrier_ = false;
    agreed_.clear();
    pending_.clear();
    found_.clear();
    hasCheckedRead_ = false;
    noteInterests();
    return true;
  }

  void endTask() override {
    for (const auto& [lines, race] : found_) {
      if (race.warning && race.repeats != 0) emit(*race.warning, race.repeats);
    }
  }

  void before(const Command& command) override {
    for (const CheckedOperand& source : command.operands) {
      if (!source.isWatched || !source.reads() || (source.isAtomic && source.writes())) continue;
      useAcquires(source.hull());
      if (isShared(source.space)) checkLoad(command, source);
    }
    const CheckedOperand& result = command.result();
    if (result.isExact && result.writes() && isShared(result.space)) {
      useAcquires({});
      checkStore(command, result);
    }
    noteInterests();
    if (!command.synchronises) return;
    if (result.writes()) release(result.data);
    // An intrinsic's old values go to its second operand.
    if (command.operands.size() == 1 ? result.reads() : command.operands[1].isPresent())
      deferAcquire(result.data,
                   command.operands.size() == 1 ? Bytes{} : command.operands[1].hull());
  }

  void after(const Command& /*command*/) override {
    if (!store_) return;
    core->fenceStreamingStores();
    store_.reset();
    noteInterests();
  }

  bool allowsDeferring(const Command& command, std::shared_ptr<void>& hold) override {
    const Operand& dst = command.result();
    // The order that an acquire gives must not come late.
    if (std::ranges::any_of(pending_, [&](const PendingAcquire& each) {
      return each.valueAt.size() == 0 || each.valueAt.meets(command.operands.back().hull());
    }))
      return false;
    if (dst.access != Access::Write || !isShared(dst.space)) return true;
    const auto lease = std::make_shared<Lease>(dst);
    hold = lease;
    return lease->take() && ShadowMemory::of(*dst.region).followsWrites(dst, {clock_, {}});
  }

  bool narrow(const Operand& operand, Bytes& range) override {
    if (!isShared(operand.space)) {
      return std::ranges::all_of(pending_, [&](const PendingAcquire& each) {
        return range.trim(each.valueAt, operand.hull());
      });
    }
    // The first read that may conflict is checked at once, so that an error stops the core there.
    return pending_.empty() && (core->recovers() || hasCheckedRead_ ||
                                ShadowMemory::of(*operand.region).writesPrecede(clock_));
  }

  void checkReads() override {
    ReadLog& log = core->executor().reads();
    const std::span buffers = log.buffers();
    log.clear();
    for (ReadLog::Buffer& buffer : buffers) {
      if (buffer.reads.empty() && buffer.gathers.empty()) continue;
      const Region* region = core->memory().find(buffer.bytes.begin);
      if (region == nullptr || region->freed || region->bytes() != buffer.bytes) continue;
      ShadowMemory& shadow = ShadowMemory::of(*region);
      if (shadow.readIfWritesPrecede(buffer.reads, buffer.gathers, clock_)) continue;
      for (const LoggedRead& read : buffer.reads)
        check(read, *region, [&](Visit& visit) { shadow.read(read.operand(), visit); });
      for (const LoggedGather& gather : buffer.gathers) {
        check(gather.piece, *region, [&](Visit& visit) {
          gather.forEachPiece([&](const Operand& piece) { shadow.read(piece, visit); });
        });
      }
    }
  }

  void arrive(Barrier& barrier, std::uint32_t round) override {
    useAcquires({});
    auto& clocks = barrier.attachments.get<BarrierClocks>();
    const std::lock_guard lock(clocks.mutex);
    clock_.arrive(clocks.byParity[round % 2]);
    agreed_.clear();
    hasCheckedRead_ = false;
    core->executor().watchSharedMemory();
  }
  void leave(Barrier& barrier, std::uint32_t round, const Call& call) override {
    noteBarrier(call);
    auto& clocks = barrier.attachments.get<BarrierClocks>();
    const std::lock_guard lock(clocks.mutex);
    clock_.leave(clocks.byParity[round % 2]);
  }

  void acquire(const void* lock) override { deferAcquire(lock, {}); }
  void release(const void* variable) override {
    useAcquires({});
    checkReads();
    clock_.release(variable);
    core->executor().watchSharedMemory();
  }

 private:
  // The order that a sync variable gives counts from when its value is used: when these bytes are
  // read, or without any, at the next access.
  struct PendingAcquire {
    const void* variable;
    Bytes valueAt;
  };

  // A loop may find it again in every turn, which is only counted.
  struct Found {
    std::optional<Report> warning;  // unless it is suppressed
    std::size_t repeats = 0;
  };

  void check(const LoggedRead& read, const Region& region, auto visitAll) {
    Visit visit{clock_, clock_.epoch(read.origin), &agreed_};
    visitAll(visit);
    if (!visit.conflict) return;
    const Origin& origin = originOf(read.origin);
    core->executor().asCalledFrom(origin.caller, [&] {
      reportConflict({origin.name.c_str(), origin.site(), false}, Access::Read, read.elementSize,
                     region, visit);
    });
  }

  Visit visitOf(const Command& command, const Operand& operand) {
    return {clock_, clock_.epoch(core->executor().origins().find(command.call), operand.isAtomic),
            &agreed_};
  }

  void checkLoad(const Command& command, const Operand& source) {
    Visit visit = visitOf(command, source);
    ShadowMemory::of(*source.region).read(source, visit);
    hasCheckedRead_ = true;
    reportConflict(command.call, Access::Read, command.scalarSize(), *source.region, visit);
  }

  void checkStore(const Command& command, const Operand& dst) {
    ShadowMemory& shadow = ShadowMemory::of(*dst.region);
    Visit visit = visitOf(command, dst);
    ReadLog::Buffer* read = core->executor().reads().find(dst.data);
    const bool followsReads = read != nullptr && read->hull.meets(dst.hull());
    // The shadow forgets a read that is overwritten, so an update need not tell it of one.
    const bool isUpdate = followsReads && !dst.isAtomic && read->isOnlyReadFrom(dst.hull()) &&
                          shadow.updateIfFirst(dst, visit);
    if (isUpdate) {
      read->dropFront(dst.totalSize());
    } else if (followsReads) {
      checkReads();
    }
    if (dst.isAtomic) {
      shadow.updateAtomically(dst, visit);
    } else if (!isUpdate) {
      store_.emplace(core->worker(), visit.epoch, dst, valuesStoredBy(command), command.isDeferred);
      shadow.write(dst, [this](auto... part) { return store_->agrees(part...); }, visit);
    }
    reportConflict(command.call, Access::Write, command.scalarSize(), *dst.region, visit);
    if (!dst.isAtomic && !command.isDeferred) Lease::waitFor(dst);
  }

  void reportConflict(const Call& call, Access access, std::size_t elementSize,
                      const Region& region, const Visit& visit) {
    if (!visit.conflict) return;
    const std::pair lines = {OriginId{visit.epoch.origin}, OriginId{visit.conflict->other.origin}};
    if (const auto known = found_.find(lines); known != found_.end()) {
      ++known->second.repeats;
      return;
    }
    Report report = explainRace(call, access, elementSize, region, visit);
    const Grid& grid = core->grid();
    if (const OriginId barrier = grid.attachments.get<WideBarrier>().origin;
        barrier != 0 && clock_.kinshipWith(visit.conflict->other) == Kinship::Launch) {
      report.notes.back() = fmt::format(
          "{} at {} joins only the {} tasks of one UNION{} job, but the launch has {}; launch one "
          "job, "
          "or split the kernel in two",
          originOf(barrier).name, describe(originOf(barrier).site()),
          grid.clustersPerJob * grid.tasksPerCluster, grid.clustersPerJob, grid.tasks);
    }
    try {
      found_[lines] = {core->raiseRecoverable(std::move(report))};
    } catch (...) {
      store_.reset();
      throw;
    }
  }

  void noteInterests() {
    interests = interest::watchedSharedMemory | interest::readLog | interest::otherSpaces |
                interest::pieces | interest::barriers | (store_ ? interest::after : 0) |
                (pending_.empty() ? 0 : interest::before | interest::narrowing);
  }

  void noteBarrier(const Call& call) {
    const Grid& grid = core->grid();
    if (hasMetBarrier_ || !core->metOtherClusters() || grid.groups() == grid.groupsPerJob()) return;
    hasMetBarrier_ = true;
    grid.attachments.get<WideBarrier>().origin = core->executor().origins().find(call);
  }

  void deferAcquire(const void* variable, Bytes valueAt) {
    if (pending_.size() == maxPendingAcquires) pending_.front().valueAt = {};
    useAcquires({});
    std::erase_if(pending_, [&](const PendingAcquire& each) { return each.valueAt == valueAt; });
    pending_.push_back({variable, valueAt});
    noteInterests();
    core->executor().watch(valueAt, Space::Nram);
    core->executor().watchSharedMemory();
  }

  void useAcquires(Bytes read) {
    if (pending_.empty()) return;
    std::erase_if(pending_, [&](const PendingAcquire& each) {
      const bool isUsed = each.valueAt.size() == 0 || read.meets(each.valueAt);
      if (!isUsed) return false;
      checkReads();
      clock_.acquire(each.variable);
      return true;
    });
  }

  Clock clock_;
  bool hasMetBarrier_ = false;
  bool hasCheckedRead_ = false;  // since the last barrier
  IntervalSet<std::byte*> agreed_;
  std::vector<PendingAcquire> pending_;
  std::map<std::pair<OriginId, OriginId>, Found> found_;  // by its two lines
  std::optional<Store> store_;                            // of the command under way
};

void forgetRetiredWork(const Grid& /*grid*/) {
  if (isSanitizing) immortal<SyncVariables>().forget(retiredWork());
}

}  // namespace

extern const Tool raceTool = {make<Races>, forgetRetiredWork};

}  // namespace bangcc
