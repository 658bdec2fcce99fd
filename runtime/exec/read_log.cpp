#include "exec/read_log.h"

namespace bangcc {
namespace {

// As many as a loop's body may have.
constexpr std::size_t maxReadsLookedBack = 8;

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

ReadLog::Buffer& ReadLog::open(Bytes bytes) {
  Buffer& buffer = buffers_[used_++];
  buffer.bytes = bytes;
  buffer.hull = {bytes.end, bytes.begin};
  buffer.reads.clear();
  buffer.gathers.clear();
  return buffer;
}

Bytes ReadLog::add(Buffer& buffer, const LoggedRead& read) {
  std::vector<LoggedRead>& reads = buffer.reads;
  const Bytes hull = read.operand().hull();
  buffer.hull = buffer.hull.spanning(hull);
  LoggedRead next = read;
  simplify(next);
  // Of the earlier read that has taken it in. That may now continue a still earlier one, as a
  // matrix's columns do.
  std::size_t position = reads.size();
  bool isLatest = true;
  const std::size_t first = reads.size() - std::min(reads.size(), maxReadsLookedBack);
  for (std::size_t index = reads.size(); index-- > first;) {
    LoggedRead& earlier = reads[index];
    if (const Bytes range = {earlier.data, earlier.data + earlier.size};
        position == reads.size() && range.contains(hull))
      return range;
    if (earlier.origin != read.origin || earlier.elementSize != read.elementSize ||
        !merge(earlier, position == reads.size() ? next : reads[position],
               std::exchange(isLatest, false)))
      continue;
    simplify(earlier);
    if (position != reads.size()) reads.erase(reads.begin() + position);
    position = index;
  }
  if (position == reads.size()) {
    reads.push_back(next);
    weight_ += sizeof next;
  }
  return {};
}

void ReadLog::addGather(Buffer& buffer, Bytes hull, const LoggedRead& piece,
                        std::vector<std::uint32_t> offsets) {
  buffer.hull = buffer.hull.spanning(hull);
  weight_ += sizeof(LoggedGather) + std::span(offsets).size_bytes();
  buffer.gathers.emplace_back(piece, std::move(offsets));
}

}  // namespace bangcc
