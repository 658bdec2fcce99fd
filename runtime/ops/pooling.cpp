#include <cstring>

#include "compute/pool.h"
#include "ops/window.h"

namespace bangcc {
namespace {

constexpr unsigned maxArea = 65536;

// Returns the bytes of the tensor that the window slides over.
BANGCC_INLINE std::size_t checkPooling(Invocation invocation, const Window& window,
                                       ElementType type) {
  checkWindow(invocation, window, 0x7fffffff);
  invocation.vectorBytes("channel count", window.channels, type);
  const std::size_t bytes = inputBytes(invocation, window, type);
  invocation.requireCount("window area", window.kernelHeight * window.kernelWidth, maxArea);
  return bytes;
}

}  // namespace

void operations::pool(const CallOf<Reduction>& call, ElementType type, void* dstData,
                      const void* srcData, const Window& window, const PoolResult& result) {
  invoke(call, [&](Invocation invocation) {
    // The manual forbids pooling in place, but the vendor's own kernels do it. No output lies
    // after the first input of its window, so it needs no copy.
    Operand from = invocation.reads("source", srcData, checkPooling(invocation, window, type))
                       .with(Flow::Custom, Overlap::InOrder);
    Operand to = invocation.writes(dstData, outputBytes(invocation, window, window.channels, type));
    if (result.hasValues && result.hasIndices) {
      invocation.shape(to, {static_cast<int>(result.indexOffset), 1, 0, 0});
      from = from.with(Flow::Whole);
    }
    const auto spread = [&](std::byte* out, const std::byte* in) {
      const std::size_t bytes = window.channels * sizeOf(type);
      forEachPixelInWindow(window, [&](std::size_t output, std::size_t input) {
        for (std::size_t at = 0; at < bytes; ++at)
          out[(output * bytes) + at] |= in[(input * bytes) + at];
      });
    };
    const ElementType valueType = result.hasIndices ? ElementType::Other : type;
    const Cost cost = {.kind = CostClass::Pool,
                       .pieceSize = static_cast<unsigned>(window.channels * sizeOf(type)),
                       .amount = std::uint64_t{outputHeight(window)} * outputWidth(window) *
                                 window.kernelHeight * window.kernelWidth};
    invocation.execute({.resultType = valueType,
                        .sourceType = type,
                        .cost = cost,
                        .spread = SpreadFunction(&spread)},
                       {to, from}, [&](auto& dst, auto& src) BANGCC_ALWAYS_INLINE {
      compute::pool({call.semantics, type, invocation.generation(), window,
                     result.hasValues ? dst.data : nullptr,
                     result.hasIndices ? dst.segment(dst.count - 1) : nullptr, src.data});
    });
  });
}

void operations::unpool(const CallOf<Reduction>& call, ElementType type, void* dstData,
                        const void* srcData, const Window& window, const Spread& spread) {
  invoke(call, [&](Invocation invocation) {
    const std::size_t dstBytes = checkPooling(invocation, window, type);
    const std::size_t srcBytes = outputBytes(invocation, window, window.channels, type);
    const unsigned area = window.kernelHeight * window.kernelWidth;
    invocation.require(spread.index < area, Check::BadSize,
                       "the index of {} is {}, but the window has {} places", spread.index, area);
    const auto apart = [&](const char* role, const void* data) {
      return invocation.reads(role, data, srcBytes).with(Flow::Whole, Overlap::Forbidden);
    };
    invocation.execute({},
                       {invocation.writes(dstData, dstBytes), apart("source", srcData),
                        spread.kind == Spread::AtMask ? apart("mask", spread.mask) : Operand{}},
                       [&](auto& dst, auto& src, auto& mask) {
      compute::unpool({type,
                       invocation.generation().saturates,
                       call.semantics == Reduction::Mean,
                       window,
                       {spread.kind, spread.overlap, spread.index, mask.data},
                       dst.data,
                       src.data});
    });
  });
}

}  // namespace bangcc
