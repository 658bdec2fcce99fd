// What pooling and convolution share.
#pragma once

#include "compute/window.h"
#include "ops/invocation.h"

namespace bangcc {

inline void checkWindow(Invocation invocation, const Window& window, unsigned maxStep) {
  invocation.requireCount("channel count", window.channels);
  invocation.requireCount("height", window.height);
  invocation.requireCount("width", window.width);
  invocation.requireCount("horizontal stride", window.strideWidth, maxStep);
  invocation.requireCount("vertical stride", window.strideHeight, maxStep);
  invocation.requireCount("horizontal dilation", window.dilationWidth, maxStep);
  invocation.requireCount("vertical dilation", window.dilationHeight, maxStep);
  invocation.requireCount("window height", window.kernelHeight,
                          ((window.height - 1) / window.dilationHeight) + 1);
  invocation.requireCount("window width", window.kernelWidth,
                          ((window.width - 1) / window.dilationWidth) + 1);
  invocation.requireCount("horizontal output dilation", window.outputDilationWidth, maxStep);
  invocation.requireCount("vertical output dilation", window.outputDilationHeight, maxStep);
  invocation.require(window.outputDilationWidth == 1 && window.outputDilationHeight == 1,
                     Check::Unsupported,
                     "bangcc does not implement an output dilation other than 1");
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

inline std::size_t inputBytes(Invocation invocation, const Window& window, ElementType type) {
  return invocation.tensorBytes({window.height, window.width, window.channels}, type);
}

inline std::size_t outputBytes(Invocation invocation, const Window& window, unsigned channels,
                               ElementType type) {
  return invocation.tensorBytes({outputHeight(window), outputWidth(window), channels}, type);
}

}  // namespace bangcc
