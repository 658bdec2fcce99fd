#pragma once

#include <span>
#include <utility>
#include <vector>

#include "memory/region.h"

namespace bangcc {

// Kernels cut one large buffer into parts by hand. A pointer variable is taken to start a part.
struct Carving {
  std::byte* begin;
  const char* name;
  Site site;
  bool hasMoved = false;  // as a pointer does that steps through a part
};

// Those of one task. Each line and name has its latest.
class Carvings {
 public:
  std::span<const Carving> all() const { return all_; }
  void clear() { all_.clear(); }

  void add(const Carving& carving) {
    // A function that is called again carves in the same order.
    for (std::size_t tried = 0; tried < all_.size(); ++tried) {
      if (++latest_ >= all_.size()) latest_ = 0;
      if (all_[latest_].name != carving.name || all_[latest_].site.line != carving.site.line)
        continue;
      all_[latest_].hasMoved |= std::exchange(all_[latest_].begin, carving.begin) != carving.begin;
      return;
    }
    all_.push_back(carving);
  }

  // The part that the address is in, or null. Of two names for one part, the first counts.
  const Carving* at(const std::byte* address, const Region& region) const {
    const Carving* found = nullptr;
    for (const Carving& each : all_) {
      if (region.begin <= each.begin && each.begin <= address &&
          (found == nullptr || each.begin > found->begin))
        found = &each;
    }
    return region.variable != nullptr ? found : nullptr;
  }

 private:
  std::vector<Carving> all_;
  std::size_t latest_ = 0;
};

}  // namespace bangcc
