// The element types of vector operands, and which chips an intrinsic takes them on.
#ifndef BANGCC_ELEMENT_TYPE_H
#define BANGCC_ELEMENT_TYPE_H

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "half.h"

namespace bangcc {

enum class ElementType : std::uint8_t {
  Int8,
  Uint8,
  Int16,
  Uint16,
  Int32,
  Uint32,
  Half,
  Float,
  Other
};

constexpr std::size_t elementSizes[] = {1, 1, 2, 2, 4, 4, 2, 4, 0};
constexpr std::size_t sizeOf(ElementType type) { return elementSizes[static_cast<int>(type)]; }

// Plain char is signed on the card, whatever the host makes of it.
template <class T>
constexpr ElementType elementType() {
  return std::is_same<T, half>::value    ? ElementType::Half
         : std::is_same<T, float>::value ? ElementType::Float
         : !std::is_integral<T>::value || sizeof(T) > 4
             ? ElementType::Other
             : static_cast<ElementType>(
                   (sizeof(T) & 6) + (std::is_unsigned<T>::value && !std::is_same<T, char>::value));
}

using TypeSet = unsigned;
constexpr TypeSet only(ElementType type) { return 1U << static_cast<int>(type); }

namespace types {
constexpr TypeSet none = 0;
constexpr TypeSet floats = only(ElementType::Half) | only(ElementType::Float);
constexpr TypeSet all = only(ElementType::Other) - 1;
}  // namespace types

// The first __BANG_ARCH__ of each generation.
constexpr int from2xx = 220;
constexpr int from3xx = 372;
constexpr int from5xx = 592;
constexpr int notImplemented = 0;

// The types that each generation adds.
struct Availability {
  TypeSet on2xx;
  TypeSet on3xx;
  TypeSet on5xx;

  constexpr int firstArch(ElementType type) const {
    return (on2xx & only(type)) != 0   ? from2xx
           : (on3xx & only(type)) != 0 ? from3xx
           : (on5xx & only(type)) != 0 ? from5xx
                                       : notImplemented;
  }
};

// Does nothing. The translator rejects a kernel that can reach one that the target does not meet.
template <int FirstArch>
__attribute__((always_inline)) inline void requireArch() {}

}  // namespace bangcc

#endif
