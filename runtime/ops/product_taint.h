#pragma once

#include <cstring>
#include <vector>

#include "compute/conv.h"
#include "ops/window.h"

namespace bangcc {

// Which sums of a convolution an undefined term goes into. The masks are those of a SpreadFunction.
//
// Kernels leave padding unwritten where the other side has zeros. That is right for integers, but
// an unwritten float may be a NaN.
class ProductTaint {
 public:
  ProductTaint(const Convolution& shape, const std::byte* src, compute::WeightLayout weights,
               std::byte* result)
      : shape_(shape), src_(src), weights_(weights), result_(result) {}

  void fromSource(const std::byte* mask) const {
    std::vector<bool> counts(window().channels, true);
    if (!isFloat(shape_.srcType)) {
      counts.flip();
      forEachWeightPlace([&](std::size_t filter, std::size_t offset) {
        noteNonzero(weights_.filter(filter) + offset, shape_.weightType, counts);
      });
    }
    std::vector<bool> isUndefined(inputPixels());
    for (std::size_t pixel = 0; pixel < isUndefined.size(); ++pixel)
      isUndefined[pixel] = hasCounted(mask + (pixel * inputBytes()), shape_.srcType, counts);
    forEachPixelInWindow(window(), [&](std::size_t output, std::size_t input) {
      if (isUndefined[input]) std::memset(result_ + (output * outputBytes()), 1, outputBytes());
    });
  }

  void fromBias(const std::byte* mask) const {
    for (std::size_t pixel = 0; pixel < std::size_t{outputHeight(window())} * outputWidth(window());
         ++pixel)
      std::memcpy(result_ + (pixel * outputBytes()), mask, outputBytes());
  }

  // The mask's lanes lie side by side.
  void fromFilters(const std::byte* mask, std::size_t laneBytes) const {
    compute::WeightLayout layout = weights_;
    layout.data = mask;
    layout.laneStride = laneBytes;
    std::vector<bool> counts(window().channels, isFloat(shape_.srcType));
    for (std::size_t pixel = 0; pixel < inputPixels() && !isFloat(shape_.srcType); ++pixel)
      noteNonzero(src_ + (pixel * inputBytes()), shape_.srcType, counts);
    std::vector<std::byte> channels(outputBytes());
    const std::size_t size = sizeOf(shape_.dstType);
    forEachWeightPlace([&](std::size_t filter, std::size_t offset) {
      if (hasCounted(layout.filter(filter) + offset, shape_.weightType, counts))
        std::memset(&channels[filter * size], 1, size);
    });
    fromBias(channels.data());
  }

 private:
  const Window& window() const { return shape_.window; }
  std::size_t inputPixels() const { return std::size_t{window().height} * window().width; }
  std::size_t inputBytes() const { return bytesOf(window().channels, shape_.srcType); }
  std::size_t outputBytes() const { return shape_.outputChannels * sizeOf(shape_.dstType); }

  // Calls use(filter, offset) for each place of each filter's window.
  void forEachWeightPlace(auto use) const {
    for (std::size_t filter = 0; filter < shape_.outputChannels; ++filter) {
      for (std::size_t place = 0; place < window().kernelHeight * window().kernelWidth; ++place)
        use(filter, bytesOf(place * weights_.channels, shape_.weightType));
    }
  }

  static bool isNonzero(const std::byte* elements, ElementType type, std::size_t index) {
    const std::byte* first = elements + (index * bitsOf(type) / 8);
    return first[0] != std::byte{0} || first[bytesOf(1, type) - 1] != std::byte{0};
  }
  static void noteNonzero(const std::byte* elements, ElementType type,
                          std::vector<bool>& channels) {
    for (std::size_t index = 0; index < channels.size(); ++index) {
      if (!channels[index]) channels[index] = isNonzero(elements, type, index);
    }
  }
  static bool hasCounted(const std::byte* mask, ElementType type, const std::vector<bool>& counts) {
    if (std::memchr(mask, 1, bytesOf(counts.size(), type)) == nullptr) return false;
    for (std::size_t index = 0; index < counts.size(); ++index) {
      if (counts[index] && isNonzero(mask, type, index)) return true;
    }
    return false;
  }

  const Convolution& shape_;
  const std::byte* src_;
  compute::WeightLayout weights_;
  std::byte* result_;
};

}  // namespace bangcc
