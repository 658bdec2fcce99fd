#include "sanitizer/undefined_flow.h"

namespace bangcc {

void UndefinedFlow::read(Watch& watch, const Call& call, const Operand& source) {
  found_.clear();
  source_.clear();
  sourceSize_ = source.size * source.segments();
  watch.read(call, source, found_);
  // They come in the order of the segments, which may overlap.
  std::size_t segment = 0;
  std::size_t total = 0;
  const std::byte* reached = nullptr;
  for (const Bytes& bytes : found_) {
    while (bytes.begin < std::max<const std::byte*>(reached, source.segment(segment)) ||
           bytes.end > source.segment(segment) + source.size) {
      ++segment;
      reached = nullptr;
    }
    const std::size_t begin = (segment * source.size) + (bytes.begin - source.segment(segment));
    source_.push_back({begin, begin + bytes.size()});
    total += bytes.size();
    reached = bytes.end;
  }
  isAllUndefined_ = isAllUndefined_ || (total != 0 && total == sourceSize_);
}

void UndefinedFlow::carry(const Operand& dst, std::size_t period) {
  if (source_.empty()) return;
  const std::size_t size = dst.size * dst.segments();
  if (period == 0) period = size;
  for (std::size_t start = 0; start < size; start += period) {
    for (const auto [begin, end] : source_) {
      const auto scaled = [&](std::size_t offset) {
        return start + (period == sourceSize_ ? offset : offset * period / sourceSize_);
      };
      result_.push_back({scaled(begin), scaled(end)});
    }
  }
}

void UndefinedFlow::fillMask(std::byte* mask) const {
  std::memset(mask, 0, sourceSize_);
  for (const auto [begin, end] : source_) std::memset(mask + begin, 1, end - begin);
}

void UndefinedFlow::dropZeros(const Operand& dst, std::size_t elementSize, std::byte* scratch) {
  if (!reachesResult()) return;
  std::memset(scratch, isAllUndefined_ ? 1 : 0, dst.size);
  for (const auto [begin, end] : result_) std::memset(scratch + begin, 1, end - begin);
  for (std::size_t at = 0; at < dst.size; at += elementSize) {
    if (std::all_of(dst.data + at, dst.data + at + elementSize,
                    [](std::byte each) { return each == std::byte{0}; }))
      std::memset(scratch + at, 0, elementSize);
  }
  setResult(scratch, dst.size);
}

void UndefinedFlow::setResult(const std::byte* mask, std::size_t size) {
  dropResult();
  const auto find = [&](std::size_t from, int value) -> std::size_t {
    const void* found = std::memchr(mask + from, value, size - from);
    return found == nullptr ? size : static_cast<const std::byte*>(found) - mask;
  };
  for (std::size_t begin = find(0, 1); begin < size; begin = find(result_.back().end, 1))
    result_.push_back({begin, find(begin, 0)});
}

void UndefinedFlow::markResult(Watch& watch, const Operand& dst) {
  if (isAllUndefined_) result_.assign(1, {0, dst.size * dst.segments()});
  for (auto [begin, end] : result_) {
    while (begin < end) {
      const std::size_t within = begin % dst.size;
      const std::size_t length = std::min(end - begin, dst.size - within);
      std::byte* start = dst.segment(begin / dst.size) + within;
      watch.setUndefined(dst, {start, start + length}, true);
      begin += length;
    }
  }
  dropResult();
}

}  // namespace bangcc
