#include "bangcc/half_bits.h"

namespace bangcc {

float widenInSoftware(HalfRegister bits) noexcept { return HalfFormat::decode(bits[0]); }

HalfRegister narrowInSoftware(double value, Rounding mode) noexcept {
  return HalfRegister{static_cast<std::uint16_t>(HalfFormat::encode(value, mode))};
}

HalfRegister largestFor(HalfRegister infinityOrNan) noexcept {
  constexpr std::uint16_t lowest = HalfFormat::signBit | HalfFormat::largest;
  const bool isMinusInfinity = infinityOrNan[0] == (HalfFormat::signBit | HalfFormat::infinity);
  return HalfRegister{isMinusInfinity ? lowest : std::uint16_t{HalfFormat::largest}};
}

}  // namespace bangcc
