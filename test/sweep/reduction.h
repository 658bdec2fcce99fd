// The families that select, reduce, pool or multiply.
#pragma once

#include <numeric>

#include "elementwise.h"

namespace sweep {

template <class T>
void zeroHalf(void* /*first*/, void* second, unsigned n) {
  std::minstd_rand random(1);
  EACH if (random() % 64 < 32) static_cast<T*>(second)[i] = T(0);
}
template <class T>
std::optional<Case> withMask(Case result) {
  result.prepare = zeroHalf<T>;
  return result;
}

inline bool bitAt(const void* bits, std::size_t index) {
  return ((static_cast<const std::uint8_t*>(bits)[index / 8] >> (index % 8)) & 1) != 0;
}

template <class Test>
void packBits(void* bits, std::size_t n, Test test) {
  for (std::size_t at = 0; at < n / 8; ++at) {
    std::uint8_t byte = 0;
    for (std::size_t bit = 0; bit < 8; ++bit) byte |= (test((8 * at) + bit) ? 1 : 0) << bit;
    static_cast<std::uint8_t*>(bits)[at] = byte;
  }
}

// Without a branch, which a random mask would defeat.
template <class T, class Test>
void keepIf(void* to, std::size_t headerBytes, const T* a, std::size_t n, Test test) {
  auto* out = reinterpret_cast<T*>(static_cast<char*>(to) + headerBytes);
  unsigned kept = 0;
  EACH {
    out[kept] = a[i];
    kept += test(i) ? 1 : 0;
  }
  out[kept] = T(0);
  std::memcpy(to, &kept, std::min<std::size_t>(headerBytes, 4));
}

#define HEADER_BYTES (isCounted(X::semantics) ? 128 : 0)
#define AT(...) [&](std::size_t i) { return __VA_ARGS__; }

FAMILY(Filter) {
  return withMask<T>(
      CASE(call(out, a, b, n), keepIf(out, HEADER_BYTES, a, n, AT(widen(b[i]) != 0))));
}
FAMILY(FilterByBits) {
  return CASE(call(out, a, b, n), keepIf(out, HEADER_BYTES, a, n, AT(bitAt(b, i))));
}
FAMILY(CompareAndFilter) {
  return CASE(call(CMP_LT, out, a, b, n), keepIf(out, 4, a, n, AT(widen(a[i]) < widen(b[i]))));
}
FAMILY(CompareToBits) {
  Case result =
      CASE(call(out, a, b, n),
           packBits(out, n, AT(plainly(Tag<X::semantics>(), widen(a[i]), widen(b[i]), 0) != 0)));
  result.to = ElementType::Uint8;
  return result;
}
FAMILY(ReduceToBits) {
  return withMask<T>(CASE(call(out, b, 1, 1, n / 32, 32), packBits(out, n, AT(b[i] != 0))));
}
FAMILY(ExpandBits) { return CASE(call(out, a, 1, 1, n / 32, 32), EACH out[i] = bitAt(a, i)); }
FAMILY(MaskMove) {
  return BETWEEN(char, char, call(out, a, b, n), EACH out[i] = bitAt(b, i) ? a[i] : out[i]);
}
FAMILY(ScalarBitCount) { return WITHOUT_LENGTH(*out = call(*a)); }

template <Tally Kind, class T>
unsigned tallyOf(const T* a, std::size_t n) {
  unsigned result = 0;
  if constexpr (Kind == Tally::SetBits) {
    EACH result += std::popcount(std::bit_cast<BitsOf<T>>(a[i]));
  } else if constexpr (Kind == Tally::Nonzero) {
    EACH result += widen(a[i]) != 0 ? 1 : 0;
  } else {
    for (; result < n && widen(a[Kind == Tally::First ? result : n - 1 - result]) == 0;) ++result;
  }
  return Kind == Tally::Last ? n - 1 - result : result;
}

FAMILY(Count) {
  Case result = BETWEEN(unsigned, T, *out = call(a, n), *out = tallyOf<X::semantics>(a, n));
  result.to = ElementType::Uint8;
  result.prepare = [](void* first, void*, unsigned n) {
    if (X::semantics == Tally::First || X::semantics == Tally::Last)
      EACH static_cast<T*>(first)[i] = T(i == n / 2 ? 1 : 0);
  };
  return result;
}
FAMILY(LookUp) {
  Case result = CASE(call(out, reinterpret_cast<const BitsOf<T>*>(b), a, n, 256), EACH {
    if (const auto index = std::bit_cast<BitsOf<T>>(b[i]); index < 256) out[i] = a[index];
  });
  result.prepare = [](void*, void* second, unsigned n) {
    EACH static_cast<BitsOf<T>*>(second)[i] = i * 7919 % 256;
  };
  result.isPeerBound = true;
  return result;
}

template <Reduction Which>
float keyOf(float value) {
  if (comparesMagnitudes(Which)) value = std::fabs(value);
  return static_cast<int>(Which) % 2 == 0 ? value : -value;
}
template <Reduction Which>
bool replaces(float next, float best) {
  const bool takesNan = Which == Reduction::MaxOrNan || Which == Reduction::MinOrNan;
  return keyOf<Which>(next) > keyOf<Which>(best) ||
         (std::isnan(next) != std::isnan(best) && std::isnan(next) == takesNan);
}

FAMILY(Search) {
  return CASE(
      call(out, a, n), unsigned best = 0; float value = widen(a[0]); EACH {
        if (replaces<X::semantics>(widen(a[i]), value)) {
          value = widen(a[i]);
          best = i;
        }
      } * out = a[best];
      std::memcpy(static_cast<void*>(out + 1), &best, 4));
}

template <class T>
float sumOf(const T* a, std::size_t n) {
  float sum = 0;
  EACH sum += widen(a[i]);
  return sum;
}

FAMILY(Total) { return CASE(*out = call(a, n), put(*out, sumOf(a, n))); }
FAMILY(SumBlocks) {
  return CASE(call(out, a, n), for (std::size_t at = 0; at < n; at += period<T>)
                                   put(out[at], sumOf(a + at, period<T>)));
}

// Windows of 2 x 2 pixels, over an image two pixels wide. The shape is not known as the peer is
// built.
template <class T>
std::size_t channelsFor(std::size_t n) {
  return std::min<std::size_t>(n / 4, 256 / sizeof(T));
}
#define WINDOW channelsFor<T>(n), n / channelsFor<T>(n) / 2, 2, 2, 2, 2, 2
#define EACH_WINDOW                             \
  const std::size_t c = channelsFor<T>(n);      \
  for (std::size_t at = 0; at < n / 4; at += c) \
    for (std::size_t i = at, corner = 4 * at; i < at + c; ++i, ++corner)

template <Reduction Which, class T>
void poolPlainly(T* __restrict values, BitsOf<T>* __restrict indices, const T* a, std::size_t n) {
  EACH_WINDOW {
    float result = widen(a[corner]);
    BitsOf<T> index = 0;
    for (BitsOf<T> place = 1; place < 4; ++place) {
      const float next = widen(a[corner + (place * c)]);
      const bool isBetter = replaces<Which>(next, result);
      index = isBetter ? place : index;
      result = adds(Which) ? result + next : isBetter ? next : result;
    }
    if (values != nullptr) put(values[i], Which == Reduction::Mean ? result / 4 : result);
    if (indices != nullptr) indices[i] = index;
  }
}
#define POOL(values, indices) poolPlainly<X::semantics, T>(values, indices, a, n)

FAMILY(Pool) { return CASE(call(out, a, WINDOW), POOL(out, nullptr)); }
FAMILY(PoolIndex) { return BETWEEN(BitsOf<T>, T, call(out, a, WINDOW), POOL(nullptr, out)); }
FAMILY(PoolValueAndIndex) {
  return CASE(call(out, a, WINDOW, n / 4 * sizeof(T)),
              POOL(out, reinterpret_cast<BitsOf<T>*>(out + (n / 4))));
}

#define SPREAD(...)                                 \
  for (std::size_t place = 0; place < 4; ++place) { \
    EACH_WINDOW {                                   \
      T& element = out[corner + (place * c)];       \
      __VA_ARGS__;                                  \
    }                                               \
  }
#define MASK reinterpret_cast<const BitsOf<T>*>(b)

FAMILY(PoolGradient) {
  return CASE(call(out, a, WINDOW),
              SPREAD(put(element, widen(element) +
                                      (widen(a[i]) / (X::semantics == Reduction::Mean ? 4 : 1)))));
}
FAMILY(Unpool) { return CASE(call(out, a, WINDOW, 1), SPREAD(element = place == 1 ? a[i] : T(0))); }
FAMILY(MaxPoolGradient) {
  Case result = CASE(call(out, a, MASK, WINDOW),
                     SPREAD(put(element, widen(element) + (MASK[i] == place ? widen(a[i]) : 0))));
  result.prepare = [](void*, void* second, unsigned n) {
    EACH static_cast<BitsOf<T>*>(second)[i] = i * 7919 % 4;
  };
  return result;
}

// Every filter is the start of b.
template <class T>
void loadFilters(void* /*first*/, void* second, unsigned /*n*/) {
  constexpr int laneBytes = (512 << 10) / 16;
  const Copy copy = {{"__memcpy", false, noSemantics, {}}};
  constexpr unsigned size = bytesOf(64, elementType<T>());
  for (unsigned at = 0; at < laneBytes; at += size)
    copy(static_cast<char*>(memory.wram) + at, second, size, NRAM2WRAM, laneBytes, 0, 15);
}

template <class T>
auto termAt(const T* elements, std::size_t index) {
  if constexpr (std::is_same_v<T, int4x2_t>) {
    return static_cast<std::int8_t>(elements[index / 2].value << (index % 2 == 0 ? 4 : 0)) >> 4;
  } else {
    return widen(elements[index]);
  }
}

// The peer reads its filters from WRAM too, or the compiler would find that they are all alike.
template <class T>
const T* filterAt(std::size_t index, std::size_t bytes) {
  return reinterpret_cast<const T*>(static_cast<const char*>(memory.wram) +
                                    (index / 4 % 16 * (32 << 10)) +
                                    (((index / 64 * 4) + (index % 4)) * bytes));
}

template <class T>
float dot(const T* a, const T* filter, std::size_t n) {
  decltype(+termAt(a, 0)) sum = 0;
  EACH sum += termAt(a, i) * termAt(filter, i);
  return sum;
}

// Rows of 64 elements, each by so many filters.
template <class T>
void multiplyPlainly(float* out, const T* a, std::size_t rows, std::size_t filters,
                     const float* addend) {
  constexpr std::size_t bytes = bytesOf(64, elementType<T>());
  for (std::size_t at = 0; at < rows * filters; ++at) {
    out[at] = dot(a + (at / filters * bytes / sizeof(T)), filterAt<T>(at % filters, bytes), 64) +
              (addend == nullptr ? 0 : addend[at]);
  }
}

// Only integers come with a position.
template <class T, class Family, class... Arguments>
void callProduct(const Family& call, Arguments... arguments) {
  if constexpr (isFloat(elementType<T>())) {
    call(arguments...);
  } else {
    call(arguments..., 0);
  }
}

#define FILTERS static_cast<const T*>(memory.wram)
#define PARTIAL static_cast<const float*>(memory.spare)
#define PRODUCT(ours, ...)                                             \
  if constexpr (std::is_unsigned_v<T>) {                               \
    return std::nullopt;                                               \
  } else {                                                             \
    Case result = BETWEEN(float, T, callProduct<T> ours, __VA_ARGS__); \
    result.prepare = loadFilters<T>;                                   \
    result.isPeerBound = true;                                         \
    result.minCount = 64;                                              \
    return result;                                                     \
  }

FAMILY(Conv){PRODUCT((call, out, a, FILTERS, 64, n / 64, 1, 1, 1, 1, 1, 64),
                     multiplyPlainly(out, a, n / 64, 64, nullptr))} FAMILY(ConvPartial){
    PRODUCT((call, out, a, FILTERS, PARTIAL, 64, n / 64, 1, 1, 1, 1, 1, 64),
            multiplyPlainly(out, a, n / 64, 64, PARTIAL))} FAMILY(Matmul){
    PRODUCT((call, out, a, FILTERS, n / 64, 64, 64),
            multiplyPlainly(out, a, n / 64, 64, nullptr))} FAMILY(Mlp) {
  PRODUCT((call, out, a, FILTERS, std::max<std::size_t>(n / 64, 1), 64),
          multiplyPlainly(out, a, 1, n / 64, nullptr))
}

template <class T>
void loadRows(void* /*first*/, void* second, unsigned /*n*/) {
  Copy{{"__memcpy", false, noSemantics, {}}}(memory.wram, second, 64 * 64, NRAM2WRAM);
}

FAMILY(Histogram) {
  constexpr std::size_t width = 64 / sizeof(T);
  Case result =
      BETWEEN(float, T, call(out, a, FILTERS, n), for (std::size_t bin = 0; bin < 64; ++bin) {
        const T* row = filterAt<T>(bin, 64);
        unsigned matches = 0;
        for (std::size_t at = 0; at < n; at += width) {
          for (std::size_t i = 0; i < width; ++i)
            matches += widen(a[at + i]) == widen(row[i]) ? 1 : 0;
        }
        out[bin] = matches;
      });
  result.prepare = loadRows<T>;
  result.isPeerBound = true;
  result.minCount = width;
  return result;
}
FAMILY(Integral) {
  constexpr std::size_t width = 64 / sizeof(T);
  Case result = BETWEEN(float, T, call(out, a, FILTERS, n), double last = 0;
                        for (std::size_t at = 0; at < n; at += width) {
                          for (std::size_t i = 0; i < width; ++i)
                            out[at + i] = last + dot(a + at, filterAt<T>(i, 64), width);
                          last += dot(a + at, filterAt<T>(width - 1, 64), width);
                        });
  result.prepare = loadRows<T>;
  result.isPeerBound = true;
  result.minCount = width;
  return result;
}

}  // namespace sweep
