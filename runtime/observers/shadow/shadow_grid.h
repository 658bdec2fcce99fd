// A buffer's shadow, laid out as a matrix, so that a tile of it costs no more than one row.
#pragma once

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
  std::uint8_t begin;
  std::uint8_t end;
  Columns writes = {};
  Columns reads = {};
  Columns atomics = {};
};

// A rectangle of the matrix, with a lock of its own.
class alignas(64) Shard : public SpinLock {
 public:
  static constexpr std::size_t height = 64;
  static constexpr std::size_t width = 4096;

  // Slabs that cover exactly these rows.
  std::span<Slab> rows(unsigned begin, unsigned end);
  // Makes one of those of them that have come to be alike.
  void join(std::span<Slab> rows);

  std::vector<Slab> slabs;
  bool hasMoved = false;  // to another grid

 private:
  std::size_t splitAt(unsigned row);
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

  ShadowGrid(Bytes bytes, std::size_t pitch);

  std::size_t pitch() const { return pitch_; }

  template <class Use>
  void forEachPart(const Operand& operand, Use use) {
    if (operand.rows == 1 && operand.stride == static_cast<std::ptrdiff_t>(pitch_) &&
        operand.size <= pitch_) {
      cut({operand.data, operand.size, operand.count, 0, operand.size}, use);
      return;
    }
    for (std::size_t index = 0; index < operand.segments(); ++index) {
      const Block all = {operand.segment(index), pitch_, 0, index * operand.size, pitch_};
      const std::size_t rows = operand.size < pitch_ ? 0 : operand.size / pitch_;
      if (rows != 0) cut(all.part(pitch_, 0, 0, rows, pitch_), use);
      if (rows * pitch_ != operand.size)
        cut(all.part(pitch_, rows, 0, 1, operand.size - (rows * pitch_)), use);
    }
  }

  // Other threads may still be using this one, and find that a shard has moved.
  void moveTo(ShadowGrid& other);

 private:
  template <class Use>
  void cut(const Block& block, Use& use) {
    const auto offset = static_cast<std::size_t>(block.data - begin_);
    for (std::size_t done = 0; done < block.width;) {
      const std::size_t top = (offset + done) / pitch_;
      const std::size_t left = (offset + done) % pitch_;
      const std::size_t columns =
          std::min({block.width - done, pitch_ - left, Shard::width - (left % Shard::width)});
      for (std::size_t row = top; row < top + block.height;) {
        const std::size_t rows =
            std::min(top + block.height - row, Shard::height - (row % Shard::height));
        use(Part{shards_[(row / Shard::height * shardsAcross_) + (left / Shard::width)],
                 block.part(pitch_, row - top, done, rows, columns),
                 static_cast<unsigned>(row % Shard::height),
                 static_cast<unsigned>(left % Shard::width)});
        row += rows;
      }
      done += columns;
    }
  }

  void put(Columns Slab::* list, const Accessors& accessors, Bytes bytes);

  std::byte* begin_;
  std::size_t pitch_;
  std::size_t shardsAcross_;
  std::vector<Shard> shards_;
};

}  // namespace bangcc
