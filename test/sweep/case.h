// One call of an intrinsic, and the plain loop that it is timed against.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <optional>
#include <random>
#include <span>
#include <vector>

#include <bang.h>

namespace sweep {

using namespace bangcc;

// Besides a call's destination and two sources.
struct Memory {
  void* spare;
  void* gdram;
  void* wram;
};
extern Memory memory;

using Work = void (*)(void* to, const void* first, const void* second, unsigned n);

using Repeated = void (*)(void* to, const void* first, const void* second, unsigned n, long times);

// The call is then direct, as it is in a kernel.
template <auto Once>
void repeated(void* to, const void* first, const void* second, unsigned n, long times) {
  for (; times > 0; --times) {
    Once(to, first, second, n);
    __asm__ volatile("" ::: "memory");
  }
}

struct Range {
  float least = 0.1F;
  float most = 0.9F;
};

struct Case {
  ElementType from;
  ElementType to;
  Repeated ours;
  Work plain;        // null for a call that has no length
  Range range = {};  // of floating-point sources
  // Changes the sources after they are filled at random.
  void (*prepare)(void* first, void* second, unsigned n) = nullptr;
  unsigned minCount = 1;
  // Slow though its peer is, that is vector code or waits for memory.
  bool isPeerBound = false;
};

struct Entry {
  const char* name;
  const char* family;
  // Intrinsics that differ only by name have the same one.
  std::vector<Case> (*casesOn)(int arch);
};
std::span<const Entry> entries();

// What an intrinsic is instantiated with.
template <class FamilyType, auto Semantics, class Element, bool ChipSaturates>
struct Of {
  using T = Element;
  using Family = FamilyType;
  static constexpr auto semantics = Semantics;
  static constexpr Descriptor<decltype(Semantics)> descriptor = {"sweep", false, Semantics, {}};
  static constexpr bool saturates = ChipSaturates;
};

// Plain C++ has _Float16 for half, and shifts for bfloat16.
template <class T>
auto widen(T value) {
  if constexpr (std::is_same_v<T, half>) {
    return static_cast<float>(std::bit_cast<_Float16>(value.bits));
  } else if constexpr (std::is_same_v<T, bfloat16_t>) {
    return std::bit_cast<float>(std::uint32_t{value.bits} << 16);
  } else {
    return value;
  }
}
template <class T>
using Widened = decltype(widen(T()));

template <class T, bool Saturates = false>
void put(T& element, Widened<T> value) {
  if constexpr (Saturates) {
    constexpr float largest = sizeof(T) == 2 ? 65504 : __FLT_MAX__;
    value = std::max(value < largest ? value : largest, -largest);
  }
  if constexpr (std::is_same_v<T, half>) {
    element.bits = std::bit_cast<std::uint16_t>(static_cast<_Float16>(value));
  } else if constexpr (std::is_same_v<T, bfloat16_t>) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    element.bits = (std::isnan(value) ? bits | 0x400000 : bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
  } else {
    element = value;
  }
}

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 1, std::uint8_t,
                                  std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint32_t>>;

}  // namespace sweep

// The statements see `call`, `out` of type R, `a` and `b` of type T, and the count `n`.
#define WORK(R, T, ...)                                                            \
  [](void* __restrict to, const void* first, const void* second, unsigned count) { \
    [[maybe_unused]] const typename X::Family call = {X::descriptor};              \
    [[maybe_unused]] auto* const out = static_cast<R*>(to);                        \
    [[maybe_unused]] const auto* const a = static_cast<const T*>(first);           \
    [[maybe_unused]] const auto* const b = static_cast<const T*>(second);          \
    [[maybe_unused]] const std::size_t n = count;                                  \
    __VA_ARGS__;                                                                   \
  }
#define BETWEEN(R, T, ours, ...) \
  Case { elementType<T>(), elementType<R>(), repeated<WORK(R, T, ours)>, WORK(R, T, __VA_ARGS__) }
#define CASE(ours, ...) BETWEEN(T, T, ours, __VA_ARGS__)
#define WITHOUT_LENGTH(...) \
  Case { elementType<T>(), elementType<T>(), repeated<WORK(T, T, __VA_ARGS__)>, nullptr }
#define EACH for (std::size_t i = 0; i < n; ++i)
// A family that has no such function does not compile.
#define FAMILY(...)                           \
  template <class X, class T = typename X::T> \
  std::optional<Case> caseOf(const __VA_ARGS__&)
