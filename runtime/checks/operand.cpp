#include "checks/operand.h"

#include <fmt/format.h>

#include <cstring>

namespace bangcc {
namespace {

// Offsets from the start of a region.
struct Interval {
  std::ptrdiff_t begin;
  std::ptrdiff_t end;
};

// The stretch of the region that an offset is measured against: its lane, or the whole.
Interval stretchAt(const Region& region, std::ptrdiff_t offset) {
  const auto stride = static_cast<std::ptrdiff_t>(region.laneStride);
  const auto laneSize = static_cast<std::ptrdiff_t>(region.laneSize());
  if (stride == 0 || stride == laneSize) return {0, static_cast<std::ptrdiff_t>(region.span())};
  const std::ptrdiff_t lane =
      std::clamp<std::ptrdiff_t>(offset / stride, 0, static_cast<std::ptrdiff_t>(region.lanes) - 1);
  return {lane * stride, (lane * stride) + laneSize};
}

Interval segmentOf(const Operand& operand, const Region& region, std::size_t index) {
  const std::ptrdiff_t begin = region.offsetOf(operand.data) + operand.offsetOf(index);
  return {begin, begin + static_cast<std::ptrdiff_t>(operand.size)};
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

std::optional<Bytes> firstShared(const Operand& a, const Operand& b) {
  if (a.segments() * b.rows > b.segments() * a.rows) return firstShared(b, a);
  const std::ptrdiff_t step = std::abs(b.stride);
  const auto size = static_cast<std::ptrdiff_t>(b.size);
  for (std::size_t row = 0; row < b.rows; ++row) {
    std::byte* lowest = b.segment(row * b.count) + std::min<std::ptrdiff_t>(0, b.lastInRow());
    for (std::size_t index = 0; index < a.segments(); ++index) {
      // The first of the row's segments that ends after this one begins.
      const Bytes own = a.bytesOf(index);
      const std::ptrdiff_t behind = own.begin - (lowest + size);
      if (behind >= std::abs(b.lastInRow())) continue;
      std::byte* other = lowest + (behind < 0 ? 0 : ((behind / step) + 1) * step);
      if (other < own.end)
        return Bytes{std::max(own.begin, other), std::min(own.end, other + size)};
    }
  }
  return std::nullopt;
}

bool keepsToLanes(Operand operand, const Region& region) {
  // Segments that step by whole lanes all sit at the same place in theirs.
  const bool stepsByLanes =
      operand.rows == 1 && operand.stride % static_cast<std::ptrdiff_t>(region.laneStride) == 0;
  for (std::size_t index = 0; index < (stepsByLanes ? 1 : operand.segments()); ++index) {
    const Interval segment = segmentOf(operand, region, index);
    if (segment.end > stretchAt(region, segment.begin).end) return false;
  }
  return true;
}

Report explainMisplaced(const Call& call, const Operand& operand, const Region* region) {
  if (region == nullptr || region->space != operand.space || region->freed) {
    return explainWrongSpace(call, operand, region);
  }
  if (region->isConstant && operand.access == Access::Write) {
    return {Check::WrongSpace,
            call.site,
            fmt::format("{} writes to {}, which is const", call.name, nameOf(*region)),
            {describe(*region)}};
  }

  std::ptrdiff_t before = 0;
  std::ptrdiff_t past = 0;
  for (std::size_t index = 0; index < operand.segments(); ++index) {
    const Interval segment = segmentOf(operand, *region, index);
    const Interval stretch = stretchAt(*region, segment.begin);
    before = std::max(before, stretch.begin - segment.begin);
    past = std::max(past, segment.end - stretch.end);
  }

  const std::ptrdiff_t start = region->offsetOf(operand.data);
  const bool startsInside = start >= 0 && start < stretchAt(*region, start).end;
  const std::ptrdiff_t bytes = past > 0 ? past : before;
  Report report{Check::OutOfBounds, call.site,
                fmt::format("{} {} {} byte{} {} of {}{}", call.name,
                            operand.access == Access::Write ? "writes" : "reads", bytes,
                            bytes == 1 ? "" : "s", past > 0 ? "past the end" : "before the start",
                            region->laneStride != 0 ? "a lane of " : "", nameOf(*region))};
  report.isWarning = operand.access == Access::Read && startsInside;
  report.notes.push_back(describe(*region));
  if (!startsInside)
    report.notes.push_back(fmt::format("the {} starts at byte {}", operand.role, start));
  return report;
}

void copyWhatExists(const Operand& operand, const Region& region, std::byte* out) {
  std::memset(out, undefinedByte, operand.size * operand.segments());
  for (std::size_t index = 0; index < operand.segments(); ++index, out += operand.size) {
    const Interval segment = segmentOf(operand, region, index);
    const Interval stretch = stretchAt(region, segment.begin);
    const std::ptrdiff_t begin = std::max(segment.begin, stretch.begin);
    const std::ptrdiff_t end = std::min(segment.end, stretch.end);
    if (begin < end) {
      std::memcpy(out + (begin - segment.begin), region.begin + begin,
                  static_cast<std::size_t>(end - begin));
    }
  }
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

}  // namespace bangcc
