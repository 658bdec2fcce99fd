// What pooling and convolution share.
#pragma once

#include "compute/window.h"
#include "intrinsics/operation.h"

namespace bangcc {

inline void checkWindow(const Operation& operation, const Window& window, unsigned mostStep) {
  operation.requireCount("channel count", window.channels);
  operation.requireCount("height", window.height);
  operation.requireCount("width", window.width);
  operation.requireCount("horizontal stride", window.strideWidth, mostStep);
  operation.requireCount("vertical stride", window.strideHeight, mostStep);
  operation.requireCount("horizontal dilation", window.dilationWidth, mostStep);
  operation.requireCount("vertical dilation", window.dilationHeight, mostStep);
  operation.requireCount("window height", window.kernelHeight,
                         ((window.height - 1) / window.dilationHeight) + 1);
  operation.requireCount("window width", window.kernelWidth,
                         ((window.width - 1) / window.dilationWidth) + 1);
  if (window.outputDilationWidth != 1 || window.outputDilationHeight != 1) {
    operation.reject(Check::Unsupported,
                     "bangcc does not implement an output dilation other than 1");
  }
}

// Calls use(output, input) for each pixel of the result and each that its window covers.
template <class Use>
void forEachPixelInWindow(const Window& window, Use use) {
  for (std::size_t pixel = 0; pixel < std::size_t{outputHeight(window)} * outputWidth(window);
       ++pixel) {
    for (unsigned place = 0; place < window.kernelHeight * window.kernelWidth; ++place) {
      use(pixel, inputPixel(window, pixel / outputWidth(window), pixel % outputWidth(window),
                            place / window.kernelWidth, place % window.kernelWidth));
    }
  }
}

inline std::size_t inputBytes(const Operation& operation, const Window& window, ElementType type) {
  return operation.tensorBytes({window.height, window.width, window.channels}, type);
}

inline std::size_t outputBytes(const Operation& operation, const Window& window, unsigned channels,
                               ElementType type) {
  return operation.tensorBytes({outputHeight(window), outputWidth(window), channels}, type);
}

}  // namespace bangcc
