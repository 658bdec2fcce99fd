// Finds plain copies in a row that one strided copy could replace.
#pragma once

#include <cstdlib>

#include "observers/profile/tally.h"

namespace bangcc {

class CopyRuns {
 public:
  // That many copies. Each after the first makes the same steps as the first has made. Continues
  // says that the core's last call came from the same line.
  void follow(LineTally& line, const Operand& dst, const Operand& src, std::uint64_t calls,
              bool continues) {
    if (dst.size != size_ || !continues) {
      length_ = 1;
    } else {
      const std::pair steps = {dst.data - dst_, src.data - src_};
      const bool isEven = (length_ == 1 || steps == steps_) &&
                          static_cast<std::size_t>(std::abs(steps.first)) >= dst.size;
      steps_ = steps;
      // One that ends a run starts the next.
      length_ = isEven ? length_ + calls : calls;
      line.evenCopies += isEven ? calls : calls - 1;
      line.longestRun = std::max(line.longestRun, {length_, dst.size});
    }
    const auto more = static_cast<std::ptrdiff_t>(calls - 1);
    dst_ = dst.data + (more * steps_.first);
    src_ = src.data + (more * steps_.second);
    size_ = dst.size;
  }

  std::ptrdiff_t sourceStep() const { return steps_.second; }

 private:
  const std::byte* dst_ = nullptr;
  const std::byte* src_ = nullptr;
  std::size_t size_ = 0;
  std::pair<std::ptrdiff_t, std::ptrdiff_t> steps_;
  std::uint64_t length_ = 0;
};

}  // namespace bangcc
