#include "compute/move.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "compute/element_size.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/move.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Bytes = hn::ScalableTag<std::uint8_t>;
constexpr std::size_t vectorBytes = hn::MaxLanes(Bytes());
constexpr std::size_t cacheLine = 64;

HWY_INLINE void copyCached(std::uint8_t* dst, const std::uint8_t* src, std::size_t size) {
  const Bytes d;
  if (size < vectorBytes) {
    if (size != 0) std::memcpy(dst, src, size);
    return;
  }
  // The first and last vectors may overlap the aligned ones between them.
  hn::StoreU(hn::LoadU(d, src), d, dst);
  std::size_t at = vectorBytes - (reinterpret_cast<std::uintptr_t>(dst) % vectorBytes);
  for (; at + vectorBytes < size; at += vectorBytes) hn::Store(hn::LoadU(d, src + at), d, dst + at);
  hn::StoreU(hn::LoadU(d, src + size - vectorBytes), d, dst + size - vectorBytes);
}

// Only whole cache lines are worth streaming.
HWY_INLINE void copyStreaming(std::uint8_t* dst, const std::uint8_t* src, std::size_t size) {
  const Bytes d;
  const std::size_t head = std::min(size, -reinterpret_cast<std::uintptr_t>(dst) % cacheLine);
  const std::size_t end = head + ((size - head) / cacheLine * cacheLine);
  copyCached(dst, src, head);
  for (std::size_t at = head; at < end; at += vectorBytes)
    hn::Stream(hn::LoadU(d, src + at), d, dst + at);
  copyCached(dst + end, src + end, size - end);
}

void copy(Strided dst, Strided src, std::size_t size, std::size_t count, bool streams) {
  if (dst.stride == src.stride && dst.stride == static_cast<std::ptrdiff_t>(size)) {
    size *= count;
    count = 1;
  }
  for (std::ptrdiff_t index = 0; index < static_cast<std::ptrdiff_t>(count); ++index) {
    auto* to = reinterpret_cast<std::uint8_t*>(dst.data + (index * dst.stride));
    const auto* from = reinterpret_cast<const std::uint8_t*>(src.data + (index * src.stride));
    if (streams) {
      copyStreaming(to, from, size);
    } else {
      copyCached(to, from, size);
    }
  }
}

// Transposes a square of 16-byte rows: each round of interleaving rotates the bits of an element's
// index by one.
template <class T>
HWY_INLINE void transposeSquare(T* dst, const T* src, std::size_t height, std::size_t width) {
  const hn::Full128<T> d;
  constexpr std::size_t side = 16 / sizeof(T);
  std::array<hn::Vec<decltype(d)>, side> rows;
  for (std::size_t i = 0; i < side; ++i) rows[i] = hn::LoadU(d, src + (i * width));
#pragma GCC unroll 4
  for (std::size_t round = 1; round < side; round *= 2) {
    const auto before = rows;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < side / 2; ++i) {
      rows[2 * i] = hn::InterleaveLower(d, before[i], before[i + (side / 2)]);
      rows[(2 * i) + 1] = hn::InterleaveUpper(d, before[i], before[i + (side / 2)]);
    }
  }
  for (std::size_t i = 0; i < side; ++i) hn::StoreU(rows[i], d, dst + (i * height));
}

template <class T>
void transposeAs(void* to, const void* from, std::size_t height, std::size_t width) {
  auto* dst = static_cast<T*>(to);
  const auto* src = static_cast<const T*>(from);
  constexpr std::size_t side = 16 / sizeof(T);
  if (height < side || width < side) {
    for (std::size_t row = 0; row < height; ++row) {
      for (std::size_t column = 0; column < width; ++column) {
        std::memcpy(dst + (column * height) + row, src + (row * width) + column, sizeof(T));
      }
    }
    return;
  }
  // A band of rows fills whole cache lines of the destination. The last squares overlap.
  constexpr std::size_t band = cacheLine / sizeof(T);
  for (std::size_t top = 0; top < height; top += band) {
    for (std::size_t left = 0; left < width; left += side) {
      const std::size_t column = std::min(left, width - side);
      for (std::size_t next = top; next < std::min(top + band, height); next += side) {
        const std::size_t row = std::min(next, height - side);
        transposeSquare(dst + (column * height) + row, src + (row * width) + column, height, width);
      }
    }
  }
}

void transpose(std::size_t elementSize, void* dst, const void* src, std::size_t height,
               std::size_t width) {
  if (height == 1 || width == 1) {
    std::memcpy(dst, src, height * width * elementSize);
  } else {
    withElementOfSize(elementSize,
                      [&]<class T>(T) HWY_ATTR { transposeAs<T>(dst, src, height, width); });
  }
}

void mirror(std::size_t elementSize, void* dst, const void* src, std::size_t height,
            std::size_t width) {
  withElementOfSize(elementSize, [&]<class T>(T) HWY_ATTR {
    for (std::size_t first = 0; first < height * width; first += width) {
      const T* HWY_RESTRICT in = static_cast<const T*>(src) + first;
      T* HWY_RESTRICT out = static_cast<T*>(dst) + first;
      for (std::size_t i = 0; i < width; ++i) out[i] = in[width - 1 - i];
    }
  });
}

void fill(std::size_t elementSize, void* dst, std::uint64_t value, std::size_t count) {
  withElementOfSize(elementSize, [&]<class T>(T) HWY_ATTR {
    std::fill_n(static_cast<T*>(dst), count, static_cast<T>(value));
  });
}

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bangcc::compute {

HWY_EXPORT(copy);
HWY_EXPORT(transpose);
HWY_EXPORT(mirror);
HWY_EXPORT(fill);

void mirror(std::size_t elementSize, void* dst, const void* src, std::size_t height,
            std::size_t width) {
  HWY_DYNAMIC_DISPATCH(mirror)(elementSize, dst, src, height, width);
}

void fill(std::size_t elementSize, void* dst, std::uint64_t value, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(fill)(elementSize, dst, value, count);
}

void copy(Strided dst, Strided src, std::size_t size, std::size_t count, bool streams) {
  HWY_DYNAMIC_DISPATCH(copy)(dst, src, size, count, streams);
}

void transpose(std::size_t elementSize, void* dst, const void* src, std::size_t height,
               std::size_t width) {
  HWY_DYNAMIC_DISPATCH(transpose)(elementSize, dst, src, height, width);
}

}  // namespace bangcc::compute
#endif
