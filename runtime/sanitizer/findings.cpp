#include "sanitizer/findings.h"

#include <fmt/format.h>

namespace bangcc {
namespace {

const char* verb(Access access) { return access == Access::Write ? "writes" : "reads"; }
const char* participle(Access access) { return access == Access::Write ? "writing" : "reading"; }

std::string range(const char* unit, std::size_t first, std::size_t last) {
  return first == last ? fmt::format("{} {}", unit, first)
                       : fmt::format("{}s {} to {}", unit, first, last);
}

// "elements 4 to 7 of 'name'"
std::string describe(Bytes bytes, std::size_t elementSize, const Region& region) {
  if (region.elementSize > 1) elementSize = region.elementSize;
  const auto first = static_cast<std::size_t>(region.offsetOf(bytes.begin));
  const std::size_t last = first + bytes.size() - 1;
  const bool isWhole = elementSize > 1 && (region.elementSize > 1 || region.name == nullptr) &&
                       first % elementSize == 0 && bytes.size() % elementSize == 0;
  return fmt::format("{} of {}",
                     isWhole ? range("element", first / elementSize, last / elementSize)
                             : range("byte", first, last),
                     nameOf(region));
}

void addOther(OriginId id, std::string text, Report& report) {
  const Origin& origin = originOf(id);
  report.other = {origin.site(), origin.directory.c_str(), std::move(text)};
  report.scopes.push_back(origin.kernel);
  addCalls(origin.caller, report.other->notes, report);
}

std::string nameOfRival(const Clock& clock, const Stamp& other) {
  const Origin& origin = originOf(other.origin);
  if (clock.kinshipWith(other) != Kinship::Device)
    return clock.grid()->nameOfCore(other.task, other.isMemoryCore != 0);
  if (other.launch.queue == 0) return "the host";
  if (origin.kernel.empty()) return "a queue's copy";
  return fmt::format("{}task {} of {}", other.isMemoryCore != 0 ? "the memory core beside " : "",
                     std::uint32_t{other.task}, origin.kernel);
}

const char* remedyFor(const Visit& visit, const Stamp& other) {
  switch (visit.clock.kinshipWith(other)) {
    case Kinship::Core:
    case Kinship::Cluster:
      return other.task == visit.stamp.task && other.origin == visit.stamp.origin
                 ? "the memory core runs scalar code too, with core 0's taskId; guard this with "
                   "__is_ipu()"
                 : "__sync_cluster() between the two would order them";
    case Kinship::Job: return "__sync_all() between the two would order them";
    case Kinship::Launch:
      return "no barrier reaches from one job or BLOCK task to another; give each its own data, "
             "use atomics, or split the kernel in two";
    case Kinship::Device:
      return other.launch.queue == 0 || visit.stamp.launch.queue == 0
                 ? "cnrtMemcpy and cnrtMemset wait for no queue; call cnrtQueueSync first"
                 : "they are in different queues; cnrtQueueWaitNotifier or cnrtQueueSync between "
                   "the two would order them";
  }
  __builtin_unreachable();
}

}  // namespace

void addCalls(OriginId caller, std::vector<std::string>& notes, Report& report) {
  for (const Origin* call : callsBehind(caller)) {
    notes.push_back(fmt::format("in {}, called at {}", call->name, describe(call->site())));
    report.scopes.push_back(call->name);
  }
}

Report explainRace(const Call& call, Access access, std::size_t elementSize, const Region& region,
                   const Visit& visit) {
  const auto& [other, otherAccess, bytes] = visit.conflict.value();  // NOLINT(*-optional-access)
  const std::string rival = nameOfRival(visit.clock, other);
  Report report{
      Check::Race,
      call.site,
      fmt::format("{} {} {}, which {} may be {} at the same time", call.name, verb(access),
                  describe(bytes, elementSize, region), rival, participle(otherAccess)),
      {describe(region), remedyFor(visit, other)}};
  addOther(other.origin,
           fmt::format("{} {} here, in {}", originOf(other.origin).name, verb(otherAccess), rival),
           report);
  return report;
}

Report explainHazard(const Call& call, const Operand& operand, Pipeline pipeline,
                     const Region& region, const Pipelines::Hazard& hazard) {
  constexpr const char* names[] = {"IO", "Move", "Compute", "scalar"};
  constexpr const char* syncs[] = {"__sync_io() or ", "__sync_move() or ", "__sync_compute() or ",
                                   ""};
  const auto producer = static_cast<int>(hazard.pipeline);
  const std::string& earlier = originOf(hazard.earlier.origin).name;
  const bool isScalar = pipeline == Pipeline::Scalar;
  Report report{Check::AsyncHazard,
                call.site,
                fmt::format("{} {} {}, which {} may still be {}", call.name, verb(operand.access),
                            describe(hazard.bytes, isScalar ? operand.size : 0, region), earlier,
                            participle(hazard.earlier.operand.access)),
                {describe(region),
                 fmt::format("{}__sync() between the two would order them", syncs[producer])}};
  addOther(hazard.earlier.origin,
           fmt::format("{} starts here, in the {} pipeline", earlier, names[producer]), report);
  return report;
}

Report explainUndefinedUse(const Call& call, std::size_t elementSize, const Region& region,
                           Bytes bytes) {
  return {Check::Uninitialized,
          call.site,
          fmt::format("{} reads undefined data from {}", call.name,
                      describe(bytes, elementSize, region)),
          {describe(region), "it was never written, or was computed from data that never was"}};
}

Report explainUndefinedResult(const Call& call, const Region& region, Bytes bytes) {
  Report report = explainUndefinedUse(call, 0, region, bytes);
  report.message += ", and the result goes to GDRAM";
  report.isWarning = true;
  return report;
}

}  // namespace bangcc
