#include "sanitizer/watch.h"

#include "sanitizer/findings.h"
#include "scheduler/job.h"

namespace bangcc {
namespace {

constexpr std::size_t mostUnusedFlags = 8;

bool isOnChip(Space space) { return space != Space::Gdram && space != Space::Ldram; }

}  // namespace

void Watch::begin(Core& core) {
  const Grid& grid = core.grid();
  core_ = &core;
  isSanitized_ = grid.kernel.source.module->isSanitized;
  followsPipelines_ = grid.kernel.source.module->hasAsyncCalls;
  if (!isOn()) return;
  origins_.begin(grid.kernel);
  pipelines_.begin();
  recent_.clear();
  if (!isSanitized_) return;
  clock_.begin(core.job().order(), &grid, core.task(), core.isMemoryCore());
  agreements_.clear();
  unusedFlags_.clear();
  nramReads_.clear();
  ++era_;
}

// All access to DRAM is IO, and so in order.
void Watch::issue(const Call& call, const Operand& operand, Pipeline pipeline, bool isAsync) {
  if (!followsPipelines_ || !isOnChip(operand.space)) return;
  if (!recent_.isEmpty()) {
    recent_.evictIf([hull = operand.hull()](Bytes bytes) { return bytes.meets(hull); },
                    [&](const RecentWork::Entry& entry) { addToPipelines(entry); });
  }
  if (isAsync || pipeline == Pipeline::Scalar || pipelines_.hasAsyncWork()) {
    if (const auto hazard = pipelines_.takeHazard(operand, pipeline, isAsync)) {
      Report report =
          explainHazard(call, operand, pipeline, *core_->memory().find(operand.data), *hazard);
      report.isWarning = !isSanitized_;
      core_->raise(std::move(report));
    }
  }
  if (pipeline != Pipeline::Scalar) ++era_;
  if (isAsync || pipeline == Pipeline::Compute ||
      (pipeline == Pipeline::Scalar && operand.access == Access::Write))
    pipelines_.add(operand, pipeline, origins_.find(call));
}

bool Watch::issueIfClear(const Call& call, const char* role, Access access, Pipeline pipeline,
                         std::byte* data, std::size_t size) {
  if (pipelines_.meetsAsyncWork({data, data + size}, pipeline)) return false;
  if (pipeline == Pipeline::Compute)
    recent_.note(call, role, access, {data, data + size},
                 [&](const RecentWork::Entry& entry) { addToPipelines(entry); });
  return true;
}

void Watch::addToPipelines(const RecentWork::Entry& entry) {
  pipelines_.add(entry.operand(), Pipeline::Compute, origins_.find(entry.call));
}

void Watch::orderPipelines(PipelineSet producers, PipelineSet consumers) {
  if ((producers & only(Pipeline::Compute)) != 0) {
    if ((consumers | only(Pipeline::Compute)) == allPipelines) recent_.clear();
    if (!recent_.isEmpty())
      recent_.evictIf([](Bytes) { return true; },
                      [&](const RecentWork::Entry& entry) { addToPipelines(entry); });
  }
  pipelines_.order(producers, consumers);
}

Visit Watch::visit(const Call& call, const Operand& operand) {
  return {clock_, clock_.stamp(origins_.find(call), operand.isAtomic), &agreements_};
}

void Watch::raiseRace(const Call& call, const Operand& operand, const Visit& visit) {
  if (!visit.conflict) return;
  core_->raise(explainRace(call, operand.access, call.name == scalarCode ? operand.size : 0,
                           operand.history->region(), visit));
}

void Watch::read(const Call& call, const Operand& operand, std::vector<Bytes>& undefined) {
  if (!unusedFlags_.empty()) useFlags(operand.hull());
  if (operand.history == nullptr) {
    const UndefinedBytes& own = core_->memory().undefined();
    if (operand.space != Space::Wram && !own.hasAny(operand.hull())) return;
    for (std::size_t index = 0; index < operand.segments(); ++index)
      own.list(operand.bytesOf(index), undefined);
    return;
  }
  Visit found = visit(call, operand);
  operand.history->read(operand, found);
  raiseRace(call, operand, found);
  for (std::size_t index = 0; found.readsUndefined && index < operand.segments(); ++index)
    operand.history->listUndefined(operand.bytesOf(index), undefined);
  if (undefined.empty() && !operand.isAtomic &&
      (!isOnChip(operand.space) || !pipelines_.hasAsyncWork()))
    noteSafe(operand.data, found.safe);
}

void Watch::writeShared(const Call& call, const Operand& dst, const Operand* source, bool streams) {
  useFlags({});
  Visit found = visit(call, dst);
  dst.history->write(dst, source, streams, found);
  raiseRace(call, dst, found);
}

void Watch::updateAtomically(const Call& call, const Operand& target,
                             std::vector<Bytes>& undefined) {
  useFlags({});
  Visit found = visit(call, target);
  target.history->updateAtomically(target, found);
  raiseRace(call, target, found);
  for (std::size_t index = 0; found.readsUndefined && index < target.segments(); ++index) {
    target.history->listUndefined(target.bytesOf(index), undefined);
    target.history->setUndefined(target.bytesOf(index), false);
  }
}

void Watch::setUndefined(const Operand& operand, Bytes bytes, bool isUndefined) {
  if (operand.history == nullptr) {
    core_->memory().undefined().set(bytes, isUndefined);
  } else {
    operand.history->setUndefined(bytes, isUndefined);
  }
  if (isUndefined) ++era_;
}

void Watch::findSafe(std::byte* address, const Region& region) {
  std::byte* start = address - (reinterpret_cast<std::uintptr_t>(address) % windowSize);
  Bytes bytes = {std::max(start, region.begin),
                 std::min(start + windowSize, region.begin + region.size)};
  const UndefinedBytes& undefined = core_->memory().undefined();
  if (undefined.hasAny({bytes.begin, address})) bytes.begin = address;
  bytes.end = undefined.find({address, bytes.end}, true);
  if (std::ranges::none_of(unusedFlags_,
                           [&](const UnusedFlag& flag) { return bytes.meets(flag.valueAt); }) &&
      !pipelines_.mayDelayScalars(bytes))
    noteSafe(address, bytes, !followsPipelines_);
}

void Watch::setFlag(const void* address) {
  useFlags({});
  clock_.setFlag(address);
  ++era_;
}

void Watch::readFlag(const void* address, Bytes valueAt) {
  if (unusedFlags_.size() == mostUnusedFlags) unusedFlags_.front().valueAt = {};
  useFlags({});
  std::erase_if(unusedFlags_, [&](const UnusedFlag& flag) {
    return flag.valueAt.begin == valueAt.begin && flag.valueAt.end == valueAt.end;
  });
  unusedFlags_.push_back({address, valueAt});
  ++era_;
}

void Watch::useFlags(Bytes read) {
  std::erase_if(unusedFlags_, [&](const UnusedFlag& flag) {
    const bool isUsed = flag.valueAt.size() == 0 || read.meets(flag.valueAt);
    if (isUsed) clock_.readFlag(flag.address);
    return isUsed;
  });
}

void Watch::arrive(Knowledge& barrier) {
  useFlags({});
  clock_.arrive(barrier);
  agreements_.clear();
  ++era_;
}

}  // namespace bangcc
