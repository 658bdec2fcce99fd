// bang-race: two cores use the same bytes of SRAM or GDRAM, one writes, and nothing orders them.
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
  Races() {
    interests = interest::slowPath | interest::otherSpaces | interest::pieces | interest::barriers;
  }

  bool beginTask() override {
    if (!core->isSanitized()) return false;
    clock_.begin(core->job().submission(), &core->grid(), core->task(), core->isMemoryCore());
    hasMetBarrier_ = false;
    agreed_.clear();
    pending_.clear();
    return true;
  }

  void before(const Command& command) override {
    safe_ = {};
    for (const CheckedOperand& source : command.operands) {
      if (!source.isWatched || !source.reads() || (source.isAtomic && source.writes())) continue;
      useAcquires(source.hull());
      if (isShared(source.space)) check(command, source, Access::Read);
    }
    const CheckedOperand& result = command.result();
    if (result.isExact && result.writes() && isShared(result.space)) {
      useAcquires({});
      check(command, result, Access::Write);
    }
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
    if (operand.isAtomic || !safe_.contains(operand.hull())) return false;
    range = range.within(safe_);
    return true;
  }

  void arrive(Barrier& barrier, std::uint32_t round) override {
    useAcquires({});
    auto& clocks = barrier.attachments.get<BarrierClocks>();
    const std::lock_guard lock(clocks.mutex);
    clock_.arrive(clocks.byParity[round % 2]);
    agreed_.clear();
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

  void check(const Command& command, const Operand& operand, Access access) {
    ShadowMemory& shadow = ShadowMemory::of(*operand.region);
    Visit visit{clock_,
                clock_.epoch(core->executor().origins().find(command.call), operand.isAtomic),
                &agreed_};
    if (access == Access::Read) {
      shadow.read(operand, visit);
      safe_ = visit.safe;
    } else if (operand.isAtomic) {
      shadow.updateAtomically(operand, visit);
    } else {
      store_.emplace(core->worker(), visit.epoch, operand, valuesStoredBy(command),
                     command.isDeferred);
      shadow.write(operand, [this](auto... part) { return store_->agrees(part...); }, visit);
    }
    if (visit.conflict) report(command, operand, access, visit);
    if (store_ && !command.isDeferred) Lease::waitFor(operand);
  }

  void report(const Command& command, const Operand& operand, Access access, const Visit& visit) {
    Report report =
        explainRace(command.call, access, command.isScalarCode() ? command.elementSize : 0,
                    *operand.region, visit);
    const Grid& grid = core->grid();
    if (const OriginId barrier = grid.attachments.get<WideBarrier>().origin;
        barrier != 0 && visit.conflict &&
        clock_.kinshipWith(visit.conflict->other) == Kinship::Launch) {
      report.notes.back() = fmt::format(
          "{} at {} joins only the {} tasks of one UNION{} job, but the launch has {}; launch one "
          "job, "
          "or split the kernel in two",
          originOf(barrier).name, describe(originOf(barrier).site()),
          grid.clustersPerJob * grid.tasksPerCluster, grid.clustersPerJob, grid.tasks);
    }
    try {
      core->raiseRecoverable(std::move(report));
    } catch (...) {
      store_.reset();
      throw;
    }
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
    core->executor().watch(valueAt, Space::Nram);
    core->executor().watchSharedMemory();
  }

  void useAcquires(Bytes read) {
    std::erase_if(pending_, [&](const PendingAcquire& each) {
      const bool isUsed = each.valueAt.size() == 0 || read.meets(each.valueAt);
      if (isUsed) clock_.acquire(each.variable);
      return isUsed;
    });
  }

  Clock clock_;
  bool hasMetBarrier_ = false;
  IntervalSet<std::byte*> agreed_;
  std::vector<PendingAcquire> pending_;
  // These are about the command under way.
  std::optional<Store> store_;
  Bytes safe_{};
};

void forgetRetiredWork(const Grid& /*grid*/) {
  if (isSanitizing) immortal<SyncVariables>().forget(retiredWork());
}

}  // namespace

extern const Tool raceTool = {make<Races>, forgetRetiredWork};

}  // namespace bangcc
