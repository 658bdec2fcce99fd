// Intrinsics that rearrange elements. None can work in place.
#include <cstring>

#include "compute/conv.h"
#include "compute/move.h"
#include "ops/invocation.h"

namespace bangcc {
namespace {

// Whether a byte is defined moves with it.
template <class Move>
BANGCC_INLINE void arrange(Invocation invocation, void* dstData, const void* srcData,
                           std::size_t bytes, Overlap overlap, Move move) {
  invocation.execute({.spread = SpreadFunction(&move)},
                     {invocation.writes(dstData, bytes),
                      invocation.reads("source", srcData, bytes).with(Flow::Custom, overlap)},
                     [&](auto& dst, auto& src) BANGCC_ALWAYS_INLINE { move(dst.data, src.data); });
}

// Fills what lies before, between and after some rows, which are to be written next.
void fillAround(Bytes all, std::size_t size, std::uint64_t value, std::size_t corner,
                std::size_t rowBytes, std::size_t pitch, std::size_t rows) {
  const auto fill = [&](std::size_t begin, std::size_t end) {
    if (begin != end)
      compute::fill(size, all.begin + begin, value, (end - begin) >> std::countr_zero(size));
  };
  const std::size_t lastRow = corner + ((rows - 1) * pitch);
  std::array<std::uint64_t, 4> pattern;
  fill(0, corner);
  fill(lastRow + rowBytes, all.size());
  if (pitch - rowBytes > sizeof pattern || rowBytes < sizeof pattern) {
    for (std::size_t at = corner; at < lastRow; at += pitch) fill(at + rowBytes, at + pitch);
    return;
  }
  // A narrow gap takes one store, which runs into the next row.
  compute::fill(size, pattern.data(), value, sizeof pattern / size);
  for (std::size_t at = corner; at < lastRow; at += pitch)
    std::memcpy(all.begin + at + rowBytes, &pattern, sizeof pattern);
}

}  // namespace

void operations::rearrange(const CallOf<Layout>& call, ElementType type, void* dstData,
                           const void* srcData, unsigned height, unsigned width) {
  const Layout layout = call.semantics;
  invoke(call, [&](Invocation invocation) {
    const std::size_t size = sizeOf(type);
    invocation.requireCount("height", height);
    invocation.requireCount("width", width);
    invocation.requireMultiple("height", height * size, "bytes",
                               layout == Layout::Transpose || layout == Layout::Mirror
                                   ? &Generation::matrixSideMultiple
                                   : &Generation::vectorLengthMultiple);
    invocation.requireMultiple("width", width * size, "bytes",
                               layout == Layout::Transpose ? &Generation::matrixSideMultiple
                                                           : &Generation::vectorLengthMultiple);
    const std::size_t bytes = invocation.tensorBytes({height, width}, type);
    // Transposing a single row or column moves no element.
    const bool movesNothing = layout == Layout::Transpose && (height == 1 || width == 1);
    arrange(invocation, dstData, srcData, bytes,
            movesNothing ? Overlap::ReadFirst : Overlap::Forbidden,
            [&](std::byte* out, std::byte* in) {
      if (layout == Layout::Transpose) {
        compute::transpose(size, out, in, height, width);
      } else if (layout == Layout::Mirror) {
        compute::mirror(size, out, in, height, width);
      } else if (layout == Layout::Rotate180) {
        compute::mirror(size, out, in, 1, bytes / size);
      } else if (std::byte* halfway = invocation.scratch(bytes); layout == Layout::Rotate90) {
        compute::transpose(size, halfway, in, height, width);
        compute::mirror(size, out, halfway, width, height);
      } else {
        compute::mirror(size, halfway, in, height, width);
        compute::transpose(size, out, halfway, height, width);
      }
    });
  });
}

void operations::reshape(const CallOf<Layout>& call, ElementType type, void* dstData,
                         const void* srcData, unsigned n, unsigned h, unsigned w, unsigned c) {
  const Layout layout = call.semantics;
  invoke(call, [&](Invocation invocation) {
    const std::size_t size = sizeOf(type);
    for (const unsigned side : {n, h, w, c}) invocation.requireCount("dimension", side);
    const std::size_t bytes = invocation.tensorBytes({n, h, w, c}, type);
    const std::size_t itemBytes = bytes / n;
    const std::size_t pixels = std::size_t{h} * w;
    if (layout == Layout::Filters) {
      invocation.requireMultiple("filter count", n, "filters", compute::filtersPerRound);
      invocation.requireMultiple("filter size", itemBytes, "bytes",
                                 std::max(32U, invocation.generation().vectorLengthMultiple));
    } else {
      invocation.requireMultiple("height times width", pixels * size, "bytes", 64);
      invocation.requireMultiple("channel count", c * size, "bytes", 64);
    }
    const std::size_t lanes = invocation.wramLanes();
    arrange(invocation, dstData, srcData, bytes, Overlap::Forbidden,
            [&](std::byte* out, const std::byte* items) {
      for (std::size_t item = 0; item < n; ++item) {
        const std::byte* in = items + (item * itemBytes);
        if (layout == Layout::Filters) {
          using compute::WeightLayout;
          const std::size_t place =
              (WeightLayout::laneOf(item, lanes) * (n / lanes)) + WeightLayout::rowOf(item, lanes);
          std::memcpy(out + (place * itemBytes), in, itemBytes);
        } else {
          const bool toNhwc = layout == Layout::ToNhwc;
          compute::transpose(size, out + (item * itemBytes), in, toNhwc ? c : pixels,
                             toNhwc ? pixels : c);
        }
      }
    });
  });
}

void operations::pad(const Call& call, ElementType type, void* dstData, const void* srcData,
                     unsigned channels, unsigned height, unsigned width, const Padding& padding) {
  invoke(call, [&](Invocation invocation) {
    for (const unsigned side : {channels, height, width})
      invocation.requireCount("dimension", side);
    for (const unsigned side : {padding.top, padding.bottom, padding.left, padding.right}) {
      if (side != 0) invocation.requireCount("padding", side, 1 << 24);
    }
    invocation.require(
        padding.top + height + padding.bottom > 1 || padding.left + padding.right == 0,
        Check::BadSize, "{} cannot pad a single row on the left or right");
    const std::size_t pixelBytes = channels * sizeOf(type);
    const Operand image = invocation.reads("source", srcData,
                                           invocation.tensorBytes({height, width, channels}, type));
    const unsigned paddedWidth = padding.left + width + padding.right;
    const Operand padded = invocation.writes(
        dstData, invocation.tensorBytes(
                     {padding.top + height + padding.bottom, paddedWidth, channels}, type));
    invocation.requireMultiple("row", width * pixelBytes, "bytes",
                               &Generation::vectorLengthMultiple);
    invocation.requireMultiple("left padding", padding.left * pixelBytes, "bytes",
                               &Generation::vectorLengthMultiple);
    invocation.requireMultiple("right padding", padding.right * pixelBytes, "bytes",
                               &Generation::vectorLengthMultiple);

    const std::size_t corner =
        ((std::size_t{padding.top} * paddedWidth) + padding.left) * pixelBytes;
    const auto copyRows = [&](std::byte* out, std::byte* in) {
      compute::copy({out + corner, static_cast<std::ptrdiff_t>(paddedWidth * pixelBytes)},
                    {in, static_cast<std::ptrdiff_t>(width * pixelBytes)}, width * pixelBytes,
                    height, false);
    };
    invocation.execute({.spread = SpreadFunction(&copyRows)},
                       {padded, image.with(Flow::Custom, Overlap::Forbidden)},
                       [&](auto& dst, auto& src) {
      fillAround(dst.hull(), sizeOf(type), padding.value, corner, width * pixelBytes,
                 paddedWidth * pixelBytes, height);
      copyRows(dst.data, src.data);
    });
  });
}

}  // namespace bangcc
