#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "memory/operand.h"
#include "report/origin.h"

namespace bangcc {

// What one line has read of a buffer: count segments, or a piece at each offset.
struct LoggedRead {
  std::byte* data;
  std::size_t size;
  std::size_t count;
  std::ptrdiff_t stride;
  OriginId origin;
  std::uint8_t elementSize = 0;  // of scalar code
  std::vector<std::uint32_t> offsets = {};

  Operand operand() const { return {"source", Access::Read, Space::Gdram, data, size, count, stride}; }
  template <class Use>
  void forEachOperand(Use use) const {
    Operand each = operand();
    if (offsets.empty()) return use(each);
    for (const std::uint32_t offset : offsets) {
      each.data = data + offset;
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
    Bytes bytes;
    Bytes hull;  // of the reads
    std::vector<LoggedRead> reads;
  };

  std::span<Buffer> buffers() { return std::span(buffers_).first(used_); }
  bool isEmpty() const { return used_ == 0; }
  bool isFull() const { return used_ == buffers_.size() || weight_ > maxWeight; }
  void clear() { used_ = weight_ = 0; }
  bool meets(Bytes bytes) const;

  // It must not be full. If the log has had a range around the read already, it returns that.
  Bytes add(Bytes buffer, Bytes hull, LoggedRead read);

 private:
  static constexpr std::size_t maxWeight = std::size_t{256} << 10;

  std::array<Buffer, 8> buffers_;
  std::size_t used_ = 0;
  std::size_t weight_ = 0;  // in bytes
};

}  // namespace bangcc
