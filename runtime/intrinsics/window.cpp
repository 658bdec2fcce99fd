// Intrinsics that slide a window over a tensor: pooling and convolution.
#include <fmt/format.h>

#include <algorithm>

#include "compute/conv.h"
#include "compute/reduce.h"
#include "compute/window.h"
#include "intrinsics/operation.h"

namespace bangcc {
namespace {

constexpr unsigned mostPoolArea = 65536;
constexpr unsigned mostConvStep = 1023;
constexpr int mostPosition = 127;
constexpr std::size_t weightAddressMultiple = 32;

void checkWindow(const Operation& operation, const Window& window, unsigned mostStep) {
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
}

Operand readsInput(const Operation& operation, const void* data, const Window& window,
                   ElementType type) {
  return operation.reads(
      "source", data, operation.tensorBytes({window.height, window.width, window.channels}, type));
}

Operand writesOutput(const Operation& operation, void* data, const Window& window,
                     unsigned channels, ElementType type) {
  return operation.writes(
      data, operation.tensorBytes({outputHeight(window), outputWidth(window), channels}, type));
}

compute::WeightLayout layOutWeights(const Operation& operation, const Convolution& shape) {
  const Window& window = shape.window;
  const std::size_t lanes = operation.core().grid().kernel.source.module->wramLanes;
  const auto channels = static_cast<unsigned>(
      roundUp(window.channels, 64 / std::max(sizeOf(shape.srcType), sizeOf(shape.weightType))));
  const std::size_t filterBytes =
      operation.tensorBytes({window.kernelHeight, window.kernelWidth, channels}, shape.weightType);
  return {.lanes = lanes,
          .channels = channels,
          .filterBytes = roundUp(filterBytes, lanes == 64 ? 64 : 32)};
}

}  // namespace

void operations::pool(const Call& call, ReduceOp op, ElementType type, void* dstData,
                      const void* srcData, const Window& window) {
  perform(call, [&](Operation& operation) {
    checkWindow(operation, window, 0x7fffffff);
    operation.vectorBytes("channel count", window.channels, type);
    Operand src = readsInput(operation, srcData, window, type);
    operation.requireCount("window area", window.kernelHeight * window.kernelWidth, mostPoolArea);
    Operand dst = writesOutput(operation, dstData, window, window.channels, type);
    // The manual forbids pooling in place, but the vendor's own kernels do it. No output lies
    // after the first input of its window, so it needs no copy.
    operation.check(Overlap::Elementwise, dst, src);
    compute::pool(op, type, operation.generation(), dst.data, src.data, window);
  });
}

void operations::convolve(const Call& call, const Convolution& shape, void* dstData,
                          const void* srcData, const void* weightData,
                          const void* const* biasData) {
  perform(call, [&](Operation& operation) {
    const Generation& generation = operation.generation();
    checkWindow(operation, shape.window, mostConvStep);
    operation.requireCount("output channel count", shape.outputChannels);
    operation.requireMultiple("input channel count", shape.window.channels * sizeOf(shape.srcType),
                              "bytes", &Generation::matrixSideMultiple);
    operation.requireMultiple("output channel count", shape.outputChannels, "channels",
                              &Generation::convOutputChannelMultiple);
    if (shape.position < -mostPosition || shape.position > mostPosition) {
      operation.reject(Check::BadSize,
                       fmt::format("the position of {} is {}, but must be from -{} to {}",
                                   call.name, shape.position, mostPosition, mostPosition));
    }

    Operand src = readsInput(operation, srcData, shape.window, shape.srcType);
    Operand dst =
        writesOutput(operation, dstData, shape.window, shape.outputChannels, shape.dstType);
    compute::WeightLayout layout = layOutWeights(operation, shape);
    const auto filters =
        static_cast<unsigned>(roundUp(shape.outputChannels, compute::filtersPerRound));
    const std::size_t weightBytes = operation.tensorBytes(
        {filters, static_cast<unsigned>(layout.filterBytes)}, ElementType::Int8);
    Operand weights{"filter",
                    Access::Read,
                    Space::Wram,
                    asBytes(weightData),
                    weightBytes / layout.lanes,
                    layout.lanes,
                    static_cast<std::ptrdiff_t>(operation.core().grid().chip.capacity(Space::Wram) /
                                                layout.lanes),
                    weightAddressMultiple};
    const std::byte* bias = nullptr;
    if (biasData == nullptr) {
      operation.check(Overlap::Forbidden, dst, src, weights);
    } else {
      Operand biases =
          operation.reads("bias", *biasData, shape.outputChannels * sizeOf(shape.dstType));
      operation.check(Overlap::Forbidden, dst, src, weights, biases);
      bias = biases.data;
    }
    layout.data = weights.data;
    layout.laneStride = static_cast<std::size_t>(weights.stride);
    compute::convolve({shape, generation.saturates, dst.data, src.data, layout, bias});
  });
}

}  // namespace bangcc
