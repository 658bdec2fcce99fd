#include "memory/gdram.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <string>

#include "bangcc/on_chip.h"
#include "memory/protection_key.h"
#include "support/immortal.h"
#include "support/process_state.h"

namespace bangcc {
namespace {

constexpr std::size_t alignment = 256;
constexpr std::size_t minGap = 1024;
constexpr std::size_t maxGap = std::size_t{256} << 20;
// Filling takes time and memory, which a huge workspace that is hardly used should not cost.
constexpr std::size_t maxFilled = std::size_t{256} << 20;
// Freed addresses are not handed out again at once, so that a later use is known for what it is.
constexpr std::size_t quarantineLength = 256;
constexpr std::size_t large = std::size_t{256} << 10;
constexpr std::size_t maxCached = std::size_t{128} << 20;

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

bool Gdram::reserve(std::size_t size, std::size_t capacity) {
  if (size > capacity) return false;
  if (bytesInUse_.fetch_add(size) + size <= capacity) return true;
  bytesInUse_ -= size;
  return false;
}

std::optional<Region> Gdram::newBlock(std::size_t size, bool isProtected) {
  const std::size_t unit = isProtected ? getpagesize() : alignment;
  std::size_t gapAfter = std::clamp(size, minGap, maxGap);
  const auto ask = [&] {
    gapAfter = roundUp(minGap + size + gapAfter, unit) - minGap - size;
    return static_cast<std::byte*>(std::aligned_alloc(unit, minGap + size + gapAfter));
  };
  std::byte* block = ask();
  if (block == nullptr) {
    // The host is short of addresses, and these only give better reports and speed.
    const std::unique_lock lock(mutex_);
    shrinkCache(0);
    shortenQuarantine(0);
    gapAfter = minGap;
    block = ask();
  }
  if (block == nullptr) return std::nullopt;
  Region region{.begin = block + minGap, .size = size, .gapBefore = minGap, .gapAfter = gapAfter};
  region.isProtected = isProtected && protect(region.withGaps());
  adviseWholePages(region, MADV_HUGEPAGE);
  return region;
}

// The block that was freed last is spared: that is the one that a stale pointer most often has.
std::optional<Region> Gdram::takeCached(std::size_t size) {
  if (size < large) return std::nullopt;
  const std::unique_lock lock(mutex_);
  if (cache_.empty()) return std::nullopt;
  const auto found = std::ranges::find(cache_.rbegin() + 1, cache_.rend(), size, &Region::size);
  if (found == cache_.rend()) return std::nullopt;
  Region region{
      .begin = (*found)->begin, .size = size, .gapBefore = minGap, .gapAfter = (*found)->gapAfter};
  cache_.erase(std::prev(found.base()));
  cachedBytes_ -= size;
  regions_.erase(region.begin - minGap);
  ++version_;
  return region;
}

void* Gdram::open(std::optional<Region> block, std::size_t size, bool isOverwritten) {
  if (!block) {
    bytesInUse_ -= size;
    return nullptr;
  }
  if (!isOverwritten) std::memset(block->begin, undefinedByte, std::min(size, maxFilled));
  block->startsUndefined = isSanitizing && !isOverwritten;
  add(*block);
  return block->begin;
}

void* Gdram::allocate(std::size_t size, std::size_t capacity, Site site) {
  if (!reserve(size, capacity)) return nullptr;
  const DeviceMemoryAccess access;
  std::optional<Region> block = newBlock(size, isSanitizing && canProtect());
  if (block) block->site = kept(site);
  return open(std::move(block), size, false);
}

void* Gdram::allocateTensor(std::size_t size, std::size_t capacity, bool isOverwritten) {
  if (!reserve(size, capacity)) return nullptr;
  std::optional<Region> block = takeCached(size);
  if (!block) block = newBlock(size, false);
  if (block) block->isTensor = true;
  return open(std::move(block), size, isOverwritten);
}

bool Gdram::adoptTensor(void* begin, std::size_t size, std::size_t capacity) {
  if (!reserve(size, capacity)) return false;
  add({.begin = static_cast<std::byte*>(begin),
       .size = size,
       .gapAfter = 1,
       .isTensor = true,
       .isAdopted = true});
  return true;
}

Region* Gdram::liveAt(const void* address) {
  const auto after = regions_.upper_bound(static_cast<const std::byte*>(address));
  Region* region = after == regions_.begin() ? nullptr : &std::prev(after)->second;
  return region != nullptr && region->begin == address && !region->freed && region->name == nullptr
             ? region
             : nullptr;
}

void Gdram::setLabel(const void* address, std::string label) {
  const std::unique_lock lock(mutex_);
  if (Region* region = liveAt(address))
    region->label = std::make_shared<const std::string>(std::move(label));
}

bool Gdram::free(const void* address, Site site) {
  const std::unique_lock lock(mutex_);
  Region* region = liveAt(address);
  if (region == nullptr || region->isTensor) return false;
  region->freedAt = kept(site);
  markFreed(*region);
  quarantine(*region);
  // After a reset it is longer, and shrinks slowly.
  shortenQuarantine(std::max(quarantineLength + 2, quarantine_.size()) - 2);
  return true;
}

std::size_t Gdram::freeTensor(const void* address) {
  const std::unique_lock lock(mutex_);
  Region& region = *liveAt(address);
  const std::size_t size = region.size;
  markFreed(region);
  if (region.isAdopted) {
    regions_.erase(static_cast<const std::byte*>(address));
  } else if (region.size < large) {
    quarantine(region);
  } else {
    cache_.push_back(&region);
    cachedBytes_ += region.size;
    shrinkCache(maxCached);
  }
  shortenQuarantine(quarantineLength);
  return size;
}

void Gdram::reset() {
  const std::unique_lock lock(mutex_);
  shortenQuarantine(quarantineLength);
  for (auto& [block, region] : regions_) {
    if (region.name != nullptr || region.freed || region.isTensor) continue;
    markFreed(region);
    quarantine(region);
    region.wasReset = true;
  }
}

void Gdram::markFreed(Region& region) {
  region.freed = true;
  region.attachments = nullptr;
  if (std::exchange(region.isProtected, false)) unprotect(region.withGaps());
  bytesInUse_ -= region.size;
  ++version_;
}

void Gdram::quarantine(const Region& region) {
  quarantine_.push_back(region.begin - region.gapBefore);
  adviseWholePages(region, MADV_DONTNEED);
}

void Gdram::shrinkCache(std::size_t bytes) {
  for (; cachedBytes_ > bytes; cache_.pop_front()) {
    cachedBytes_ -= cache_.front()->size;
    quarantine(*cache_.front());
  }
}

void Gdram::shortenQuarantine(std::size_t length) {
  for (; quarantine_.size() > length; quarantine_.pop_front()) {
    regions_.erase(quarantine_.front());
    std::free(const_cast<std::byte*>(quarantine_.front()));
    ++version_;
  }
}

void Gdram::add(Region region) {
  region.attachments = std::make_shared<Attachments>();
  region.serial = ++regionCount_;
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

std::vector<Region> Gdram::unfreed() const {
  const std::shared_lock lock(mutex_);
  std::vector<Region> found;
  for (const auto& [block, region] : regions_) {
    if (region.name == nullptr && !region.freed && !region.isTensor) found.push_back(region);
  }
  std::ranges::sort(found, {}, &Region::serial);
  return found;
}

GdramVariable::GdramVariable(const volatile void* address, std::size_t size, const char* name,
                             Site site, bool isConstant)
    : address_(address) {
  hasNewUnloader = true;
  immortal<Gdram>().add({.begin = static_cast<std::byte*>(const_cast<void*>(address)),
                         .size = size,
                         .name = name,
                         .site = site,
                         .isConstant = isConstant});
}

GdramVariable::~GdramVariable() {
  if (prepareToUnload()) immortal<Gdram>().remove(const_cast<const void*>(address_));
}

}  // namespace bangcc
