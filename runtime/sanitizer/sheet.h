// A buffer's runs, laid out as a matrix, so that a tile of it costs no more than one row.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "checks/operand.h"
#include "device/thread_sanitizer.h"
#include "sanitizer/runs.h"

namespace bangcc {

// Rows that have all had the same accesses.
struct Slab {
  std::uint8_t begin;
  std::uint8_t end;
  Runs writes = {};  // a byte that none covers has never been written
  Runs reads = {};
  Runs atomics = {};
};

// A rectangle of the matrix, with a lock of its own.
class alignas(64) Cell {
 public:
  static constexpr std::size_t height = 64;
  static constexpr std::size_t width = 4096;

  void lock() {
    while (isLocked_.exchange(true, std::memory_order_acquire)) {
      for (int spins = 0; isLocked_.load(std::memory_order_relaxed); ++spins) {
        if (spins > mostSpins) std::this_thread::yield();
      }
    }
    announceAcquire(this);
  }
  void unlock() {
    announceRelease(this);
    isLocked_.store(false, std::memory_order_release);
  }

  // A store is recorded under the lock, and carried out after it.
  void beginStore() { ++storesUnderWay_; }
  void endStore() {
    announceRelease(&storesUnderWay_);
    --storesUnderWay_;
  }
  void awaitStores() const {
    while (storesUnderWay_ != 0) std::this_thread::yield();
    announceAcquire(&storesUnderWay_);
  }

  // Slabs that cover exactly these rows.
  std::span<Slab> rows(unsigned begin, unsigned end);
  // Makes one of those of them that have come to be alike.
  void join(std::span<Slab> rows);

  std::vector<Slab> slabs;
  bool hasMoved = false;  // to another sheet

 private:
  static constexpr int mostSpins = 1000;

  std::size_t splitAt(unsigned row);

  std::atomic<bool> isLocked_ = false;
  std::atomic<unsigned> storesUnderWay_ = 0;
};

// Equal stretches of consecutive rows, and for a store where its values are.
struct Block {
  std::byte* data;
  std::size_t width;
  std::size_t height;
  const std::byte* values;
  std::ptrdiff_t valueStride;

  Block part(std::size_t pitch, std::size_t row, std::size_t column, std::size_t rows,
             std::size_t columns) const {
    return {data + (row * pitch) + column, columns, rows,
            values == nullptr ? nullptr
                              : values + (static_cast<std::ptrdiff_t>(row) * valueStride) + column,
            valueStride};
  }
};

class Sheet {
 public:
  // The part of an access that is in one cell.
  struct Part {
    Cell& cell;
    Block block;
    unsigned row;
    unsigned column;
  };

  Sheet(const Region& region, std::size_t pitch);

  std::size_t pitch() const { return pitch_; }

  // The source, if there is one, has as many segments.
  template <class Use>
  void forEachPart(const Operand& operand, const Operand* source, Use use) {
    if (operand.rows == 1 && operand.stride == static_cast<std::ptrdiff_t>(pitch_) &&
        operand.size <= pitch_ && (source == nullptr || source->rows == 1)) {
      cut({operand.data, operand.size, operand.count, source == nullptr ? nullptr : source->data,
           source == nullptr ? 0 : source->stride},
          use);
      return;
    }
    for (std::size_t index = 0; index < operand.segments(); ++index) {
      const Block all = {operand.segment(index), pitch_, 0,
                         source == nullptr ? nullptr : source->segment(index),
                         static_cast<std::ptrdiff_t>(pitch_)};
      const std::size_t rows = operand.size < pitch_ ? 0 : operand.size / pitch_;
      if (rows != 0) cut(all.part(pitch_, 0, 0, rows, pitch_), use);
      if (rows * pitch_ != operand.size)
        cut(all.part(pitch_, rows, 0, 1, operand.size - (rows * pitch_)), use);
    }
  }

  // Other threads may still be using this one, and find that a cell has moved.
  void moveTo(Sheet& other);

 private:
  template <class Use>
  void cut(const Block& block, Use& use) {
    const auto offset = static_cast<std::size_t>(block.data - begin_);
    for (std::size_t done = 0; done < block.width;) {
      const std::size_t top = (offset + done) / pitch_;
      const std::size_t left = (offset + done) % pitch_;
      const std::size_t columns =
          std::min({block.width - done, pitch_ - left, Cell::width - (left % Cell::width)});
      for (std::size_t row = top; row < top + block.height;) {
        const std::size_t rows =
            std::min(top + block.height - row, Cell::height - (row % Cell::height));
        use(Part{cells_[(row / Cell::height * cellsAcross_) + (left / Cell::width)],
                 block.part(pitch_, row - top, done, rows, columns),
                 static_cast<unsigned>(row % Cell::height),
                 static_cast<unsigned>(left % Cell::width)});
        row += rows;
      }
      done += columns;
    }
  }

  void put(Runs Slab::* list, const Run& run, Bytes bytes);

  std::byte* begin_;
  std::size_t pitch_;
  std::size_t cellsAcross_;
  std::vector<Cell> cells_;
};

}  // namespace bangcc
