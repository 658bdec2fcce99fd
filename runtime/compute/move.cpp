#include "compute/move.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "compute/element_size.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/move.cpp"
#include <hwy/foreach_target.h>

#include "compute/square-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

using Bytes = hn::ScalableTag<std::uint8_t>;
constexpr std::size_t vectorBytes = hn::MaxLanes(Bytes());
constexpr std::size_t cacheLine = 64;
constexpr std::size_t longCopy = std::size_t{16} << 10;

// Calls the function with the widest kind of vector that the count fills, if there is one.
template <class T, std::size_t Lanes = vectorBytes / sizeof(T), class Function>
HWY_INLINE void withVectorsOfAtMost(std::size_t count, Function function) {
  if (count >= Lanes) {
    function(hn::CappedTag<T, Lanes>());
  } else if constexpr (Lanes > 1) {
    withVectorsOfAtMost<T, Lanes / 2>(count, function);
  }
}

// Calls step(first) for whole vectors that cover the count. The last may overlap the one before.
template <class D, class Step>
HWY_INLINE void cover(D d, std::size_t count, Step step) {
  const std::size_t last = count - hn::Lanes(d);
  if constexpr (hn::MaxLanes(D()) * sizeof(hn::TFromD<D>) == vectorBytes) {
#pragma GCC unroll 2
    for (std::size_t at = 0; at < last; at += hn::Lanes(d)) step(at);
  } else {
    step(0);
  }
  step(last);
}

// Several stretches at once keep more reads in flight than one. Returns how much it has copied.
HWY_NOINLINE std::size_t copyInStretches(std::uint8_t* dst, const std::uint8_t* src,
                                         std::size_t size) {
  const Bytes d;
  constexpr std::size_t stretches = 5;
  // An odd number of lines, so that they do not compete for cache sets.
  const std::size_t length = (((size / stretches / cacheLine) - 1) | 1) * cacheLine;
  for (std::size_t line = 0; line < length; line += cacheLine) {
#pragma GCC unroll 20
    for (std::size_t i = 0; i < stretches * cacheLine; i += vectorBytes) {
      const std::size_t at = (i / cacheLine * length) + line + (i % cacheLine);
      hn::Store(hn::LoadU(d, src + at), d, dst + at);
    }
  }
  return stretches * length;
}

HWY_INLINE void copyCached(std::uint8_t* dst, const std::uint8_t* src, std::size_t size) {
  // A store across two cache lines costs as much as two.
  if (size > 8 * vectorBytes) {
    std::size_t done = -reinterpret_cast<std::uintptr_t>(dst) % vectorBytes;
    hn::StoreU(hn::LoadU(Bytes(), src), Bytes(), dst);
    if (size >= longCopy) done += copyInStretches(dst + done, src + done, size - done);
    dst += done;
    src += done;
    size -= done;
  }
  withVectorsOfAtMost<std::uint8_t>(size, [&](auto d) BANGCC_LAMBDA {
    cover(d, size,
          [&](std::size_t at) BANGCC_LAMBDA { hn::StoreU(hn::LoadU(d, src + at), d, dst + at); });
  });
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

// With the widest squares that fit. The last ones overlap.
template <class T, std::size_t Side = vectorBytes / sizeof(T)>
void transposeAs(T* dst, const T* src, std::size_t height, std::size_t width) {
  if constexpr (Side == 2) {
    // The long side is the inner loop.
    const bool isTall = height > width;
    const std::size_t length = std::max(height, width);
    const std::size_t dstStep = isTall ? 1 : height;
    const std::size_t srcStep = isTall ? width : 1;
    for (std::size_t line = 0; line < std::min(height, width); ++line) {
      T* out = dst + (isTall ? line * height : line);
      const T* in = src + (isTall ? line : line * width);
#pragma GCC unroll 4
      for (std::size_t i = 0; i < length; ++i)
        std::memcpy(out + (i * dstStep), in + (i * srcStep), sizeof(T));
    }
  } else if (height < Side || width < Side) {
    transposeAs<T, Side / 2>(dst, src, height, width);
  } else {
    const hn::CappedTag<T, Side> d;
    // A band of rows fills whole cache lines of the destination.
    constexpr std::size_t band = cacheLine / sizeof(T);
    for (std::size_t top = 0; top < height; top += band) {
      for (std::size_t left = 0; left < width; left += Side) {
        const std::size_t column = std::min(left, width - Side);
        for (std::size_t next = top; next < std::min(top + band, height); next += Side) {
          const std::size_t row = std::min(next, height - Side);
          const T* in = src + (row * width) + column;
          T* out = dst + (column * height) + row;
          transposeSquare(d, [&](std::size_t i) BANGCC_LAMBDA {
            return hn::LoadU(d, in + (i * width));
          }, [&](std::size_t i, auto values) BANGCC_LAMBDA {
            hn::StoreU(values, d, out + (i * height));
          });
        }
      }
    }
  }
}

void transpose(std::size_t elementSize, void* dst, const void* src, std::size_t height,
               std::size_t width) {
  if (height == 1 || width == 1) {
    std::memcpy(dst, src, height * width * elementSize);
    return;
  }
  withElementOfSize(elementSize, [&]<class T>(T) HWY_ATTR {
    transposeAs(static_cast<T*>(dst), static_cast<const T*>(src), height, width);
  });
}

// Highway cannot reverse bytes.
template <class D>
HWY_INLINE hn::Vec<D> reversed(D d, hn::Vec<D> values) {
  if constexpr (hn::MaxLanes(D()) == 1) {
    return values;
  } else if constexpr (sizeof(hn::TFromD<D>) == 1) {
    const hn::Repartition<std::uint16_t, D> words;
    const auto pairs = hn::Reverse(words, hn::BitCast(words, values));
    return hn::BitCast(d, hn::Or(hn::ShiftLeft<8>(pairs), hn::ShiftRight<8>(pairs)));
  } else {
    return hn::Reverse(d, values);
  }
}

void mirror(std::size_t elementSize, void* dst, const void* src, std::size_t height,
            std::size_t width) {
  withElementOfSize(elementSize, [&]<class T>(T) HWY_ATTR {
    withVectorsOfAtMost<T>(width, [&](auto d) BANGCC_LAMBDA {
      const std::size_t last = width - hn::Lanes(d);
      for (std::size_t first = 0; first < height * width; first += width) {
        const T* in = static_cast<const T*>(src) + first;
        T* out = static_cast<T*>(dst) + first;
        cover(d, width, [&](std::size_t at) BANGCC_LAMBDA {
          hn::StoreU(reversed(d, hn::LoadU(d, in + last - at)), d, out + at);
        });
      }
    });
  });
}

void fill(std::size_t elementSize, void* dst, std::uint64_t value, std::size_t count) {
  const auto fillWith = [&]<class T>(T) HWY_ATTR {
    withVectorsOfAtMost<T>(count, [&](auto d) BANGCC_LAMBDA {
      const auto values = hn::Set(d, static_cast<T>(value));
      T* out = static_cast<T*>(dst);
      cover(d, count, [&](std::size_t at) BANGCC_LAMBDA { hn::StoreU(values, d, out + at); });
    });
  };
  elementSize == sizeof value ? fillWith(value) : withElementOfSize(elementSize, fillWith);
}

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
BANGCC_DISPATCH(copy)
BANGCC_DISPATCH(transpose)
BANGCC_DISPATCH(mirror)
BANGCC_DISPATCH(fill)
#endif
