#include "device/gdram.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <string>

#include "bangcc/on_chip.h"
#include "device/immortal.h"
#include "device/unloading.h"
#include "sanitizer/history.h"

namespace bangcc {
namespace {

constexpr std::size_t alignment = 256;
constexpr std::size_t leastGap = 1024;
constexpr std::size_t mostGap = std::size_t{256} << 20;
// Filling takes time and memory, which a huge workspace that is hardly used should not cost.
constexpr std::size_t mostFilled = std::size_t{256} << 20;
// Freed addresses are not handed out again at once, so that a later use is known for what it is.
constexpr std::size_t quarantineLength = 256;
constexpr std::size_t large = std::size_t{256} << 10;

void adviseWholePages(const Region& region, int advice) {
  if (region.size < large) return;
  const auto page = static_cast<std::size_t>(getpagesize());
  const auto address = reinterpret_cast<std::uintptr_t>(region.begin);
  const std::size_t skipped = roundUp(address, page) - address;
  madvise(region.begin + skipped, (region.size - skipped) / page * page, advice);
}

struct FileNames {
  ForkSafe<> mutex;
  std::set<std::string, std::less<>> names;
};

// An allocation can outlive the library whose source made it.
Site kept(Site site) {
  if (site.file == nullptr) return site;
  auto& files = immortal<FileNames>();
  const std::lock_guard lock(files.mutex);
  return {files.names.emplace(site.file).first->c_str(), site.line};
}

}  // namespace

void* Gdram::allocate(std::size_t size, std::size_t capacity, Site site) {
  if (size > capacity) return nullptr;
  std::size_t gapAfter = std::clamp(size, leastGap, mostGap);
  const auto newBlock = [&] {
    return static_cast<std::byte*>(
        std::aligned_alloc(alignment, roundUp(leastGap + size + gapAfter, alignment)));
  };
  const bool fits = bytesInUse_.fetch_add(size) + size <= capacity;
  std::byte* block = fits ? newBlock() : nullptr;
  if (fits && block == nullptr) {
    // The host is short of addresses, and these two only make reports better.
    const std::unique_lock lock(mutex_);
    shortenQuarantine(0);
    gapAfter = leastGap;
    block = newBlock();
  }
  if (block == nullptr) {
    bytesInUse_ -= size;
    return nullptr;
  }
  const Region region{.begin = block + leastGap,
                      .size = size,
                      .site = kept(site),
                      .gapBefore = leastGap,
                      .gapAfter = gapAfter};
  adviseWholePages(region, MADV_HUGEPAGE);
  std::memset(region.begin, undefinedByte, std::min(size, mostFilled));
  add(region, isSanitizing);
  return region.begin;
}

bool Gdram::free(const void* address, Site site) {
  const std::unique_lock lock(mutex_);
  const auto found = regions_.find(static_cast<const std::byte*>(address) - leastGap);
  if (found == regions_.end() || found->second.begin != address || found->second.freed)
    return false;

  found->second.freedAt = kept(site);
  quarantine(found->second);
  // After a reset it is longer, and shrinks slowly.
  shortenQuarantine(std::max(quarantineLength + 2, quarantine_.size()) - 2);
  return true;
}

void Gdram::reset() {
  const std::unique_lock lock(mutex_);
  shortenQuarantine(quarantineLength);
  for (auto& [block, region] : regions_) {
    if (region.name != nullptr || region.freed) continue;
    quarantine(region);
    region.wasReset = true;
  }
}

void Gdram::quarantine(Region& region) {
  quarantine_.push_back(region.begin - region.gapBefore);
  region.freed = true;
  region.history = nullptr;
  bytesInUse_ -= region.size;
  ++version_;
  adviseWholePages(region, MADV_DONTNEED);
}

void Gdram::shortenQuarantine(std::size_t length) {
  for (; quarantine_.size() > length; quarantine_.pop_front()) {
    regions_.erase(quarantine_.front());
    std::free(const_cast<std::byte*>(quarantine_.front()));
    ++version_;
  }
}

void Gdram::add(Region region, bool isUndefined) {
  region.history = std::make_shared<History>(region, isUndefined);
  const std::unique_lock lock(mutex_);
  regions_.emplace(region.begin - region.gapBefore, std::move(region));
}

void Gdram::remove(const void* variable) {
  const std::unique_lock lock(mutex_);
  regions_.erase(static_cast<const std::byte*>(variable));
  ++version_;
}

std::optional<Region> Gdram::find(const void* address) const {
  const std::shared_lock lock(mutex_);
  const auto after = regions_.upper_bound(static_cast<const std::byte*>(address));
  if (after == regions_.begin() || !std::prev(after)->second.accountsFor(address))
    return std::nullopt;
  return std::prev(after)->second;
}

GdramVariable::GdramVariable(const volatile void* address, std::size_t size, const char* name,
                             Site site, bool isConstant)
    : address_(address) {
  hasNewUnloader = true;
  immortal<Gdram>().add({.begin = static_cast<std::byte*>(const_cast<void*>(address)),
                         .size = size,
                         .name = name,
                         .site = site,
                         .isConstant = isConstant},
                        false);
}

GdramVariable::~GdramVariable() {
  if (prepareToUnload()) immortal<Gdram>().remove(const_cast<const void*>(address_));
}

}  // namespace bangcc
