#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "memory/on_chip_memory.h"

namespace bangcc {

// The SRAM of one running cluster, whose cores may be on different threads.
// Its memory is borrowed when first needed.
class Sram {
 public:
  Sram() = default;
  Sram(const Sram&) = delete;
  Sram& operator=(const Sram&) = delete;
  ~Sram();

  std::optional<Region> place(const Variable& variable, const Module& module);
  std::optional<Region> find(const void* address);

 private:
  std::mutex mutex_;
  std::unique_ptr<OnChipMemory> memory_;
};

}  // namespace bangcc
