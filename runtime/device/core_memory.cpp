#include "device/core_memory.h"

namespace bangcc {
namespace {

constexpr std::size_t mostRemembered = 32;
constexpr std::size_t mostScratchKept = std::size_t{8} << 20;

}  // namespace

void CoreMemory::beginTask(const Module& module, Sram& sram) {
  module_ = &module;
  sram_ = &sram;
  own_.clear();
  addresses_.clear();
  std::erase_if(shared_, [](const Region& region) { return region.space == Space::Sram; });
}

void CoreMemory::endTask() {
  std::erase_if(scratch_, [](const auto& slot) { return slot.size() > mostScratchKept; });
}

std::byte* CoreMemory::addressOf(const Variable& variable) {
  for (const auto& [known, address] : addresses_) {
    if (known == &variable) return address;
  }
  std::byte* address = nullptr;
  if (variable.space == Space::Sram) {
    if (const auto region = sram_->place(variable, *module_)) address = region->begin;
  } else if (const Region* region = own_.place(variable, *module_)) {
    address = region->begin;
  }
  addresses_.emplace_back(&variable, address);
  return address;
}

const Region* CoreMemory::learnShared(const void* address) {
  if (const std::uint64_t version = gdram_.version(); version != gdramVersion_) {
    shared_.clear();
    gdramVersion_ = version;
  }
  std::optional<Region> region = sram_->find(address);
  if (!region) region = gdram_.find(address);
  if (!region) return nullptr;
  if (shared_.size() == mostRemembered) shared_.clear();
  return &shared_.emplace_back(*region);
}

void CoreMemory::growScratch(std::size_t slot, std::size_t size) {
  if (scratch_.size() <= slot) scratch_.resize(slot + 1);
  if (scratch_[slot].size() < size) scratch_[slot].resize(size);
}

}  // namespace bangcc
