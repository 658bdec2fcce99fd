#pragma once

#include <bit>
#include <cstddef>

#include "bangcc/families/matrix.h"
#include "compute/dispatch.h"

namespace bangcc::compute {

// Filters, one for each output channel, are dealt out to the lanes 64 at a time.
constexpr std::size_t filtersPerRound = 64;

// Where the filters lie in WRAM.
struct WeightLayout {
  const std::byte* data = nullptr;
  std::size_t lanes = 0;  // a power of two
  std::size_t laneStride = 0;
  std::size_t channels = 0;  // input channels with their padding
  std::size_t filterBytes = 0;

  static std::size_t laneOf(std::size_t filter, std::size_t lanes) {
    return filter % filtersPerRound * lanes / filtersPerRound;
  }
  static std::size_t rowOf(std::size_t filter, std::size_t lanes) {
    const std::size_t perLane = filtersPerRound >> std::countr_zero(lanes);
    return (filter / filtersPerRound * perLane) + (filter & (perLane - 1));
  }
  const std::byte* filter(std::size_t index) const {
    return data + (laneOf(index, lanes) * laneStride) + (rowOf(index, lanes) * filterBytes);
  }
};

struct ConvTask {
  Convolution shape;
  bool saturates;
  std::byte* dst;
  const std::byte* src;
  WeightLayout weights;
  const std::byte* addend;

  bool isOfBytes() const { return bitsOf(shape.srcType) <= 8 && bitsOf(shape.weightType) <= 8; }
};

// An integer result is the exact sum, scaled, plus the addend, rounded to nearest once.
// Floats are summed in order, in float.
extern Dispatched<void(const ConvTask& task)> convolve;

}  // namespace bangcc::compute
