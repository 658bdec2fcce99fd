#pragma once

#include <cstddef>
#include <cstdint>

#include "bangcc/families/elementwise.h"
#include "compute/dispatch.h"

namespace bangcc::compute {

// Those that have a loop.
constexpr Op activationFunctions[] = {Op::Exp,  Op::Exp2,    Op::Log,      Op::Recip,
                                      Op::Sqrt, Op::Rsqrt,   Op::Sin,      Op::Cos,
                                      Op::Tanh, Op::Sigmoid, Op::Softplus, Op::Gelu};

// A function with the cut-offs of the card's table.
struct ActivationRule {
  struct Range {
    float min;
    float max;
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
  bool wantsIntegers = false;
  bool rejectsInfinity = false;  // gives NaN for it, unless the chip saturates
};

// Returns whether an element is not valid, and only then sets a byte of outside for each: 1 if it
// is not. NaN counts as valid.
extern Dispatched<bool(const ActivationRule& rule, ElementType type, bool saturates, void* dst,
                       const void* src, std::size_t count, std::uint8_t* outside)>
    activate;

}  // namespace bangcc::compute
