#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "exec/command.h"
#include "memory/core_memory.h"
#include "report/origin.h"

namespace bangcc {

// The latest on-chip accesses of a core's Compute pipeline and scalar code, since the last sync
// that ended them all. Observers miss the commands of the fast path, and can look them up here.
class AccessLog {
 public:
  struct Issuer {
    const char* name;
    OriginId caller;
    int line;
    const char* file;
  };
  // Laid out so that the fast path writes its last 8 bytes as one constant.
  struct Entry {
    std::byte* data;
    std::size_t size;
    std::int32_t stride;
    std::uint16_t repeats;
    Access access : 4;
    Pipeline pipeline : 4;
    std::uint8_t ordinal;  // within its command

    Operand operand() const { return {"", access, Space::Nram, data, size, repeats + 1U, stride}; }
  };

  // Positions count up for ever.
  std::uint64_t begin() const {
    return end() - std::min<std::uint64_t>(size_, capacity - (2 * slack));
  }
  std::uint64_t end() const { return clearedAt_ + size_; }
  bool hasCompute() const { return size_ != scalarCount_; }
  Entry& at(std::uint64_t position) { return entries_[(position - clearedAt_) % capacity]; }
  const Issuer& issuerAt(std::uint64_t position) {
    return issuers_[(position - at(position).ordinal - clearedAt_) % capacity];
  }

  // Starting over keeps the log within a few lines of the cache.
  void clear() {
    clearedAt_ += size_;
    size_ = scalarCount_ = 0;
  }

  // Each has one row.
  template <class... Operands>
  BANGCC_INLINE void add(const Call& call, OriginId caller, Pipeline pipeline,
                         const Operands&... operands) {
    const std::uint64_t size = size_;
    issuers_[size % capacity] = {call.name, caller, call.site.line, call.site.file};
    Entry* const first = &entries_[size % capacity];
    std::uint8_t count = 0;
    const auto append = [&](const Operand& operand) __attribute__((always_inline)) {
      if (!operand.isPresent()) return;
      first[count] = Entry{operand.data,
                           operand.size,
                           static_cast<std::int32_t>(operand.stride),
                           static_cast<std::uint16_t>(operand.count - 1),
                           operand.access,
                           pipeline,
                           count};
      ++count;
    };
    (append(operands), ...);
    size_ = size + count;
    if (pipeline == Pipeline::Scalar) scalarCount_ += count;
    if ((size % capacity) + count > capacity) [[unlikely]]
      std::memcpy(entries_.data(), &entries_[capacity], sizeof...(operands) * sizeof(Entry));
  }

 private:
  static constexpr std::size_t capacity = 2048;
  // A command may run past the end, and is then copied to the start.
  static constexpr std::size_t slack = CoreMemory::maxOperands;

  std::uint64_t clearedAt_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t scalarCount_ = 0;
  std::array<Entry, capacity + slack> entries_;
  std::array<Issuer, capacity> issuers_;
};

}  // namespace bangcc
