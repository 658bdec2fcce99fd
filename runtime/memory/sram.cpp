#include "memory/sram.h"

#include <vector>

#include "support/immortal.h"

namespace bangcc {
namespace {

struct SpareSram {
  ForkSafe<> mutex;
  std::vector<std::unique_ptr<OnChipMemory>> memories;
  std::size_t made = 0;
};

std::unique_ptr<OnChipMemory> borrow() {
  auto& spare = immortal<SpareSram>();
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

std::optional<Region> copyOf(const Region* region) {
  return region == nullptr ? std::nullopt : std::optional(*region);
}

}  // namespace

Sram::~Sram() {
  if (!memory_) return;
  memory_->clear();
  auto& spare = immortal<SpareSram>();
  const std::lock_guard lock(spare.mutex);
  spare.memories.push_back(std::move(memory_));
}

std::optional<Region> Sram::place(const Variable& variable, const Module& module) {
  const std::lock_guard lock(mutex_);
  if (!memory_) memory_ = borrow();
  return copyOf(memory_->place(variable, module));
}

std::optional<Region> Sram::find(const void* address) {
  const std::lock_guard lock(mutex_);
  return copyOf(memory_ ? memory_->find(address) : nullptr);
}

}  // namespace bangcc
