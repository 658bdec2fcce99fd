#include <fmt/format.h>

#include <cstring>

#include "compute/convert.h"
#include "compute/element_size.h"
#include "compute/map.h"
#include "compute/reduce.h"
#include "intrinsics/window.h"

namespace bangcc {
namespace {

constexpr unsigned mostArea = 65536;

// Returns the bytes of the tensor that the window slides over.
std::size_t checkPooling(const Operation& operation, const Window& window, ElementType type) {
  checkWindow(operation, window, 0x7fffffff);
  operation.vectorBytes("channel count", window.channels, type);
  const std::size_t bytes = inputBytes(operation, window, type);
  operation.requireCount("window area", window.kernelHeight * window.kernelWidth, mostArea);
  return bytes;
}

// One pixel's share for one place of its window.
void keepWhereChosen(std::byte* share, const std::byte* pixel, const std::byte* mask,
                     std::size_t size, std::size_t channels, unsigned place) {
  compute::withElementOfSize(size, [&]<class T>(T) {
    for (std::size_t i = 0; i < channels; ++i) {
      reinterpret_cast<T*>(share)[i] =
          reinterpret_cast<const T*>(mask)[i] == place ? reinterpret_cast<const T*>(pixel)[i] : 0;
    }
  });
}

}  // namespace

void operations::pool(const Call& call, ElementType type, void* dstData, const void* srcData,
                      const Window& window, const PoolResult& result) {
  perform(call, [&](Operation& operation) {
    Operand src = operation.reads("source", srcData, checkPooling(operation, window, type));
    Operand dst = operation.writes(dstData, outputBytes(operation, window, window.channels, type));
    if (result.hasValues && result.hasIndices)
      operation.shape(dst, {static_cast<int>(result.indexOffset), 1, 0, 0});
    // The manual forbids pooling in place, but the vendor's own kernels do it. No output lies
    // after the first input of its window, so it needs no copy.
    operation.check(dst.count == 1 ? Overlap::InOrder : Overlap::ReadFirst, dst, src);
    compute::pool({static_cast<Reduction>(call.op), type, operation.generation(), window,
                   result.hasValues ? dst.data : nullptr,
                   result.hasIndices ? dst.segment(dst.count - 1) : nullptr, src.data});
    if (dst.count != 1) return;
    operation.followUndefined(dst, [&](std::byte* out, const std::byte* in) {
      const std::size_t bytes = window.channels * sizeOf(type);
      forEachPixelInWindow(window, [&](std::size_t output, std::size_t input) {
        for (std::size_t at = 0; at < bytes; ++at)
          out[(output * bytes) + at] |= in[(input * bytes) + at];
      });
    });
  });
}

void operations::unpool(const Call& call, ElementType type, void* dstData, const void* srcData,
                        const Window& window, const Spread& spread) {
  perform(call, [&](Operation& operation) {
    Operand dst = operation.writes(dstData, checkPooling(operation, window, type));
    Operand src =
        operation.reads("source", srcData, outputBytes(operation, window, window.channels, type));
    Operand mask =
        operation.reads("mask", spread.kind == Spread::AtMask ? spread.mask : srcData, src.size);
    const unsigned area = window.kernelHeight * window.kernelWidth;
    if (spread.index >= area) {
      operation.reject(Check::BadSize,
                       fmt::format("the index of {} is {}, but the window has {} places", call.name,
                                   spread.index, area));
    }
    operation.check(Overlap::Forbidden, dst, src, mask);

    const bool saturates = operation.generation().saturates;
    if (static_cast<Reduction>(call.op) == Reduction::Mean) {
      // As floats, because a half cannot hold every area.
      const std::size_t count = src.size / sizeOf(type);
      auto* shares = operation.scratch<float>(count);
      const Step divide = scalarStep(Op::Div, static_cast<float>(area));
      compute::convert({ElementType::Float, type}, shares, src.data, count);
      compute::map(ElementType::Float, saturates, shares, shares, count, {&divide, 1});
      src.data = operation.scratch(src.size);
      compute::convert({.to = type, .from = ElementType::Float, .saturates = saturates}, src.data,
                       shares, count);
    }

    const std::size_t pixelBytes = window.channels * sizeOf(type);
    std::byte* masked = operation.scratch(pixelBytes);
    std::memset(masked, 0, pixelBytes);
    for (std::size_t pixel = 0; pixel < src.size / pixelBytes; ++pixel) {
      for (unsigned place = 0; place < area; ++place) {
        const std::byte* share = src.data + (pixel * pixelBytes);
        if (spread.kind == Spread::AtMask)
          keepWhereChosen(masked, share, mask.data + (pixel * pixelBytes), sizeOf(type),
                          window.channels, place);
        if (spread.kind == Spread::AtMask ||
            (spread.kind == Spread::AtIndex && place != spread.index))
          share = masked;
        std::byte* out =
            dst.data + (pixelBytes *
                        inputPixel(window, pixel / outputWidth(window), pixel % outputWidth(window),
                                   place / window.kernelWidth, place % window.kernelWidth));
        const Step step = vectorStep(spread.overlap == OVERLAP_ACC ? Op::Add : Op::Replace, share);
        compute::map(type, saturates, out, out, window.channels, {&step, 1});
      }
    }
  });
}

}  // namespace bangcc
