// How a loop whose accesses are known at its start has them all checked there.
#ifndef BANGCC_COUNTED_LOOP_H
#define BANGCC_COUNTED_LOOP_H

#include <cstdint>

#include "families/family.h"

namespace bangcc {

// A number that changes by the same amount in each turn: its values in the first and the last.
struct Affine {
  long long first;
  long long last;
  bool isExact;  // no step of working it out overflows or wraps around
};

template <char Operation, class T>
BANGCC_HIDDEN bool overflows(T left, T right, T& result) {
  return Operation == '*'   ? __builtin_mul_overflow(left, right, &result)
         : Operation == '+' ? __builtin_add_overflow(left, right, &result)
                            : __builtin_sub_overflow(left, right, &result);
}

struct LoopAccess {
  Affine address;
  std::uint16_t size;
  std::uint16_t bits;  // of a ScalarAccess
  int line;
};

// A shorter loop is checked faster turn by turn.
constexpr long long minTurns = 32;
constexpr unsigned maxLoopAccesses = 16;

// True if the accesses, listed in the order of one turn, need no further check.
BANGCC_API bool admitLoop(const LoopAccess* accesses, unsigned count, long long turns,
                          const char* file) noexcept;

}  // namespace bangcc

using __bangcc_affine = bangcc::Affine;
using __bangcc_loop_access = bangcc::LoopAccess;

// One that does not change.
template <class T>
BANGCC_HIDDEN __bangcc_affine __bangcc_invariant(T value) {
  const auto wide = static_cast<long long>(value);
  return {wide, wide, (wide < 0) == (value < 0)};
}
template <class T>
BANGCC_HIDDEN __bangcc_affine __bangcc_invariant(T* pointer) {
  return __bangcc_invariant(reinterpret_cast<std::intptr_t>(pointer));
}

BANGCC_HIDDEN bool __bangcc_is_exact(__bangcc_affine value) { return value.isExact; }

// Converted to T.
template <class T>
BANGCC_HIDDEN __bangcc_affine __bangcc_as(__bangcc_affine value) {
  T unused = 0;
  return {value.first, value.last,
          value.isExact && !__builtin_add_overflow(value.first, 0, &unused) &&
              !__builtin_add_overflow(value.last, 0, &unused)};
}

// Of a product, one side does not change.
template <char Operation>
BANGCC_HIDDEN __bangcc_affine __bangcc_combine(__bangcc_affine left, __bangcc_affine right) {
  __bangcc_affine result = {};
  result.isExact = left.isExact && right.isExact &&
                   !bangcc::overflows<Operation>(left.first, right.first, result.first) &&
                   !bangcc::overflows<Operation>(left.last, right.last, result.last);
  return result;
}

// The turns of a counter that goes up to just before the end, or 0 if they are too few.
BANGCC_HIDDEN long long __bangcc_turns(__bangcc_affine start, __bangcc_affine end,
                                       __bangcc_affine step) {
  const __bangcc_affine length = __bangcc_combine<'-'>(end, start);
  if (length.first < bangcc::minTurns || !length.isExact || !step.isExact || step.first <= 0)
    return 0;
  const long long turns = ((length.first - 1) / step.first) + 1;
  return turns < bangcc::minTurns ? 0 : turns;
}

// The counter itself, which is stepped once more after the last turn.
template <class T>
BANGCC_HIDDEN __bangcc_affine __bangcc_counter(T start, long long turns, __bangcc_affine step) {
  const __bangcc_affine value = __bangcc_combine<'+'>(
      __bangcc_invariant(start), __bangcc_combine<'*'>({0, turns - 1, true}, step));
  return {value.first, value.last, __bangcc_as<T>(__bangcc_combine<'+'>(value, step)).isExact};
}

template <unsigned Count>
BANGCC_HIDDEN bool __bangcc_admit(long long turns, const __bangcc_loop_access (&accesses)[Count],
                                  BANGCC_SITE) {
  return bangcc::admitLoop(accesses, Count, turns, site.file);
}

#endif
