#include "numbers.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace oracle {
namespace {

int exponentBits(ElementType type) { return type == ElementType::Half ? 5 : 8; }
int bias(ElementType type) { return (1 << (exponentBits(type) - 1)) - 1; }
int fractionBits(ElementType type) {
  return type == ElementType::Float ? 23 : type == ElementType::Bfloat16 ? 7 : 10;
}
int widthOf(ElementType type) { return static_cast<int>(bangcc::bitsOf(type)); }

bool isUnsigned(ElementType type) {
  return type == ElementType::Uint8 || type == ElementType::Uint16 || type == ElementType::Uint32 ||
         type == ElementType::Uint64;
}

Number decode(ElementType type, std::uint64_t bits) {
  const int places = fractionBits(type);
  bits >>= widthOf(type) - 1 - exponentBits(type) - places;
  const std::uint64_t fraction = bits % (1U << places);
  const auto exponent = static_cast<int>((bits >> places) % (1U << exponentBits(type)));
  const Number sign = bits >> (places + exponentBits(type)) != 0 ? -1 : 1;
  if (exponent > 2 * bias(type)) return fraction == 0 ? sign * HUGE_VALL : std::nanl("");
  return sign *
         std::ldexp(static_cast<Number>(exponent == 0 ? fraction : fraction + (1U << places)),
                    std::max(exponent, 1) - bias(type) - places);
}

std::uint64_t anyBits(ElementType type, std::mt19937& random) {
  const std::uint64_t bits = (std::uint64_t{random()} << 32) | random();
  const int top = widthOf(type) - 1;
  const std::uint64_t sign = bits & (std::uint64_t{1} << top);
  const auto kind = random() % 4;
  if (kind == 0) return bits;
  if (!bangcc::isFloat(type)) {
    const std::uint64_t small = (random() % 9) - 4;
    return kind == 1 ? sign + small : kind == 2 ? small : (random() % 100) - 30;
  }
  const int places = top - exponentBits(type);
  const std::uint64_t infinity = std::uint64_t{2 * static_cast<unsigned>(bias(type)) + 1} << places;
  const std::uint64_t special[] = {0, 1, infinity - 1, infinity, infinity | (infinity >> 1)};
  if (kind == 1) return sign | special[random() % 5];
  // With few bits of fraction there are ties, and equal pairs.
  const std::uint64_t fraction = kind == 2 ? (bits % 4) << (places - 2) : bits % (1U << places);
  return sign | ((bias(type) - 3 + (random() % 8)) << places) | fraction;
}

}  // namespace

Number elementAt(ElementType type, const void* data, std::size_t index) {
  const auto* bytes = static_cast<const std::uint8_t*>(data);
  if (type == ElementType::Int4) return wrapTo(type, bytes[index / 2] >> (index % 2 * 4));
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes + (index * bangcc::sizeOf(type)), bangcc::sizeOf(type));
  return bangcc::isFloat(type) ? decode(type, bits) : wrapTo(type, bits);
}

Number minOf(ElementType type) {
  return bangcc::isFloat(type) ? -maxOf(type) : isUnsigned(type) ? 0 : -maxOf(type) - 1;
}

Number maxOf(ElementType type) {
  if (bangcc::isFloat(type))
    return std::ldexp(2 - std::ldexp(1.0L, -fractionBits(type)), bias(type));
  return std::ldexp(1.0L, widthOf(type) - (isUnsigned(type) ? 0 : 1)) - 1;
}

Number roundToInteger(Number exact, Rounding mode) {
  switch (mode) {
    case Rounding::TowardZero: return std::trunc(exact);
    case Rounding::AwayFromZero: return exact < 0 ? std::floor(exact) : std::ceil(exact);
    case Rounding::Up: return std::ceil(exact);
    case Rounding::Down: return std::floor(exact);
    case Rounding::NearestAway: return std::round(exact);
    case Rounding::NearestUp: return std::copysign(std::floor(exact + 0.5L), exact);
    default: return std::nearbyint(exact);
  }
}

Number lastPlace(ElementType type, Number value) {
  return std::ldexp(
      1.0L, std::max(value == 0 ? -1000 : std::ilogb(value), 1 - bias(type)) - fractionBits(type));
}

Number roundTo(ElementType type, Number exact, Rounding mode, bool saturates) {
  const Number most = maxOf(type);
  Number result = exact;
  if (std::isfinite(exact)) {
    result = roundToInteger(exact / lastPlace(type, exact), mode) * lastPlace(type, exact);
    const bool staysFinite =
        mode == Rounding::TowardZero || mode == (exact < 0 ? Rounding::Up : Rounding::Down);
    if (std::abs(result) > most) result = std::copysign(staysFinite ? most : HUGE_VALL, exact);
  }
  if (!saturates) return result;
  return std::isnan(result) ? most : std::clamp(result, -most, most);
}

Number wrapTo(ElementType type, __int128 exact) {
  const __int128 range = __int128{1} << widthOf(type);
  const __int128 low = exact & (range - 1);
  return static_cast<Number>(!isUnsigned(type) && low >= range / 2 ? low - range : low);
}

Bytes anyElements(ElementType type, std::size_t count, std::mt19937& random) {
  if (type == ElementType::Int4) return anyElements(ElementType::Uint8, (count + 1) / 2, random);
  const std::size_t size = bangcc::sizeOf(type);
  Bytes bytes(count * size);
  for (std::size_t index = 0; index < count; ++index) {
    const std::uint64_t bits = anyBits(type, random);
    std::memcpy(&bytes[index * size], &bits, size);
  }
  return bytes;
}

}  // namespace oracle
