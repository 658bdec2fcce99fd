#pragma once

#include <numeric>
#include <random>

namespace bangcc {

// An order of the numbers below a count, which takes no memory. Without a generator it is theirs.
class Shuffle {
 public:
  Shuffle(std::size_t count, std::mt19937_64* random) : count_(count) {
    if (random == nullptr) return;
    start_ = (*random)() % count;
    step_ = 1 + ((*random)() % count);
    while (std::gcd(step_, count) != 1) ++step_;
  }

  std::size_t operator[](std::size_t index) const {
    return start_ == 0 && step_ == 1 ? index : (start_ + (index * step_)) % count_;
  }

 private:
  std::size_t count_;
  std::size_t start_ = 0;
  std::size_t step_ = 1;
};

}  // namespace bangcc
