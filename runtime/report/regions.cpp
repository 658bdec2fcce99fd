#include "report/regions.h"

#include <fmt/core.h>

namespace bangcc {
namespace {

std::string range(const char* unit, std::size_t first, std::size_t last) {
  return first == last ? fmt::format("{} {}", unit, first)
                       : fmt::format("{}s {} to {}", unit, first, last);
}

Report explainWrongSpace(const Call& call, const Operand& operand, const Region* region) {
  Report report{Check::WrongSpace, call.site,
                fmt::format("the {} of {} must be in {}, but ", operand.role, call.name,
                            nameOf(operand.space))};
  if (region != nullptr) {
    report.message += region->freed ? "was freed" : fmt::format("is in {}", nameOf(region->space));
    report.notes.push_back(describe(*region));
  } else if (operand.data == nullptr) {
    report.message += "is a null pointer";
  } else {
    report.message += "is in no device memory";
    report.notes.emplace_back(
        "host memory and plain local variables are not device memory; an index far out of range "
        "also ends up here");
  }
  return report;
}

}  // namespace

std::string nameOf(const Region& region) {
  if (region.label) return *region.label;
  return region.name != nullptr ? fmt::format("'{}'", region.name) : "an allocation";
}

std::string describe(const Region& region) {
  std::string text = fmt::format("{} is {} bytes of {}",
                                 region.name != nullptr ? nameOf(region) : "the allocation",
                                 region.size, nameOf(region.space));
  if (region.laneStride != 0) {
    text += fmt::format(" ({} lanes of {})", region.lanes, region.laneSize());
  }
  if (region.label) text += ": " + *region.label;
  if (region.site.file != nullptr) {
    text += fmt::format(", {} at {}", region.name != nullptr ? "declared" : "made",
                        describe(region.site));
  }
  if (region.freedAt.file != nullptr)
    text += fmt::format(", freed at {}", describe(region.freedAt));
  if (region.wasReset) text += ", freed by cnrtDeviceReset";
  return text;
}

std::string describe(const Carving& carving, const std::byte* address, const Region& region) {
  return fmt::format("this is at byte {} of '{}', carved from {} at {}", address - carving.begin,
                     carving.name, nameOf(region), describe(carving.site));
}

std::string describe(Bytes bytes, std::size_t elementSize, const Region& region) {
  if (region.elementSize > 1) elementSize = region.elementSize;
  const auto first = static_cast<std::size_t>(region.offsetOf(bytes.begin));
  const std::size_t last = first + bytes.size() - 1;
  const bool isInElements = elementSize > 1 && (region.elementSize > 1 || region.name == nullptr) &&
                            first % elementSize == 0 && bytes.size() % elementSize == 0;
  return fmt::format("{} of {}",
                     isInElements ? range("element", first / elementSize, last / elementSize)
                                  : range("byte", first, last),
                     nameOf(region));
}

Report explainMisplaced(const Call& call, const Operand& operand, const Region* region) {
  if (region == nullptr || region->space != operand.space || region->freed) {
    return explainWrongSpace(call, operand, region);
  }
  if (region->isConstant && operand.writes()) {
    return {Check::WrongSpace,
            call.site,
            fmt::format("{} writes to {}, which is const", call.name, nameOf(*region)),
            {describe(*region)}};
  }

  std::ptrdiff_t before = 0;
  std::ptrdiff_t past = 0;
  for (std::size_t index = 0; index < operand.segments(); ++index) {
    const Bytes segment = operand.bytesOf(index);
    const Bytes lane = region->laneAt(segment.begin);
    before = std::max(before, lane.begin - segment.begin);
    past = std::max(past, segment.end - lane.end);
  }

  const std::ptrdiff_t start = region->offsetOf(operand.data);
  const bool startsInside = start >= 0 && operand.data < region->laneAt(operand.data).end;
  const std::ptrdiff_t bytes = past > 0 ? past : before;
  Report report{Check::OutOfBounds, call.site,
                fmt::format("{} {} {} byte{} {} of {}{}", call.name, verbOf(operand.access), bytes,
                            bytes == 1 ? "" : "s", past > 0 ? "past the end" : "before the start",
                            region->laneStride != 0 ? "a lane of " : "", nameOf(*region))};
  if (startsInside) report.address = operand.data;
  report.isWarning = operand.access == Access::Read && startsInside;
  report.notes.push_back(describe(*region));
  if (!startsInside)
    report.notes.push_back(fmt::format("the {} starts at byte {}", operand.role, start));
  return report;
}

}  // namespace bangcc
