// Who last accessed each byte of a short row, as runs of bytes that share an answer.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "sanitizer/clock.h"

namespace bangcc {

struct Run {
  std::uint16_t begin;
  std::uint16_t end : 15;
  std::uint16_t isUndefined : 1 = 0;
  // Of accesses that nothing orders, two are kept.
  Stamp first = {};
  Stamp second = {};

  bool operator==(const Run&) const = default;
  bool continues(const Run& before) const {
    return begin == before.end && first == before.first && second == before.second &&
           isUndefined == before.isUndefined;
  }
};

class Runs {
 public:
  bool operator==(const Runs&) const = default;

  std::span<Run> within(unsigned begin, unsigned end) {
    const auto first = firstAfter(begin);
    return {first,
            std::find_if(first, runs_.end(), [&](const Run& run) { return run.begin >= end; })};
  }

  // Calls change for runs that cover exactly these bytes. Where there was none it is empty.
  template <class Change>
  void update(unsigned begin, unsigned end, Change change) {
    const std::size_t first = splitAt(begin);
    std::size_t index = first;
    for (unsigned next = begin; next < end; next = runs_[index++].end) {
      const unsigned found =
          index == runs_.size() ? end : std::min<unsigned>(end, runs_[index].begin);
      if (next < found) {
        runs_.insert(runs_.begin() + index,
                     {static_cast<std::uint16_t>(next), static_cast<std::uint16_t>(found)});
      } else if (runs_[index].end > end) {
        splitAt(end);
      }
      change(runs_[index]);
    }
    join(first == 0 ? 0 : first - 1, std::min(index + 1, runs_.size()));
  }

  void erase(unsigned begin, unsigned end) {
    if (within(begin, end).empty()) return;
    const std::size_t first = splitAt(begin);
    const std::size_t last = splitAt(end);
    runs_.erase(runs_.begin() + first, runs_.begin() + last);
  }

 private:
  std::vector<Run>::iterator firstAfter(unsigned offset) {
    return std::ranges::partition_point(runs_, [&](const Run& run) { return run.end <= offset; });
  }

  // Returns the index of the first run from there on.
  std::size_t splitAt(unsigned offset) {
    auto run = firstAfter(offset);
    if (run != runs_.end() && run->begin < offset) {
      run = runs_.insert(run, *run);
      run->end = offset;
      (++run)->begin = offset;
    }
    return run - runs_.begin();
  }

  void join(std::size_t first, std::size_t last) {
    std::size_t kept = first;
    for (std::size_t index = first + 1; index < last; ++index) {
      if (runs_[index].continues(runs_[kept])) {
        runs_[kept].end = runs_[index].end;
      } else if (++kept != index) {
        runs_[kept] = runs_[index];
      }
    }
    runs_.erase(runs_.begin() + kept + 1, runs_.begin() + last);
  }

  std::vector<Run> runs_;
};

}  // namespace bangcc
