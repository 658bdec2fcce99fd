#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "memory/on_chip_memory.h"
#include "support/immortal.h"

namespace bangcc {

// The SRAM of one running cluster, whose cores may be on different threads.
// Its memory is borrowed when first needed.
class Sram : boost::noncopyable {
 public:
  ~Sram() {
    if (!memory_) return;
    memory_->clear();
    auto& spare = immortal<Spare>();
    const std::lock_guard lock(spare.mutex);
    spare.memories.push_back(std::move(memory_));
  }

  std::optional<Region> place(const Variable& variable, const Module& module) {
    const std::lock_guard lock(mutex_);
    if (!memory_) memory_ = borrow();
    return copyOf(memory_->place(variable, module));
  }
  std::optional<Region> find(const void* address) {
    const std::lock_guard lock(mutex_);
    return copyOf(memory_ ? memory_->find(address) : nullptr);
  }
  bool covers(const void* address) {
    const std::lock_guard lock(mutex_);
    return memory_ && memory_->covers(address);
  }

 private:
  struct Spare {
    ForkSafe<> mutex;
    std::vector<std::unique_ptr<OnChipMemory>> memories;
    std::size_t made = 0;
  };

  static std::unique_ptr<OnChipMemory> borrow() {
    auto& spare = immortal<Spare>();
    const std::lock_guard lock(spare.mutex);
    if (spare.memories.empty()) {
      // Giving it back must not fail.
      spare.memories.reserve(++spare.made);
      return std::make_unique<OnChipMemory>(OnChipMemory::User::MemoryCore);
    }
    std::unique_ptr<OnChipMemory> memory = std::move(spare.memories.back());
    spare.memories.pop_back();
    return memory;
  }

  static std::optional<Region> copyOf(const Region* region) {
    return region == nullptr ? std::nullopt : std::optional(*region);
  }

  std::mutex mutex_;
  std::unique_ptr<OnChipMemory> memory_;
};

}  // namespace bangcc
