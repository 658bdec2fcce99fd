// A buffer's shadow, laid out as a matrix, so that a tile of it costs no more than one row.
#pragma once

#include <bit>
#include <mutex>
#include <utility>
#include <vector>

#include "memory/operand.h"
#include "observers/shadow/clock.h"
#include "support/interval_map.h"
#include "support/spin_lock.h"

namespace bangcc {

enum class Contents : std::uint8_t { Unwritten, Defined, Undefined };

// Who last accessed some bytes. Of accesses that nothing orders, two are kept.
struct Accessors {
  Epoch first = {};
  Epoch second = {};
  Contents contents = Contents::Unwritten;  // only writes say

  bool operator==(const Accessors&) const = default;
};
using Columns = IntervalMap<std::uint16_t, Accessors>;

// Rows that have all had the same accesses.
struct Slab {
  std::uint16_t begin;
  std::uint16_t end;
  Columns writes = {};
  Columns reads = {};
  Columns atomics = {};
};

// A rectangle of the matrix, with a lock of its own.
class alignas(64) Shard : public SpinLock {
 public:
  static constexpr std::size_t width = 4096;

  // Slabs that cover exactly these rows.
  std::span<Slab> rows(unsigned begin, unsigned end, std::uint16_t height) {
    if (slabs.empty()) slabs.push_back({0, height});
    const std::size_t first = splitAt(begin);
    const std::size_t last = slabs[first].end == end ? first + 1 : splitAt(end);
    return std::span(slabs).subspan(first, last - first);
  }
  // Makes one of those of them that have come to be alike.
  void join(std::span<Slab> rows) {
    if (rows.size() == 1) return;
    const auto first = slabs.begin() + (rows.data() - slabs.data());
    const auto last = first + rows.size();
    const std::uint16_t height = slabs.back().end;
    const auto kept = std::unique(first, last, [](const Slab& a, const Slab& b) {
      return a.writes == b.writes && a.reads == b.reads && a.atomics == b.atomics;
    });
    const auto after = slabs.erase(kept, last);
    for (auto slab = first; slab != after; ++slab)
      slab->end = slab + 1 == slabs.end() ? height : (slab + 1)->begin;
  }

  std::vector<Slab> slabs;
  bool hasMoved = false;  // to another grid

 private:
  std::size_t splitAt(unsigned row) {
    const std::size_t height = slabs.back().end;
    // Each slab has a row at least, which leaves few places to look once there are many.
    const auto last = slabs.begin() + std::min<std::size_t>(row + 1, slabs.size());
    const auto first = slabs.begin() + (std::max(row + slabs.size(), height) - height);
    auto slab =
        std::partition_point(first, last, [&](const Slab& each) { return each.end <= row; });
    if (slab != slabs.end() && slab->begin < row) {
      slab = slabs.insert(slab, *slab);
      slab->end = row;
      (++slab)->begin = row;
    }
    return slab - slabs.begin();
  }
};

// Equal stretches of consecutive rows, and how far into their operand they are.
struct Block {
  std::byte* data;
  std::size_t width;
  std::size_t height;
  std::size_t offset;
  std::size_t offsetStride;

  Block part(std::size_t pitch, std::size_t row, std::size_t column, std::size_t rows,
             std::size_t columns) const {
    return {data + (row * pitch) + column, columns, rows, offset + (row * offsetStride) + column,
            offsetStride};
  }
};

class ShadowGrid {
 public:
  // The part of an access that is in one shard.
  struct Part {
    Shard& shard;
    Block block;
    unsigned row;
    unsigned column;
  };

  ShadowGrid(Bytes bytes, std::size_t pitch)
      : begin_(bytes.begin),
        pitch_(pitch),
        height_(std::bit_floor(std::clamp<std::size_t>(minShardBytes / pitch, 64, 1024))),
        shardsAcross_(roundUp(pitch, Shard::width) / Shard::width),
        shards_(shardsAcross_ * ((bytes.size() / pitch / height_) + 1)) {}

  std::size_t pitch() const { return pitch_; }
  std::size_t height() const { return height_; }  // of a shard

  template <class Use>
  void forEachPart(const Operand& operand, Use use) {
    if (operand.rows == 1 && operand.stride == static_cast<std::ptrdiff_t>(pitch_) &&
        operand.size <= pitch_) {
      cut({operand.data, operand.size, operand.count, 0, operand.size}, use);
      return;
    }
    for (std::size_t index = 0; index < operand.segments(); ++index) {
      const Block all = {operand.segment(index), pitch_, 0, index * operand.size, pitch_};
      const std::size_t rows = rowOf(operand.size);
      if (rows != 0) cut(all.part(pitch_, 0, 0, rows, pitch_), use);
      if (rows * pitch_ != operand.size)
        cut(all.part(pitch_, rows, 0, 1, operand.size - (rows * pitch_)), use);
    }
  }

  // Other threads may still be using this one, and find that a shard has moved.
  void moveTo(ShadowGrid& other) {
    for (std::size_t index = 0; index < shards_.size(); ++index) {
      Shard& shard = shards_[index];
      const std::lock_guard lock(shard);
      shard.hasMoved = true;
      std::byte* corner = begin_ + (index / shardsAcross_ * height_ * pitch_) +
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

 private:
  static constexpr std::size_t minShardBytes = 16384;

  // A division of 64 bits is slow on older processors.
  std::size_t rowOf(std::size_t offset) const {
    if (std::has_single_bit(pitch_)) return offset >> std::countr_zero(pitch_);
    return offset < pitch_ ? 0 : offset / pitch_;
  }

  template <class Use>
  void cut(const Block& block, Use& use) {
    const auto offset = static_cast<std::size_t>(block.data - begin_);
    for (std::size_t done = 0; done < block.width;) {
      const std::size_t top = rowOf(offset + done);
      const std::size_t left = offset + done - (top * pitch_);
      const std::size_t columns =
          std::min({block.width - done, pitch_ - left, Shard::width - (left % Shard::width)});
      for (std::size_t row = top; row < top + block.height;) {
        const std::size_t rowInShard = row & (height_ - 1);
        const std::size_t rows = std::min(top + block.height - row, height_ - rowInShard);
        use(Part{
            shards_[((row >> std::countr_zero(height_)) * shardsAcross_) + (left / Shard::width)],
            block.part(pitch_, row - top, done, rows, columns), static_cast<unsigned>(rowInShard),
            static_cast<unsigned>(left % Shard::width)});
        row += rows;
      }
      done += columns;
    }
  }

  void put(Columns Slab::* list, const Accessors& accessors, Bytes bytes) {
    forEachPart({.data = bytes.begin, .size = bytes.size()}, [&](const Part& part) {
      for (Slab& slab : part.shard.rows(part.row, part.row + part.block.height, height_))
        (slab.*list).assign(part.column, part.column + part.block.width, accessors);
    });
  }

  std::byte* begin_;
  std::size_t pitch_;
  std::size_t height_;
  std::size_t shardsAcross_;
  std::vector<Shard> shards_;
};

}  // namespace bangcc
