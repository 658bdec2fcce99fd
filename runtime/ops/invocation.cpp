#include "ops/invocation.h"

#include <fmt/format.h>

namespace bangcc {

void Invocation::rejectCount(const Call& call, const char* what, unsigned value, unsigned max) {
  const auto asInt = static_cast<int>(value);
  throw Report{Check::BadSize, call.site,
               fmt::format("the {} of {} is {}, but must be {}", what, call.name, asInt,
                           asInt > 0 ? fmt::format("at most {}", max) : "above zero")};
}

void Invocation::rejectMultiple(const Call& call, const char* what, std::size_t value,
                                const char* unit, std::size_t multiple,
                                unsigned Generation::* rule) {
  Report report{Check::Misaligned, call.site,
                fmt::format("the {} of {} comes to {} {}, but {} needs a multiple of {}", what,
                            call.name, value, unit, Core::current()->grid().chip.name(), multiple)};
  if (rule != nullptr) nameChipWithout(rule, report);
  throw std::move(report);
}

void Invocation::rejectPosition(const Call& call, int position) {
  throw Report{Check::BadSize, call.site,
               fmt::format("the position of {0} is {1}, but must be from -{2} to {2}", call.name,
                           position, maxPosition)};
}

void Invocation::rejectTensor(const Call& call, std::span<const unsigned> sides) {
  throw Report{Check::BadSize, call.site,
               fmt::format("{} is given {} elements, more than a core can hold", call.name,
                           fmt::join(sides, " x "))};
}

void Invocation::rejectLevel(const Call& call, const char* role, std::size_t minStride,
                             std::ptrdiff_t stride, unsigned repeats) {
  throw Report{Check::BadSize, call.site,
               repeats > maxRepeats
                   ? fmt::format("the segment count of {} is {}, but must be from 0 to {}",
                                 call.name, static_cast<int>(repeats), maxRepeats)
                   : fmt::format("the {} stride of {} is {}, but must be at least the size, {}",
                                 role, call.name, stride, minStride)};
}

}  // namespace bangcc
