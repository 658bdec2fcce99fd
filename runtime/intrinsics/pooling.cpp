#include <fmt/format.h>

#include <cstring>

#include "compute/pool.h"
#include "intrinsics/window.h"

namespace bangcc {
namespace {

constexpr unsigned mostArea = 65536;

// Returns the bytes of the tensor that the window slides over.
BANGCC_INLINE std::size_t checkPooling(const Operation& operation, const Window& window,
                                       ElementType type) {
  checkWindow(operation, window, 0x7fffffff);
  operation.vectorBytes("channel count", window.channels, type);
  const std::size_t bytes = inputBytes(operation, window, type);
  operation.requireCount("window area", window.kernelHeight * window.kernelWidth, mostArea);
  return bytes;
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
    compute::unpool({type,
                     operation.generation().saturates,
                     static_cast<Reduction>(call.op) == Reduction::Mean,
                     window,
                     {spread.kind, spread.overlap, spread.index, mask.data},
                     dst.data,
                     src.data});
  });
}

}  // namespace bangcc
