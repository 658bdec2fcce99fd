// The element types of vector operands, and sets of them.
#ifndef BANGCC_ELEMENT_TYPE_H
#define BANGCC_ELEMENT_TYPE_H

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "half.h"
#include "narrow_types.h"

namespace bangcc {

enum class ElementType : std::uint8_t {
  Int8,
  Uint8,
  Int16,
  Uint16,
  Int32,
  Uint32,
  Int64,
  Uint64,
  Half,
  Float,
  Bfloat16,
  Tf32,  // a float with 10 bits of fraction
  Int4,
  Other
};

constexpr std::uint8_t elementBits[] = {8, 8, 16, 16, 32, 32, 64, 64, 16, 32, 16, 32, 4, 0};
static_assert(sizeof elementBits == static_cast<int>(ElementType::Other) + 1, "one for each type");
constexpr std::size_t bitsOf(ElementType type) { return elementBits[static_cast<int>(type)]; }
constexpr std::size_t sizeOf(ElementType type) { return bitsOf(type) / 8; }
constexpr std::size_t bytesOf(std::size_t count, ElementType type) {
  return ((count * bitsOf(type)) + 7) / 8;
}

constexpr ElementType integerOfSize(std::size_t size, bool isUnsigned) {
  return static_cast<ElementType>((size == 8 ? 6 : size & 6) + (isUnsigned ? 1 : 0));
}

// Anything else, void included, has a size that no integer has.
template <class T>
using IfIntegral = typename std::conditional<std::is_integral<T>::value, T, char[9]>::type;

// Plain char is signed on the card, whatever the host makes of it.
template <class T>
constexpr ElementType elementType() {
  return std::is_same<T, half>::value         ? ElementType::Half
         : std::is_same<T, float>::value      ? ElementType::Float
         : std::is_same<T, bfloat16_t>::value ? ElementType::Bfloat16
         : std::is_same<T, int4x2_t>::value   ? ElementType::Int4
         : sizeof(IfIntegral<T>) <= 8
             ? integerOfSize(sizeof(IfIntegral<T>),
                             std::is_unsigned<T>::value && !std::is_same<T, char>::value)
             : ElementType::Other;
}

using TypeSet = unsigned;
constexpr TypeSet only(ElementType type) { return 1U << static_cast<int>(type); }

constexpr TypeSet none = 0;
constexpr TypeSet f16 = only(ElementType::Half);
constexpr TypeSet f32 = only(ElementType::Float);
constexpr TypeSet bf16 = only(ElementType::Bfloat16);
constexpr TypeSet i4 = only(ElementType::Int4);
constexpr TypeSet i8 = only(ElementType::Int8) | only(ElementType::Uint8);
constexpr TypeSet i16 = only(ElementType::Int16) | only(ElementType::Uint16);
constexpr TypeSet i32 = only(ElementType::Int32) | only(ElementType::Uint32);
constexpr TypeSet i64 = only(ElementType::Int64) | only(ElementType::Uint64);
constexpr TypeSet floats = f16 | f32;
constexpr TypeSet ints = i8 | i16 | i32;
constexpr TypeSet numbers = floats | ints;
constexpr bool isFloat(ElementType type) {
  return (only(type) & (floats | bf16 | only(ElementType::Tf32))) != 0;
}
// For an intrinsic whose name or signature fixes its types.
constexpr TypeSet fixed = (only(ElementType::Other) << 1) - 1;

}  // namespace bangcc

#endif
