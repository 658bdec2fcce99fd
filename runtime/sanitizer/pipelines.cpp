#include "sanitizer/pipelines.h"

#include <ranges>
#include <span>

namespace bangcc {
namespace {

// Every call looks at all the work of the other pipelines, so the oldest is forgotten.
constexpr std::size_t mostInFlight = 256;
constexpr std::size_t mostLookedBack = 12;

// Makes one strided operand of those that a loop gives one at a time.
bool extend(Operand& earlier, const Operand& next) {
  if (earlier.rows != 1 || next.segments() != 1 || earlier.size != next.size ||
      earlier.regionBegin != next.regionBegin)
    return false;
  if (earlier.count == 1) earlier.stride = next.data - earlier.data;
  if (next.data != earlier.segment(earlier.count)) return false;
  ++earlier.count;
  return true;
}

}  // namespace

void Pipelines::begin() {
  for (std::vector<Work>& list : work_) list.clear();
}

bool Pipelines::mayDelayScalars(Bytes bytes) const {
  return std::ranges::any_of(
      std::span(work_).first(static_cast<int>(Pipeline::Scalar)), [&](const auto& list) {
        return std::ranges::any_of(list, [&](const Work& work) { return bytes.meets(work.hull); });
      });
}

std::optional<Pipelines::Hazard> Pipelines::takeHazard(const Operand& operand, Pipeline pipeline,
                                                       bool isAsync) {
  const Bytes hull = operand.hull();
  for (const Pipeline other : {Pipeline::Io, Pipeline::Move, Pipeline::Compute, Pipeline::Scalar}) {
    const bool isOrderedForIt = other >= Pipeline::Compute && !isAsync;
    if (other == pipeline || (isOrderedForIt && pipeline != Pipeline::Scalar)) continue;
    for (Work& work : work_[static_cast<int>(other)]) {
      if (!hull.meets(work.hull) || (work.waiters & only(pipeline)) != 0 ||
          (work.operand.access == Access::Read && operand.access == Access::Read))
        continue;
      const std::optional<Bytes> shared = firstShared(work.operand, operand);
      if (!shared) continue;
      // Scalar code waits for the result, and so does all that it issues afterwards.
      if (isOrderedForIt) {
        order(only(other), allPipelines);
        return std::nullopt;
      }
      const Hazard hazard = {work, other, *shared};
      work.waiters |= only(pipeline);
      return hazard;
    }
  }
  return std::nullopt;
}

void Pipelines::add(const Operand& operand, Pipeline pipeline, OriginId origin) {
  std::vector<Work>& list = work_[static_cast<int>(pipeline)];
  const Work added = {operand.hull(), operand, origin, only(pipeline)};
  for (Work& work : list | std::views::reverse | std::views::take(mostLookedBack)) {
    if (work.operand.access != operand.access) continue;
    if (work.hull.begin == added.hull.begin && work.hull.end == added.hull.end &&
        work.operand.segments() == 1 && operand.segments() == 1) {
      work.origin = origin;
      work.waiters = added.waiters;
      return;
    }
    if (work.origin == origin && work.waiters == added.waiters && extend(work.operand, operand)) {
      work.hull = work.operand.hull();
      return;
    }
  }
  if (list.size() == mostInFlight) list.erase(list.begin(), list.begin() + (mostInFlight / 2));
  list.push_back(added);
}

void Pipelines::order(PipelineSet producers, PipelineSet consumers) {
  // Whatever waits for anything is issued after the scalar code before it.
  work_[static_cast<int>(Pipeline::Scalar)].clear();
  for (std::vector<Work>& list : work_) {
    if (list.empty()) continue;
    for (Work& work : list) {
      if ((work.waiters & producers) != 0) work.waiters |= consumers;
    }
    std::erase_if(list, [](const Work& work) { return work.waiters == allPipelines; });
  }
}

}  // namespace bangcc
