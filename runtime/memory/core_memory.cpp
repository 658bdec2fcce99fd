#include "memory/core_memory.h"

namespace bangcc {
namespace {

constexpr std::size_t maxScratchKept = std::size_t{8} << 20;

}  // namespace

void CoreMemory::beginTask(const Module& module, Sram& sram) {
  module_ = &module;
  sram_ = &sram;
  own_.clear();
  addresses_.clear();
  carvings.clear();
  std::erase_if(shared_, [](const Region* region) { return region->space == Space::Sram; });
}

void CoreMemory::endTask() {
  std::erase_if(scratch_, [](const auto& slot) { return slot.size() > maxScratchKept; });
}

void CoreMemory::forgetShared() {
  shared_.clear();
  std::fill_n(learnt_.begin(), std::min(std::exchange(learntCount_, 0), learnt_.size()), Region{});
}

const Region* CoreMemory::place(const Variable& variable) {
  const Region* region = nullptr;
  if (variable.space != Space::Sram) {
    region = own_.place(variable, *module_);
  } else if (std::optional<Region> placed = sram_->place(variable, *module_)) {
    region = remember(std::move(*placed));
  }
  if (region != nullptr) addresses_.emplace_back(&variable, region->begin);
  return region;
}

const Region* CoreMemory::remember(Region region) {
  if (learntCount_ % maxRemembered == 0) shared_.clear();
  return shared_.emplace_back(&(learnt_[learntCount_++ % learnt_.size()] = std::move(region)));
}

const Region* CoreMemory::learnShared(const void* address) {
  if (const std::uint64_t version = gdram_.version(); version != gdramVersion_) {
    shared_.clear();
    gdramVersion_ = version;
  }
  std::optional<Region> region = sram_->find(address);
  if (!region) region = gdram_.find(address);
  return region ? remember(std::move(*region)) : nullptr;
}

void CoreMemory::growScratch(std::size_t slot, std::size_t size) {
  if (scratch_.size() <= slot) scratch_.resize(slot + 1);
  if (scratch_[slot].size() < size) scratch_[slot].resize(size);
}

}  // namespace bangcc
