#pragma once

#include <cstddef>

#include "bangcc/families/tensor.h"

namespace bangcc {

inline unsigned outputHeight(const Window& window) {
  return ((window.height - ((window.kernelHeight - 1) * window.dilationHeight) - 1) /
          window.strideHeight) +
         1;
}

inline unsigned outputWidth(const Window& window) {
  return ((window.width - ((window.kernelWidth - 1) * window.dilationWidth) - 1) /
          window.strideWidth) +
         1;
}

// What an output pixel sees at one place of its window.
inline std::size_t inputPixel(const Window& window, std::size_t outputRow, std::size_t outputColumn,
                              std::size_t kernelRow, std::size_t kernelColumn) {
  const std::size_t row = (outputRow * window.strideHeight) + (kernelRow * window.dilationHeight);
  const std::size_t column =
      (outputColumn * window.strideWidth) + (kernelColumn * window.dilationWidth);
  return (row * window.width) + column;
}

}  // namespace bangcc
