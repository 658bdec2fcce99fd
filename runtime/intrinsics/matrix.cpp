#include <algorithm>
#include <cmath>

#include "compute/conv.h"
#include "compute/convert.h"
#include "compute/rows.h"
#include "intrinsics/window.h"

namespace bangcc {
namespace {

constexpr unsigned mostStep = 1023;
constexpr std::size_t weightAddressMultiple = 32;
constexpr std::size_t rowBytes = 64;

// Checks the filters, and says where they are.
compute::WeightLayout checkWeights(Operation& operation, const void* data, unsigned filters,
                                   std::size_t channels, std::size_t filterBytes) {
  const Grid& grid = operation.core().grid();
  const std::size_t lanes = grid.kernel.source.module->wramLanes;
  const std::size_t padded = roundUp(filterBytes, lanes == 64 ? 64 : 32);
  const std::size_t bytes =
      operation.tensorBytes({static_cast<unsigned>(roundUp(filters, compute::filtersPerRound)),
                             static_cast<unsigned>(padded)},
                            ElementType::Int8);
  Operand weights{"filter",
                  Access::Read,
                  Space::Wram,
                  asBytes(data),
                  bytes / lanes,
                  lanes,
                  static_cast<std::ptrdiff_t>(grid.chip.capacity(Space::Wram) / lanes),
                  weightAddressMultiple};
  operation.checkPlace(weights);
  return {weights.data, lanes, static_cast<std::size_t>(weights.stride), channels, padded};
}

// The operands of the calls that take the source 64 bytes at a time, as exact floats.
struct RowWork {
  RowWork(Operation& operation, ElementType type, const MatrixOperands& operands, unsigned count,
          std::size_t dstBytes)
      : dst(operation.writes(operands.dst, dstBytes)), width(rowBytes / sizeOf(type)) {
    operation.requireCount("length", count);
    Operand src = operation.reads("source", operands.src, count * sizeOf(type));
    dst.addressMultiple = src.addressMultiple = rowBytes;
    operation.check(Overlap::Forbidden, dst, src);
    const compute::WeightLayout layout =
        checkWeights(operation, operands.weights, compute::filtersPerRound, width, rowBytes);
    values = operation.scratch<float>(count);
    rows = operation.scratch<float>(compute::filtersPerRound * width);
    compute::convert({ElementType::Float, type}, values, src.data, count);
    // The rows of a lane lie side by side.
    const std::size_t perLane = compute::rowCount / layout.lanes;
    for (std::size_t row = 0; row < compute::rowCount; row += perLane)
      compute::convert({ElementType::Float, type}, rows + (row * width), layout.filter(row),
                       perLane * width);
  }

  void write(ElementType type, double* results, std::size_t count) const {
    compute::convertDoubles({type, ElementType::Other}, dst.data, results, count);
  }

  Operand dst;
  std::size_t width;
  float* values;
  float* rows;
};

}  // namespace

void operations::convolve(const Call& call, const Convolution& given,
                          const MatrixOperands& operands) {
  perform(call, [&](Operation& operation) {
    Convolution shape = given;
    if (call.op != 0) shape.srcType = shape.weightType = ElementType::Tf32;
    const Window& window = shape.window;
    checkWindow(operation, window, mostStep);
    operation.requireCount("output channel count", shape.outputChannels);
    if (shape.srcType == ElementType::Int4)
      operation.requireMultiple("input channel count", window.channels, "channels", 2);
    operation.requireMultiple("input channel count", bytesOf(window.channels, shape.srcType),
                              "bytes", &Generation::matrixSideMultiple);
    operation.requireMultiple("output channel count", shape.outputChannels, "channels",
                              &Generation::convOutputChannelMultiple);
    operation.requirePosition(shape.position);

    Operand src =
        operation.reads("source", operands.src, inputBytes(operation, window, shape.srcType));
    Operand dst = operation.writes(
        operands.dst, outputBytes(operation, window, shape.outputChannels, shape.dstType));
    const bool isBias = shape.addend == Addend::Bias;
    Operand addend =
        operation.reads(isBias ? "bias" : "partial result", operands.addend,
                        isBias ? shape.outputChannels * sizeOf(shape.dstType) : dst.size);
    operation.check(Overlap::Forbidden, dst, src);
    // Only a whole pixel counts: channels that are padding may meet weights of zero.
    operation.followUndefined(dst, [&](std::byte* out, const std::byte* in) {
      const std::size_t inBytes = bytesOf(window.channels, shape.srcType);
      const std::size_t outBytes = shape.outputChannels * sizeOf(shape.dstType);
      forEachPixelInWindow(window, [&](std::size_t output, std::size_t input) {
        if (std::memchr(in + (input * inBytes), 0, inBytes) == nullptr)
          std::memset(out + (output * outBytes), 1, outBytes);
      });
    });
    if (shape.addend != Addend::None)
      operation.checkSource(isBias ? Overlap::Forbidden : Overlap::InOrder, dst, addend);

    // A place in the window takes 64 bytes of the wider side, or 64 elements, at a time.
    const std::size_t multiple =
        std::min<std::size_t>(64, 512 / std::max(bitsOf(shape.srcType), bitsOf(shape.weightType)));
    const auto channels = static_cast<unsigned>(roundUp(window.channels, multiple));
    const compute::WeightLayout weights =
        checkWeights(operation, operands.weights, shape.outputChannels, channels,
                     operation.tensorBytes({window.kernelHeight, window.kernelWidth, channels},
                                           shape.weightType));
    if (operation.isSanitized()) operation.core().flow().markResult(operation.core().watch(), dst);
    if (TaskProfile* profile = operation.profile()) {
      profile->noteProduct(dst.size / sizeOf(shape.dstType) * window.kernelHeight *
                               window.kernelWidth * window.channels,
                           shape.srcType, shape.weightType);
    }
    compute::convolve(
        {shape, operation.generation().saturates, dst.data, src.data, weights, addend.data});
  });
}

void operations::histogram(const Call& call, ElementType dstType, ElementType srcType,
                           const MatrixOperands& operands, unsigned count) {
  perform(call, [&](Operation& operation) {
    operation.requireMultiple("length", count * sizeOf(srcType), "bytes",
                              &Generation::matrixSideMultiple);
    const RowWork work(operation, srcType, operands, count,
                       compute::filtersPerRound * sizeOf(dstType));
    double counts[compute::rowCount];
    compute::countMatches({work.values, count, work.rows, work.width}, counts);
    work.write(dstType, counts, compute::rowCount);
  });
}

void operations::integrate(const Call& call, ElementType dstType, ElementType srcType,
                           const MatrixOperands& operands, unsigned count, int position) {
  perform(call, [&](Operation& operation) {
    operation.requireMultiple("length", count * sizeOf(srcType), "bytes", rowBytes);
    operation.requirePosition(position);
    const RowWork work(operation, srcType, operands, count, count * sizeOf(dstType));
    auto* sums = operation.scratch<double>(count);
    compute::integrate({work.values, count, work.rows, work.width}, sizeOf(srcType) == 1,
                       std::ldexp(1.0, position), sums);
    work.write(dstType, sums, count);
  });
}

}  // namespace bangcc
