// Transposing a square of vectors, compiled once for each instruction set.
#if defined(BANGCC_SQUARE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BANGCC_SQUARE_INL_H
#undef BANGCC_SQUARE_INL_H
#else
#define BANGCC_SQUARE_INL_H
#endif

#include <algorithm>
#include <array>

#include "compute/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {

// Transposes a square whose elements are 16-byte blocks.
template <class D, std::size_t Blocks>
HWY_INLINE void transposeBlocks([[maybe_unused]] D d, std::array<hn::Vec<D>, Blocks>& rows) {
  static_assert(Blocks <= 4);
  if constexpr (Blocks == 4) {
    rows = {hn::ConcatLowerLower(d, rows[2], rows[0]), hn::ConcatLowerLower(d, rows[3], rows[1]),
            hn::ConcatUpperUpper(d, rows[2], rows[0]), hn::ConcatUpperUpper(d, rows[3], rows[1])};
  }
  if constexpr (Blocks >= 2) {
#pragma GCC unroll 2
    for (std::size_t i = 0; i < Blocks; i += 2) {
      const auto even = rows[i];
      const auto odd = rows[i + 1];
      rows[i] = hn::OddEvenBlocks(hn::SwapAdjacentBlocks(odd), even);
      rows[i + 1] = hn::OddEvenBlocks(odd, hn::SwapAdjacentBlocks(even));
    }
  }
}

// Transposes the square in each block: a round of interleaving rotates the bits of an element's
// index by one.
template <class D, std::size_t Side>
HWY_INLINE void transposeInBlocks(D d, std::array<hn::Vec<D>, Side>& rows) {
#pragma GCC unroll 4
  for (std::size_t round = 1; round < Side; round *= 2) {
    const auto before = rows;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Side / 2; ++i) {
      rows[2 * i] = hn::InterleaveLower(d, before[i], before[i + (Side / 2)]);
      rows[(2 * i) + 1] = hn::InterleaveUpper(d, before[i], before[i + (Side / 2)]);
    }
  }
}

// Calls take(index, column) for each column of the square whose rows are row(index). Each is a
// whole vector, and is touched once, so strides that compete for cache sets do no harm.
template <class D, class Row, class Take>
HWY_INLINE void transposeSquare(D d, Row row, Take take) {
  constexpr std::size_t side = std::min(hn::MaxLanes(D()), 16 / sizeof(hn::TFromD<D>));
  constexpr std::size_t blocks = hn::MaxLanes(D()) / side;
  std::array<std::array<hn::Vec<D>, side>, blocks> parts;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < side; ++i) {
    std::array<hn::Vec<D>, blocks> rows;
#pragma GCC unroll 4
    for (std::size_t block = 0; block < blocks; ++block) rows[block] = row((block * side) + i);
    transposeBlocks(d, rows);
#pragma GCC unroll 4
    for (std::size_t block = 0; block < blocks; ++block) parts[block][i] = rows[block];
  }
#pragma GCC unroll 4
  for (std::size_t block = 0; block < blocks; ++block) {
    transposeInBlocks(d, parts[block]);
#pragma GCC unroll 16
    for (std::size_t i = 0; i < side; ++i) take((block * side) + i, parts[block][i]);
  }
}

}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
