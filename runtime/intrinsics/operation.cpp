#include "intrinsics/operation.h"

#include <fmt/format.h>

#include <algorithm>

#include "compute/move.h"
#include "sanitizer/findings.h"

namespace bangcc {
namespace {

// A kernel written for a newer chip ends up here when it is built without a target.
void nameChipWithout(unsigned Generation::* rule, Report& report) {
  const Chip* chip =
      std::ranges::find(chips, 1U, [&](const Chip& each) { return each.generation.*rule; });
  if (chip == std::end(chips)) return;
  report.notes.push_back(
      fmt::format("{0} has no such rule; --bang-mlu-arch={0} builds for it", chip->name()));
}

// A copy of a long source would double the memory in use. The gap after an allocation belongs to
// nobody, so it can hold the undefined bytes instead.
bool padInPlace(const Operand& source, const Region& region) {
  constexpr std::size_t leastBytes = std::size_t{1} << 20;
  if (region.name != nullptr || source.segments() != 1 || source.size < leastBytes) return false;
  const std::size_t excess = region.offsetOf(source.data) + source.size - region.size;
  if (excess >= region.gapAfter) return false;
  std::memset(region.begin + region.size, undefinedByte, excess);
  return true;
}

// The two sides can have rows of different lengths.
void copySegments(const Operand& dst, const Operand& src, bool streams) {
  if (dst.rows == 1 && src.rows == 1) {
    compute::copy({dst.data, dst.stride}, {src.data, src.stride}, dst.size, dst.count, streams);
    return;
  }
  for (std::size_t done = 0; done < dst.segments();) {
    const std::size_t run =
        std::min(dst.count - (done % dst.count), src.count - (done % src.count));
    compute::copy({dst.segment(done), dst.stride}, {src.segment(done), src.stride}, dst.size, run,
                  streams);
    done += run;
  }
}

}  // namespace

void Operation::reject(const Call& call, Check check, std::string message) {
  throw Report{check, call.site, std::move(message)};
}

void Operation::rejectCount(const char* what, unsigned value, unsigned most) const {
  const auto asInt = static_cast<int>(value);
  reject(Check::BadSize, fmt::format("the {} of {} is {}, but must be {}", what, call_.name, asInt,
                                     asInt > 0 ? fmt::format("at most {}", most) : "above zero"));
}

void Operation::rejectMultiple(const char* what, std::size_t value, const char* unit,
                               std::size_t multiple, unsigned Generation::* rule) const {
  Report report{Check::Misaligned, call_.site,
                fmt::format("the {} of {} comes to {} {}, but {} needs a multiple of {}", what,
                            call_.name, value, unit, core_.grid().chip.name(), multiple)};
  if (rule != nullptr) nameChipWithout(rule, report);
  throw std::move(report);
}

void Operation::rejectTensor(std::span<const unsigned> sides) const {
  reject(Check::BadSize, fmt::format("{} is given {} elements, more than a core can hold",
                                     call_.name, fmt::join(sides, " x ")));
}

void Operation::checkPlaceFully(Operand& operand) {
  const Region* region = core_.memory().find(operand.data);
  if (!isInPlace(operand, region) || !operand.isAligned()) {
    handleMisplaced(operand, region);
    return;
  }
  operand.placeIn(*region);
  if (isWatched_) watch(operand);
}

void Operation::checkSourceFully(Overlap overlap, Operand dst, Operand& source) {
  checkPlaceFully(source);
  if (!core_.unreliable().isEmpty()) followUnreliable(overlap, dst, source);
  if (isSanitized() && overlap == Overlap::Elementwise) core_.flow().carry(dst);
  if (clashes(overlap, dst, source)) handleOverlap(overlap, source);
}

void Operation::followResult(Operand dst) {
  if (!core_.unreliable().isEmpty()) core_.unreliable().overwrite(dst);
  if (isSanitized()) markResult(dst);
}

void Operation::watch(const Operand& operand) {
  core_.watch().issue(call_, operand, pipeline_, isAsync_);
  if (operand.access == Access::Read && isSanitized())
    core_.flow().read(core_.watch(), call_, operand);
}

void Operation::markResult(const Operand& dst) {
  UndefinedBytes& undefined = core_.memory().undefined();
  for (std::size_t index = 0; index < dst.segments(); ++index)
    undefined.set(dst.bytesOf(index), false);
  core_.flow().markResult(core_.watch(), dst);
}

void Operation::copyFully(Operand dst, Operand source, bool streams) {
  UndefinedFlow& flow = core_.flow();
  if (isSanitized()) {
    flow.dropResult();
    if (source.regionBegin != nullptr) flow.carry(dst);
  }
  if (!isSanitized() || dst.history == nullptr) {
    noteResult(dst);
    copySegments(dst, source, streams);
    if (streams) core_.noteStreamingStores();
    return;
  }
  core_.watch().writeShared(call_, dst, &source, streams);
  if (dst.space == Space::Sram) {
    flow.markResult(core_.watch(), dst);
  } else if (flow.reachesResult()) {
    warnOfUndefinedSource();
  }
}

void Operation::raiseUndefinedResult() {
  const Bytes bytes = core_.flow().inSource().front();
  core_.raise(explainUndefinedResult(call_, *core_.memory().find(bytes.begin), bytes));
}

void Operation::raiseUndefinedUse(std::size_t elementSize) {
  const Bytes bytes = core_.flow().inSource().front();
  core_.raise(explainUndefinedUse(call_, elementSize, *core_.memory().find(bytes.begin), bytes));
}

void Operation::handleMisplaced(Operand& operand, const Region* region) {
  Report report{};
  if (!isInPlace(operand, region)) {
    const bool isOfGather = operand.access == Access::Read && gatherBase_ != nullptr;
    if (isOfGather) region = core_.memory().find(gatherBase_);
    report = explainMisplaced(call_, operand, region);
    report.isWarning = report.isWarning || isOfGather;
    if (hint_ != nullptr && report.check == Check::OutOfBounds)
      report.notes.push_back(hint_(operand));
    // No padding explains a read that is longer than the whole memory.
    const std::size_t capacity = core_.grid().chip.capacity(operand.space);
    if (capacity != 0 && operand.size > capacity) report.isWarning = false;
    if (!report.isWarning) throw std::move(report);
  }
  if (!operand.isAligned()) {
    report = {Check::Misaligned,
              call_.site,
              fmt::format("the {} of {} starts at byte {} of {}, but {} needs a multiple of {}",
                          operand.role, call_.name, region->offsetOf(operand.data), nameOf(*region),
                          core_.grid().chip.name(), operand.addressMultiple),
              {describe(*region)}};
    if (operand.space == Space::Nram && generation_.vectorAddressMultiple != 1)
      nameChipWithout(&Generation::vectorAddressMultiple, report);
    throw std::move(report);
  }
  report.isWarning = !isSanitized();
  core_.raise(std::move(report));
  operand.placeIn(*region);
  if (!padInPlace(operand, *region)) moveToCopy(operand, *region);
  if (isSanitized()) core_.flow().begin();
}

void Operation::handleOverlap(Overlap overlap, Operand& source) {
  const Region& region = *core_.memory().find(source.data);
  if (overlap == Overlap::Forbidden) {
    throw Report{Check::Overlap,
                 call_.site,
                 fmt::format("the destination of {} overlaps its {}", call_.name, source.role),
                 {describe(region)}};
  }
  moveToCopy(source, region);
}

void Operation::moveToCopy(Operand& source, const Region& region) {
  std::byte* copy = scratch(source.size * source.segments());
  copyWhatExists(source, region, copy);
  source.data = copy;
  source.stride = static_cast<std::ptrdiff_t>(source.size);
  source.rowStride = static_cast<std::ptrdiff_t>(source.size * source.count);
}

void Operation::followUnreliable(Overlap overlap, const Operand& dst, const Operand& source) {
  if (source.space != Space::Nram) return;
  if (dst.space != Space::Nram) {
    for (Report& report : core_.unreliable().takeReportsFor(source)) core_.raise(std::move(report));
  } else if (overlap == Overlap::Elementwise) {
    core_.unreliable().carry(dst, source);
  }
}

void Operation::rejectLevel(const char* role, std::size_t leastStride, std::ptrdiff_t stride,
                            unsigned repeats) const {
  reject(Check::BadSize,
         repeats > mostRepeats
             ? fmt::format("the segment count of {} is {}, but must be from 0 to {}", call_.name,
                           static_cast<int>(repeats), mostRepeats)
             : fmt::format("the {} stride of {} is {}, but must be at least the size, {}", role,
                           call_.name, stride, leastStride));
}

void Operation::rejectPosition(int position) const {
  reject(Check::BadSize, fmt::format("the position of {0} is {1}, but must be from -{2} to {2}",
                                     call_.name, position, mostPosition));
}

}  // namespace bangcc
