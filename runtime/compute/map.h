// Elementwise chains, a block at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "bangcc/families/elementwise.h"

namespace bangcc::compute {

// Applies the steps in order. Halves and bfloat16s are rounded once, at the end. The cycles of one
// chain have one period. The destination is apart from each operand, or is a whole-vector operand.
void map(ElementType type, bool saturates, void* dst, const void* src, std::size_t count,
         std::span<const Step> steps);

// A function with the cut-offs of the card's table.
struct ActivationRule {
  struct Range {
    float least;
    float most;
  };
  // The result for an input beyond a limit.
  struct Cutoff {
    float limit;
    float value;
    bool addsInput = false;
  };

  Op function;
  Range valid;
  Cutoff below = {-__builtin_inff(), 0};
  Cutoff above = {__builtin_inff(), 0};
  bool wantsWholeNumbers = false;
  bool rejectsInfinity = false;  // gives NaN for it, unless the chip saturates
};

// Sets a byte of outside for each element, 1 if it is not valid. NaN counts as valid.
void activate(const ActivationRule& rule, ElementType type, bool saturates, void* dst,
              const void* src, std::size_t count, std::uint8_t* outside);

}  // namespace bangcc::compute
