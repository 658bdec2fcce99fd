#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "memory/operand.h"
#include "report/origin.h"

namespace bangcc {

// What one line has read of a buffer.
struct LoggedRead {
  std::byte* data;
  std::size_t size;
  std::size_t count;
  std::ptrdiff_t stride;
  OriginId origin;
  std::uint8_t elementSize = 0;  // of scalar code

  Operand operand() const {
    return {"source", Access::Read, Space::Gdram, data, size, count, stride};
  }
};

// The same read at each of these offsets.
struct LoggedGather {
  LoggedRead piece;
  std::vector<std::uint32_t> offsets;

  template <class Use>
  void forEachPiece(Use use) const {
    Operand each = piece.operand();
    for (const std::uint32_t offset : offsets) {
      each.data = piece.data + offset;
      use(each);
    }
  }
};

// A core's reads of shared memory that have not been checked for races yet. Either side of a race
// can find it, so they can wait until the core synchronises, or writes there. Meanwhile the reads
// of a loop become one.
class ReadLog {
 public:
  struct Buffer {
    bool extendLatest(Bytes next, OriginId origin) {
      if (reads.empty()) return false;
      LoggedRead& latest = reads.back();
      if (latest.origin != origin || latest.count != 1 || latest.data + latest.size != next.begin)
        return false;
      latest.size += next.size();
      hull.end = std::max(hull.end, next.end);
      return true;
    }

    // As in a loop that works in place, and may have read ahead.
    bool isOnlyReadFrom(Bytes front) const {
      return reads.size() == 1 && gathers.empty() && reads[0].count == 1 &&
             reads[0].data == front.begin && reads[0].size >= front.size();
    }
    void dropFront(std::size_t size) {
      reads[0].data += size;
      reads[0].size -= size;
      hull = reads[0].operand().hull();
      if (reads[0].size != 0) return;
      reads.clear();
      hull = {bytes.end, bytes.begin};
    }

    Bytes bytes;
    Bytes hull;  // of what has been read
    std::vector<LoggedRead> reads;
    std::vector<LoggedGather> gathers;
  };

  std::span<Buffer> buffers() { return std::span(buffers_).first(used_); }
  bool isEmpty() const { return used_ == 0; }
  bool isFull() const { return used_ == buffers_.size() || weight_ > maxWeight; }
  void clear() { used_ = weight_ = 0; }
  Buffer* find(const std::byte* address) {
    for (Buffer& buffer : buffers()) {
      if (buffer.bytes.begin <= address && address < buffer.bytes.end) return &buffer;
    }
    return nullptr;
  }
  // The log must not be full.
  Buffer& open(Bytes bytes);
  // If the buffer has had a range around the read already, it returns that.
  Bytes add(Buffer& buffer, const LoggedRead& read);
  void addGather(Buffer& buffer, Bytes hull, const LoggedRead& piece,
                 std::vector<std::uint32_t> offsets);

 private:
  static constexpr std::size_t maxWeight = std::size_t{128} << 10;

  std::array<Buffer, 8> buffers_;
  std::size_t used_ = 0;
  std::size_t weight_ = 0;  // in bytes
};

}  // namespace bangcc
