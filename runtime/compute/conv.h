#pragma once

#include <cstddef>

#include "bangcc/operations.h"

namespace bangcc::compute {

// Filters, one for each output channel, are dealt out to the lanes 64 at a time.
constexpr std::size_t filtersPerRound = 64;

// Where the filters lie in WRAM.
struct WeightLayout {
  const std::byte* data = nullptr;
  std::size_t lanes = 0;
  std::size_t laneStride = 0;
  std::size_t channels = 0;  // input channels with their padding
  std::size_t filterBytes = 0;

  const std::byte* filter(std::size_t index) const {
    const std::size_t perLane = filtersPerRound / lanes;
    const std::size_t lane = index % filtersPerRound / perLane;
    const std::size_t row = (index / filtersPerRound * perLane) + (index % perLane);
    return data + (lane * laneStride) + (row * filterBytes);
  }
};

struct ConvTask {
  Convolution shape;
  bool saturates;
  std::byte* dst;
  const std::byte* src;
  WeightLayout weights;
  const std::byte* bias;  // or null
};

// Each result is the exact sum, scaled, plus the bias, rounded to nearest once.
void convolve(const ConvTask& task);

}  // namespace bangcc::compute
