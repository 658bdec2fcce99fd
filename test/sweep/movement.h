// The families that copy, fill or rearrange, and those that move no data.
#pragma once

#include "elementwise.h"

namespace sweep {

#define COPY_OF(source) std::memcpy(out, source, n * sizeof(T))

// Reading one place again and again would count as waiting for another core.
inline const void* eitherHalfOfGdram() {
  static std::size_t offset = 0;
  return static_cast<const char*>(memory.gdram) + (offset ^= 64 << 10);
}

FAMILY(Copy) {
  return CASE(call(out, eitherHalfOfGdram(), n * 4, GDRAM2NRAM), COPY_OF(eitherHalfOfGdram()));
}
FAMILY(Move) { return CASE(call(out, a, n * 4), COPY_OF(a)); }
FAMILY(Tiling) {
  return CASE(call(out, a, 1, 0, 1, 0, n / 32, 2, 1, 0, 1, 0, n / 32, 2, 1),
              EACH_IN_CYCLE out[i] = a[i]);
}
FAMILY(Repeat) {
  Case result = CASE(
      call(out, a, reinterpret_cast<const std::uint8_t*>(b), 16, NRAM2NRAM, n / 8), T* next = out;
      for (std::size_t i = 0; i < n / 8; ++i) {
        for (int left = reinterpret_cast<const std::uint8_t*>(b)[i]; left > 0; --left)
          next = std::copy_n(a + (4 * i), 4, next);
      });
  result.prepare = [](void*, void* second, unsigned n) { std::memset(second, 2, n / 8); };
  return result;
}

// The types of these intrinsics are their offsets'.
#define PLACES reinterpret_cast<const T*>(b)
#define PLACE static_cast<BitsOf<T>>(PLACES[i]) / 4

FAMILY(Scatter) {
  Case result =
      BETWEEN(float, float, call(out, a, PLACES, 4, NRAM2NRAM, 4, n),
              EACH X::semantics == IndexedCopy::Gather ? out[i] = a[PLACE] : out[PLACE] = a[i]);
  result.prepare = scatterOffsets<T, 4>;
  result.isPeerBound = true;
  return result;
}
FAMILY(GatherFromGdram) {
  Case result = BETWEEN(float, float, call(out, memory.gdram, PLACES, a, 4, 4, n), EACH {
    if ((reinterpret_cast<const std::uint8_t*>(a)[i / 8] >> (i % 8)) & 1)
      out[i] = static_cast<const float*>(memory.gdram)[PLACE];
  });
  result.prepare = scatterOffsets<T, 4>;
  result.isPeerBound = true;
  return result;
}

FAMILY(Fill) {
  constexpr auto rule = X::semantics;
  // The sweep runs as a BLOCK task, which has no memory core; LDRAM is filled as NRAM is.
  if (rule == FillKind::Sram || rule == FillKind::Ldram) return std::nullopt;
  return CASE(call(rule == FillKind::Gdram ? TARGET : out, n, *a),
              std::fill_n(rule == FillKind::Gdram ? TARGET : out, n, T(*a)));
}
template <class X, class T>
std::optional<Case> caseOf(const FillWith<T>& /*family*/) {
  return CASE(call(out, n, *a), std::fill_n(out, n, T(*a)));
}
FAMILY(Zero) { return CASE(call(out, n), std::memset(static_cast<void*>(out), 0, n * sizeof(T))); }
FAMILY(Generate) {
  if (X::semantics == Series::Counting)
    return CASE(call(out, n), for (int i = 0; i < static_cast<int>(n); ++i) put(out[i], i));
  Case result = CASE(call(out, n), static std::minstd_rand random; EACH put(out[i], random() >> 8));
  result.to = ElementType::Other;  // so the results are not compared
  return result;
}

FAMILY(Load) {
  if (X::semantics == Space::Gdram)
    return WITHOUT_LENGTH(*out = call(static_cast<const T*>(eitherHalfOfGdram())));
  return X::semantics == Space::Nram ? std::optional(WITHOUT_LENGTH(*out = call(a))) : std::nullopt;
}
FAMILY(Store) {
  if (X::semantics == Space::Gdram) return WITHOUT_LENGTH(call(TARGET, *a));
  return X::semantics == Space::Nram ? std::optional(WITHOUT_LENGTH(call(out, *a))) : std::nullopt;
}
FAMILY(SpaceTest) { return WITHOUT_LENGTH(*out = call(a)); }
FAMILY(CoreTest) { return WITHOUT_LENGTH(*out = call()); }
FAMILY(Prefetch) { return WITHOUT_LENGTH(call(memory.gdram, 128)); }
FAMILY(PipelineSync) { return WITHOUT_LENGTH(call()); }
FAMILY(PartialPipelineSync) { return WITHOUT_LENGTH(call()); }
FAMILY(BarrierSync) { return WITHOUT_LENGTH(call()); }
FAMILY(CountedBarrierSync) { return WITHOUT_LENGTH(call(1, 1)); }
FAMILY(Lock) {
  return X::semantics == LockAction::Acquire
             ? std::optional(
                   WITHOUT_LENGTH(call(0, 0), Lock{{"", false, LockAction::Release, {}}}(0, 0)))
             : std::nullopt;
}

// A matrix that is neither square nor a multiple of a vector wide, unless it is tiny.
constexpr std::size_t widthFor(std::size_t n) { return n < 1024 ? 8 : 120; }
#define EACH_IN_MATRIX                \
  const std::size_t w = widthFor(n);  \
  const std::size_t h = n / w;        \
  for (std::size_t y = 0; y < h; ++y) \
    for (std::size_t x = 0; x < w; ++x)

FAMILY(Rearrange) {
  constexpr auto layout = X::semantics;
  return CASE(
      call(out, a, n / widthFor(n), widthFor(n)),
      EACH_IN_MATRIX out[layout == Layout::Transpose   ? (x * h) + y
                         : layout == Layout::Mirror    ? (y * w) + (w - 1 - x)
                         : layout == Layout::Rotate90  ? (x * h) + (h - 1 - y)
                         : layout == Layout::Rotate180 ? (h * w) - 1 - ((y * w) + x)
                                                       : ((w - 1 - x) * h) + y] = a[(y * w) + x]);
}
FAMILY(Reshape) {
  constexpr std::size_t side = 64 / sizeof(T);
  Case result =
      CASE(call(out, a, 1, n / side, 1, side), const std::size_t pixels = n / side;
           for (std::size_t y = 0; y < pixels; ++y) for (std::size_t x = 0; x < side; ++x) {
             X::semantics == Layout::ToNchw ? out[(x * pixels) + y] = a[(y * side) + x]
                                            : out[(y * side) + x] = a[(x * pixels) + y];
           });
  if (X::semantics == Layout::Filters) {
    // Each of 16 lanes has four of the 64 filters, in order.
    result = CASE(call(out, a, 64, 1, 1, n / 64), for (std::size_t at = 0; at < n; at += n / 64)
                                                      std::copy_n(a + at, n / 64, out + at));
  }
  result.minCount = 64 * side;
  return result;
}
FAMILY(Pad) {
  return CASE(call(out, a, 1, n / widthFor(n), widthFor(n) - 2, 0, 1), EACH_IN_MATRIX {
    if (x == 0) {
      out[y * w] = out[(y * w) + w - 1] = T(0);
      std::copy_n(a + (y * (w - 2)), w - 2, out + (y * w) + 1);
    }
    break;
  });
}

}  // namespace sweep
