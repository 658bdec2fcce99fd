#include "exec/read_log.h"

namespace bangcc {
namespace {

// As many as a loop's body may have.
constexpr std::ptrdiff_t maxReadsLookedBack = 8;

void simplify(LoggedRead& read) {
  if (read.stride == static_cast<std::ptrdiff_t>(read.size)) {
    read.size *= read.count;
    read.stride = 0;
  }
  if (read.stride == 0 || read.count == 1) {
    read.count = 1;
    read.stride = 0;
  }
}

// Makes one of two reads that lie side by side, or where the second has the next segments.
bool merge(LoggedRead& read, const LoggedRead& next, bool mayStartStride) {
  if (read.count == next.count && read.stride == next.stride &&
      next.data == read.data + read.size) {
    read.size += next.size;
    return true;
  }
  const std::ptrdiff_t distance = next.data - read.data;
  const std::ptrdiff_t stride = read.count == 1 ? distance : read.stride;
  if (read.size != next.size || stride < static_cast<std::ptrdiff_t>(read.size) ||
      distance != stride * static_cast<std::ptrdiff_t>(read.count) ||
      (next.count == 1 ? read.count == 1 && !mayStartStride : next.stride != stride))
    return false;
  read.count += next.count;
  read.stride = stride;
  return true;
}

}  // namespace

bool ReadLog::meets(Bytes bytes) const {
  return std::ranges::any_of(std::span(buffers_).first(used_),
                             [&](const Buffer& buffer) { return buffer.hull.meets(bytes); });
}

Bytes ReadLog::add(Bytes buffer, Bytes hull, LoggedRead read) {
  Buffer* const end = buffers_.data() + used_;
  Buffer* const known = std::ranges::find(buffers_.data(), end, buffer, &Buffer::bytes);
  if (known == end) {
    ++used_;
    known->bytes = buffer;
    known->hull = hull;
    known->reads.clear();
  }
  known->hull = {std::min(known->hull.begin, hull.begin), std::max(known->hull.end, hull.end)};
  std::vector<LoggedRead>& reads = known->reads;

  simplify(read);
  bool isLatest = true;
  const std::ptrdiff_t first = read.offsets.empty() ? std::ssize(reads) - maxReadsLookedBack : std::ssize(reads);
  for (std::ptrdiff_t index = std::ssize(reads); index-- > std::max<std::ptrdiff_t>(first, 0);) {
    LoggedRead& earlier = reads[index];
    if (!earlier.offsets.empty()) continue;
    if (const Bytes range = earlier.operand().hull(); earlier.count == 1 && range.contains(hull))
      return range;
    if (earlier.origin != read.origin || earlier.elementSize != read.elementSize ||
        !merge(earlier, read, std::exchange(isLatest, false)))
      continue;
    // The result may now continue a still earlier one, as a matrix's columns do.
    read = std::move(earlier);
    simplify(read);
    hull = read.operand().hull();
    reads.erase(reads.begin() + index);
    weight_ -= sizeof read;
  }
  weight_ += sizeof read + std::span(read.offsets).size_bytes();
  reads.push_back(std::move(read));
  return {};
}

}  // namespace bangcc
