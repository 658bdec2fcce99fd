#include <algorithm>
#include <cmath>
#include <cstring>

#include "compute/conv.h"
#include "compute/convert.h"
#include "compute/rows.h"
#include "ops/product_taint.h"
#include "ops/window.h"

namespace bangcc {
namespace {

constexpr unsigned maxStep = 1023;
constexpr unsigned weightAddressMultiple = 32;
constexpr std::size_t rowBytes = 64;

struct Filters {
  Filters(Invocation invocation, const void* data, unsigned count, std::size_t filterBytes)
      : paddedBytes(roundUp(filterBytes, invocation.wramLanes() == 64 ? 64 : 32)) {
    const std::size_t bytes =
        invocation.tensorBytes({static_cast<unsigned>(roundUp(count, compute::filtersPerRound)),
                                static_cast<unsigned>(paddedBytes)},
                               ElementType::Int8);
    operand = Operand::of("filter", Access::Read, Space::Wram, data, bytes / invocation.wramLanes(),
                          weightAddressMultiple);
    operand.count = invocation.wramLanes();
    operand.stride = invocation.wramLaneStride();
  }

  compute::WeightLayout layoutOf(const Operand& checked, std::size_t channels) const {
    return {checked.data, checked.count, static_cast<std::size_t>(checked.stride), channels,
            paddedBytes};
  }

  std::size_t paddedBytes;
  Operand operand;
};

// For the calls that take the source 64 bytes at a time. Use gets their operands as exact floats,
// and room for the results.
template <class Use>
void withRows(Invocation invocation, ElementType dstType, ElementType srcType,
              const MatrixOperands& operands, unsigned count, std::size_t resultCount, Use use) {
  invocation.requireCount("length", count);
  Operand to = invocation.writes(operands.dst, resultCount * sizeOf(dstType));
  Operand from = invocation.reads("source", operands.src, count * sizeOf(srcType))
                     .with(Flow::Whole, Overlap::Forbidden);
  to.addressMultiple = from.addressMultiple = rowBytes;
  const Filters filters(invocation, operands.weights, compute::filtersPerRound, rowBytes);
  invocation.execute({}, {to, from, filters.operand.with(Flow::None)},
                     [&](auto& dst, auto& src, auto& weights) {
    const std::size_t width = rowBytes / sizeOf(srcType);
    const compute::WeightLayout layout = filters.layoutOf(weights, width);
    auto* values = invocation.scratch<float>(count);
    auto* rows = invocation.scratch<float>(compute::filtersPerRound * width);
    auto* results = invocation.scratch<double>(resultCount);
    compute::convert({ElementType::Float, srcType}, values, src.data, count);
    // The rows of a lane lie side by side.
    const std::size_t perLane = compute::rowCount / layout.lanes;
    for (std::size_t row = 0; row < compute::rowCount; row += perLane)
      compute::convert({ElementType::Float, srcType}, rows + (row * width), layout.filter(row),
                       perLane * width);
    use(compute::RowTask{values, count, rows, width}, results);
    compute::convertDoubles({dstType, ElementType::Other}, dst.data, results, resultCount);
  });
}

}  // namespace

void operations::convolve(const CallOf<Precision>& call, const Convolution& given,
                          const MatrixOperands& operands) {
  invoke(call, [&](Invocation invocation) {
    Convolution shape = given;
    if (call.semantics == Precision::Tf32) shape.srcType = shape.weightType = ElementType::Tf32;
    const Window& window = shape.window;
    checkWindow(invocation, window, maxStep);
    invocation.requireCount("output channel count", shape.outputChannels);
    if (shape.srcType == ElementType::Int4)
      invocation.requireMultiple("input channel count", window.channels, "channels", 2);
    invocation.requireMultiple("input channel count", bytesOf(window.channels, shape.srcType),
                               "bytes", &Generation::matrixSideMultiple);
    invocation.requireMultiple("output channel count", shape.outputChannels, "channels",
                               &Generation::convOutputChannelMultiple);
    invocation.requirePosition(shape.position);

    const std::size_t srcBytes = inputBytes(invocation, window, shape.srcType);
    const std::size_t dstBytes =
        outputBytes(invocation, window, shape.outputChannels, shape.dstType);
    const std::size_t pixelBytes = shape.outputChannels * sizeOf(shape.dstType);
    const Operand added = shape.addend == Addend::None ? Operand{}
                          : shape.addend == Addend::Bias
                              ? invocation.reads("bias", operands.addend, pixelBytes)
                                    .with(Flow::Custom, Overlap::Forbidden)
                              : invocation.reads("partial result", operands.addend, dstBytes)
                                    .with(Flow::Elementwise, Overlap::InOrder);
    // A place in the window takes 64 bytes of the wider side, or 64 elements, at a time.
    const ElementType wider =
        bitsOf(shape.srcType) > bitsOf(shape.weightType) ? shape.srcType : shape.weightType;
    const auto channels = static_cast<unsigned>(
        roundUp(window.channels, std::min<std::size_t>(64, 512 / bitsOf(wider))));
    const Filters filters(
        invocation, operands.weights, shape.outputChannels,
        invocation.tensorBytes({window.kernelHeight, window.kernelWidth, channels},
                               shape.weightType));
    const Operand source =
        invocation.reads("source", operands.src, srcBytes).with(Flow::Custom, Overlap::Forbidden);
    const auto spread = [&](std::byte* out, const std::byte* in, std::size_t operand) {
      const ProductTaint taint(shape, invocation.peek(source).data,
                               filters.layoutOf(invocation.peek(filters.operand), channels), out);
      if (operand == 1) return taint.fromSource(in);
      operand == 2 ? taint.fromBias(in) : taint.fromFilters(in, filters.operand.size);
    };
    const std::uint64_t multiplyAdds = dstBytes / sizeOf(shape.dstType) * window.kernelHeight *
                                       window.kernelWidth * window.channels;
    invocation.execute({.resultType = shape.dstType,
                        .sourceType = shape.srcType,
                        .cost = {.kind = CostClass::Product,
                                 .factorType = wider,
                                 .pieceSize = static_cast<unsigned>(filters.paddedBytes),
                                 .amount = multiplyAdds},
                        .spread = SpreadFunction(&spread)},
                       {invocation.writes(operands.dst, dstBytes), source, added,
                        filters.operand.with(Flow::Custom)},
                       [&](auto& dst, auto& src, auto& addend, auto& weights) {
      compute::convolve({shape, invocation.generation().saturates, dst.data, src.data,
                         filters.layoutOf(weights, channels), addend.data});
    });
  });
}

void operations::histogram(const Call& call, ElementType dstType, ElementType srcType,
                           const MatrixOperands& operands, unsigned count) {
  invoke(call, [&](Invocation invocation) {
    invocation.requireMultiple("length", count * sizeOf(srcType), "bytes",
                               &Generation::matrixSideMultiple);
    withRows(invocation, dstType, srcType, operands, count, compute::rowCount,
             compute::countMatches);
  });
}

void operations::integrate(const Call& call, ElementType dstType, ElementType srcType,
                           const MatrixOperands& operands, unsigned count, int position) {
  invoke(call, [&](Invocation invocation) {
    invocation.requireMultiple("length", count * sizeOf(srcType), "bytes", rowBytes);
    invocation.requireCount("size in bytes", count * sizeOf(srcType), 65472);
    invocation.requirePosition(position);
    withRows(invocation, dstType, srcType, operands, count, count,
             [&](const compute::RowTask& task, double* sums) {
      compute::integrate(task, sizeOf(srcType) == 1, std::ldexp(1.0, position), sums);
    });
  });
}

}  // namespace bangcc
