// The conversions. Their peers round in the same mode and saturate, as plain C++ would.
#pragma once

#include <limits>

#include "case.h"

namespace sweep {

template <Rounding Mode, class W>
W wholeNumber(W x) {
  switch (Mode) {
    case Rounding::NearestEven: return std::nearbyint(x);
    case Rounding::TowardZero: return x;
    case Rounding::Down: return std::floor(x);
    case Rounding::Up: return std::ceil(x);
    case Rounding::AwayFromZero: return std::copysign(std::ceil(std::fabs(x)), x);
    case Rounding::NearestAway: return std::round(x);
    case Rounding::NearestUp: return std::floor(x) + (x - std::floor(x) >= W{0.5} ? 1 : 0);
  }
}

template <class To>
using StoredBits = BitsOf<typename To::Storage>;

// Rounds to nearest, and then takes a step if that went the wrong way.
template <class To, Rounding Mode, class W>
void roundFloat(typename To::Storage& out, W x) {
  using T = To::Storage;
  constexpr StoredBits<To> step = To::type == ElementType::Tf32 ? 0x2000 : 1;
  auto& bits = reinterpret_cast<StoredBits<To>&>(out);
  put(out, static_cast<float>(x));
  if (To::type == ElementType::Tf32) bits = (bits + 0xfff + ((bits >> 13) & 1)) & -step;
  if (Mode == Rounding::NearestEven) return;
  const W error = std::fabs(x) - std::fabs(widen(out));
  const StoredBits<To> inner = bits - (error < 0 ? step : 0);
  const StoredBits<To> outer = bits + (error > 0 ? step : 0);
  const bool isTie = W{widen(std::bit_cast<T>(outer))} - x == x - widen(std::bit_cast<T>(inner));
  switch (Mode) {
    case Rounding::TowardZero: bits = inner; break;
    case Rounding::AwayFromZero: bits = outer; break;
    case Rounding::Down: bits = x < 0 ? outer : inner; break;
    case Rounding::Up: bits = x < 0 ? inner : outer; break;
    default: bits = !isTie ? bits : Mode == Rounding::NearestUp && x < 0 ? inner : outer;
  }
}

template <class To, Rounding Mode, class W>
auto roundInteger(W x) {
  constexpr bool isNibble = To::type == ElementType::Int4;
  using T = std::conditional_t<isNibble, std::int8_t, typename To::Storage>;
  constexpr T least = isNibble ? -8 : std::numeric_limits<T>::min();
  constexpr T most = isNibble ? 7 : std::numeric_limits<T>::max();
  if constexpr (std::is_integral_v<W>) {
    return static_cast<T>(std::clamp<std::int32_t>(x, least, most));
  } else if constexpr (sizeof(T) == 4) {
    return std::isnan(x)               ? 0
           : x >= static_cast<W>(most) ? most
                                       : static_cast<T>(std::max<W>(wholeNumber<Mode>(x), least));
  } else {
    return static_cast<T>(std::isnan(x) ? 0 : std::clamp<W>(wholeNumber<Mode>(x), least, most));
  }
}

constexpr int position = -2;

template <class From, class To>
constexpr bool scales =
    (isFloat(From::type) && To::hasPosition) || (isFloat(To::type) && From::hasPosition);

template <class From, class To>
constexpr bool isExact =
    From::type != ElementType::Int32 && From::type != ElementType::Uint32 &&
    (isFloat(To::type) ? To::type == ElementType::Float || bitsOf(From::type) <= 8
                       : !isFloat(From::type));

template <class From, class To, Rounding Mode, bool Scales, class Value>
auto converted(Value value) {
  using W = std::conditional_t<std::is_integral_v<Value> && sizeof(Value) == 4 &&
                                   Mode != Rounding::NearestEven,
                               double, float>;
  constexpr W scale = !Scales ? 1 : isFloat(To::type) ? 0.25 : 4;
  if constexpr (From::type == ElementType::Tf32)
    value = std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & 0xffffe000);
  if constexpr (isFloat(To::type)) {
    typename To::Storage result;
    roundFloat<To, Mode>(result, scale * static_cast<W>(widen(value)));
    return result;
  } else if constexpr (isFloat(From::type)) {
    return roundInteger<To, Mode>(scale * widen(value));
  } else {
    return roundInteger<To, Mode>(value);
  }
}

// Nibbles go a pair at a time.
template <class From, class To, Rounding Mode, bool Scales>
void convertPlainly(void* __restrict to, const void* from, const void* /*second*/, unsigned count) {
  auto* out = static_cast<To::Storage*>(to);
  const auto* in = static_cast<const From::Storage*>(from);
  const auto convert = [](auto value) { return converted<From, To, Mode, Scales>(value); };
  const std::size_t n = bitsOf(From::type) == 4 || bitsOf(To::type) == 4 ? count / 2 : count;
  EACH {
    if constexpr (From::type == ElementType::Int4) {
      out[2 * i] =
          convert(static_cast<std::int8_t>(static_cast<std::int8_t>(in[i].value << 4) >> 4));
      out[(2 * i) + 1] =
          convert(static_cast<std::int8_t>(static_cast<std::int8_t>(in[i].value) >> 4));
    } else if constexpr (To::type == ElementType::Int4) {
      out[i].value = (convert(in[2 * i]) & 15) | (convert(in[(2 * i) + 1]) << 4);
    } else {
      out[i] = convert(in[i]);
    }
  }
}

template <class X, class From, class To>
void convert(void* to, const void* from, const void* /*second*/, unsigned n) {
  const Conversion<From, To> call = {X::descriptor};
  auto* out = static_cast<To::Storage*>(to);
  const auto* in = static_cast<const From::Storage*>(from);
  if constexpr (call.positions == 0) call(out, in, n);
  if constexpr (call.positions == 1) call(out, in, n, scales<From, To> ? position : 0);
  if constexpr (call.positions == 2) call(out, in, n, position, position);
}

template <class X, class From, class To>
std::optional<Case> caseOf(const Conversion<From, To>& /*family*/) {
  constexpr Rounding mode = isExact<From, To> || (!isFloat(From::type) && !isFloat(To::type))
                                ? Rounding::NearestEven
                                : X::semantics;
  return Case{From::type,
              To::type,
              repeated<convert<X, From, To>>,
              convertPlainly<From, To, mode, scales<From, To>>,
              {-7, 7}};
}

template <class X, class From, class To>
std::optional<Case> caseOf(const Cast<From, To>& /*family*/) {
  return Case{From::type,
              To::type,
              repeated<WORK(typename To::Storage, typename From::Storage, call(n, out, a))>,
              convertPlainly<From, To, X::semantics, false>,
              {-7, 7}};
}

template <class X, class From, class To>
void convertOne(void* to, const void* from, const void* /*second*/, unsigned /*n*/) {
  *static_cast<To::Storage*>(to) =
      ScalarConversion<From, To>{X::descriptor}(*static_cast<const From::Storage*>(from));
}

template <class X, class From, class To>
std::optional<Case> caseOf(const ScalarConversion<From, To>& /*family*/) {
  return Case{From::type, To::type, repeated<convertOne<X, From, To>>, nullptr, {-7, 7}};
}

}  // namespace sweep
