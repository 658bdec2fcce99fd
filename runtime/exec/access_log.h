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
  struct Entry {
    std::byte* data;
    std::uint32_t size;
    std::int32_t stride;
    std::uint32_t count;
    Access access;
    Pipeline pipeline;
    std::uint16_t issuer;

    Operand operand() const { return {"", access, Space::Nram, data, size, count, stride}; }
  };

  // Positions count up for ever.
  std::uint64_t begin() const { return end() - std::min<std::uint64_t>(size_, capacity - slack); }
  std::uint64_t end() const { return clearedAt_ + size_; }
  Entry& at(std::uint64_t position) { return entries_[(position - clearedAt_) % capacity]; }
  const Issuer& issuerOf(const Entry& entry) const { return issuers_[entry.issuer]; }

  // Starting over keeps the log within a few lines of the cache.
  void clear() {
    clearedAt_ += size_;
    size_ = issuerCount_ = 0;
  }

  // Each has one row.
  template <class... Operands>
  BANGCC_INLINE void add(const Call& call, OriginId caller, Pipeline pipeline,
                         const Operands&... operands) {
    const auto issuer = static_cast<std::uint16_t>(issuerCount_++ % capacity);
    issuers_[issuer] = {call.name, caller, call.site.line, call.site.file};
    const std::uint64_t size = size_;
    Entry* const first = &entries_[size % capacity];
    Entry* next = first;
    const auto append = [&](const Operand& operand) __attribute__((always_inline)) {
      if (!operand.isPresent()) return;
      *next++ = {operand.data,
                 static_cast<std::uint32_t>(operand.size),
                 static_cast<std::int32_t>(operand.stride),
                 static_cast<std::uint32_t>(operand.count),
                 operand.access,
                 pipeline,
                 issuer};
    };
    (append(operands), ...);
    size_ = size + (next - first);
    if (next > &entries_[capacity]) [[unlikely]]
      std::memcpy(entries_.data(), &entries_[capacity], sizeof...(operands) * sizeof(Entry));
  }

 private:
  static constexpr std::size_t capacity = 2048;
  // A command may run past the end, and is then copied to the start.
  static constexpr std::size_t slack = CoreMemory::maxOperands;

  std::uint64_t clearedAt_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t issuerCount_ = 0;
  std::array<Entry, capacity + slack> entries_;
  std::array<Issuer, capacity> issuers_;
};

}  // namespace bangcc
