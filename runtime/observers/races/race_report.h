// A race, in words.
#pragma once

#include <fmt/core.h>

#include "observers/shadow/shadow_memory.h"
#include "report/regions.h"

namespace bangcc {

inline std::string nameOfRival(const Clock& clock, const Epoch& other) {
  const Origin& origin = originOf(other.origin);
  if (clock.kinshipWith(other) != Kinship::Device)
    return clock.grid()->nameOfCore(other.task, other.isMemoryCore != 0);
  if (other.launch.queue == 0) return "the host";
  if (origin.kernel.empty()) return "a queue's copy";
  return fmt::format("{}task {} of {}", other.isMemoryCore != 0 ? "the memory core beside " : "",
                     std::uint32_t{other.task}, origin.kernel);
}

inline const char* remedyFor(const Visit& visit, const Epoch& other) {
  switch (visit.clock.kinshipWith(other)) {
    case Kinship::Core:
    case Kinship::Cluster:
      return other.task == visit.epoch.task && other.origin == visit.epoch.origin
                 ? "the memory core runs scalar code too, with core 0's taskId; guard this with "
                   "__is_ipu()"
                 : "__sync_cluster() between the two would order them";
    case Kinship::Job: return "__sync_all() between the two would order them";
    case Kinship::Launch:
      return "no barrier reaches from one job or BLOCK task to another; give each its own data, "
             "use atomics, or split the kernel in two";
    case Kinship::Device:
      return other.launch.queue == 0 || visit.epoch.launch.queue == 0
                 ? "cnrtMemcpy and cnrtMemset wait for no queue; call cnrtQueueSync first"
                 : "they are in different queues; cnrtQueueWaitNotifier or cnrtQueueSync between "
                   "the two would order them";
  }
  __builtin_unreachable();
}

// The element size is that of the access, where it has one.
inline Report explainRace(const Call& call, Access access, std::size_t elementSize,
                          const Region& region, const Visit& visit) {
  const auto& [other, otherAccess, bytes] = visit.conflict.value();  // NOLINT(*-optional-access)
  const std::string rival = nameOfRival(visit.clock, other);
  Report report{
      Check::Race,
      call.site,
      fmt::format("{} {} {}, which {} may be {} at the same time", call.name, verbOf(access),
                  describe(bytes, elementSize, region), rival, participleOf(otherAccess)),
      {describe(region), remedyFor(visit, other)}};
  report.address = bytes.begin;
  addOther(
      other.origin,
      fmt::format("{} {} here, in {}", originOf(other.origin).name, verbOf(otherAccess), rival),
      report);
  return report;
}

}  // namespace bangcc
