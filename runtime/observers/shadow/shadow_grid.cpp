#include "observers/shadow/shadow_grid.h"

#include <mutex>
#include <utility>

namespace bangcc {

std::size_t Shard::splitAt(unsigned row) {
  // Each slab has a row at least, which leaves few places to look once there are many.
  const auto last = slabs.begin() + std::min<std::size_t>(row + 1, slabs.size());
  const auto first = slabs.begin() + (std::max(row + slabs.size(), height) - height);
  auto slab = std::partition_point(first, last, [&](const Slab& each) { return each.end <= row; });
  if (slab != slabs.end() && slab->begin < row) {
    slab = slabs.insert(slab, *slab);
    slab->end = row;
    (++slab)->begin = row;
  }
  return slab - slabs.begin();
}

std::span<Slab> Shard::rows(unsigned begin, unsigned end) {
  if (slabs.empty()) slabs.push_back({0, height});
  const std::size_t first = splitAt(begin);
  const std::size_t last = slabs[first].end == end ? first + 1 : splitAt(end);
  return std::span(slabs).subspan(first, last - first);
}

void Shard::join(std::span<Slab> rows) {
  if (rows.size() == 1) return;
  const auto first = slabs.begin() + (rows.data() - slabs.data());
  const auto last = first + rows.size();
  const auto kept = std::unique(first, last, [](const Slab& a, const Slab& b) {
    return a.writes == b.writes && a.reads == b.reads && a.atomics == b.atomics;
  });
  const auto after = slabs.erase(kept, last);
  for (auto slab = first; slab != after; ++slab)
    slab->end = slab + 1 == slabs.end() ? height : (slab + 1)->begin;
}

ShadowGrid::ShadowGrid(Bytes bytes, std::size_t pitch)
    : begin_(bytes.begin),
      pitch_(pitch),
      shardsAcross_(roundUp(pitch, Shard::width) / Shard::width),
      shards_(shardsAcross_ * ((bytes.size() / pitch / Shard::height) + 1)) {}

void ShadowGrid::put(Columns Slab::* list, const Accessors& accessors, Bytes bytes) {
  forEachPart({.data = bytes.begin, .size = bytes.size()}, [&](const Part& part) {
    for (Slab& slab : part.shard.rows(part.row, part.row + part.block.height))
      (slab.*list).assign(part.column, part.column + part.block.width, accessors);
  });
}

void ShadowGrid::moveTo(ShadowGrid& other) {
  for (std::size_t index = 0; index < shards_.size(); ++index) {
    Shard& shard = shards_[index];
    const std::lock_guard lock(shard);
    shard.hasMoved = true;
    std::byte* corner = begin_ + (index / shardsAcross_ * Shard::height * pitch_) +
                        (index % shardsAcross_ * Shard::width);
    for (Slab& slab : std::exchange(shard.slabs, {})) {
      for (Columns Slab::* list : {&Slab::writes, &Slab::reads, &Slab::atomics}) {
        for (const Columns::Entry& entry : (slab.*list).all()) {
          const std::size_t together =
              entry.end - entry.begin == static_cast<int>(pitch_) ? slab.end - slab.begin : 1;
          for (std::size_t row = slab.begin; row < slab.end; row += together) {
            other.put(list, entry.value,
                      {corner + (row * pitch_) + entry.begin,
                       corner + ((row + together - 1) * pitch_) + entry.end});
          }
        }
      }
    }
  }
}

}  // namespace bangcc
