#include "sanitizer/sheet.h"

#include <utility>

namespace bangcc {

std::size_t Cell::splitAt(unsigned row) {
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

std::span<Slab> Cell::rows(unsigned begin, unsigned end) {
  if (slabs.empty()) slabs.push_back({0, height});
  const std::size_t first = splitAt(begin);
  const std::size_t last = slabs[first].end == end ? first + 1 : splitAt(end);
  return std::span(slabs).subspan(first, last - first);
}

void Cell::join(std::span<Slab> rows) {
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

Sheet::Sheet(const Region& region, std::size_t pitch)
    : begin_(region.begin),
      pitch_(pitch),
      cellsAcross_(roundUp(pitch, Cell::width) / Cell::width),
      cells_(cellsAcross_ * ((region.size / pitch / Cell::height) + 1)) {}

void Sheet::put(Runs Slab::* list, const Run& run, Bytes bytes) {
  forEachPart({"", Access::Write, Space::Gdram, bytes.begin, bytes.size()}, nullptr,
              [&](const Part& part) {
                for (Slab& slab : part.cell.rows(part.row, part.row + part.block.height)) {
                  (slab.*list).update(part.column, part.column + part.block.width, [&](Run& copy) {
                    copy = {copy.begin, copy.end, run.isUndefined, run.first, run.second};
                  });
                }
              });
}

void Sheet::moveTo(Sheet& other) {
  for (std::size_t index = 0; index < cells_.size(); ++index) {
    Cell& cell = cells_[index];
    const std::lock_guard lock(cell);
    cell.hasMoved = true;
    cell.awaitStores();
    std::byte* corner = begin_ + (index / cellsAcross_ * Cell::height * pitch_) +
                        (index % cellsAcross_ * Cell::width);
    for (Slab& slab : std::exchange(cell.slabs, {})) {
      for (Runs Slab::* list : {&Slab::writes, &Slab::reads, &Slab::atomics}) {
        for (const Run& run : (slab.*list).within(0, Cell::width)) {
          const std::size_t together =
              run.end - run.begin == static_cast<int>(pitch_) ? slab.end - slab.begin : 1;
          for (std::size_t row = slab.begin; row < slab.end; row += together) {
            other.put(list, run,
                      {corner + (row * pitch_) + run.begin,
                       corner + ((row + together - 1) * pitch_) + run.end});
          }
        }
      }
    }
  }
}

}  // namespace bangcc
