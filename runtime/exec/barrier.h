#pragma once

#include <atomic>
#include <cstdint>

#include "support/attachments.h"

namespace bangcc {

// Counts arrivals. Cores wait by watching the round number.
class Barrier {
 public:
  std::uint32_t round() const { return round_.load(); }

  void arrive(std::size_t expected) {
    announceRelease(this);
    if (arrived_.fetch_add(1) + 1 != expected) return;
    arrived_.store(0, std::memory_order_relaxed);
    ++round_;
  }

  // A core can be a round ahead of one that has yet to leave, so keep even and odd rounds apart.
  Attachments attachments;

 private:
  std::atomic<std::size_t> arrived_ = 0;
  std::atomic<std::uint32_t> round_ = 0;
  // A cache line apart from the next one. Aligning it would slow the allocation of every job.
  [[maybe_unused]] char padding_[64]{};
};

}  // namespace bangcc
