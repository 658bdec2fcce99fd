#include "compute/flags.h"

#include <bit>
#include <cstring>

#include "compute/element_size.h"

namespace bangcc::compute {

void flagNonzero(std::uint8_t* __restrict flags, ElementType type, const void* src,
                 std::size_t count) {
  withElementOfSize(sizeOf(type), [&]<class T>(T) {
    const auto significant = static_cast<T>(static_cast<T>(-1) >> (isFloat(type) ? 1 : 0));
    for (std::size_t i = 0; i < count; ++i)
      flags[i] = (static_cast<const T*>(src)[i] & significant) != 0 ? 1 : 0;
  });
}

void flagBits(std::uint8_t* flags, const void* bits, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i)
    flags[i] = (static_cast<const std::uint8_t*>(bits)[i / 8] >> (i % 8)) & 1;
}

void packFlags(void* bits, const std::uint8_t* flags, std::size_t count) {
  for (std::size_t i = 0; i < count; i += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, flags + i, sizeof eight);
    // The product has flag n at bit 56 + n.
    static_cast<std::uint8_t*>(bits)[i / 8] =
        static_cast<std::uint8_t>((eight * 0x0102040810204080) >> 56);
  }
}

std::size_t countSetBits(const void* bytes, std::size_t size) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < size; ++i)
    count += static_cast<std::size_t>(std::popcount(static_cast<const std::uint8_t*>(bytes)[i]));
  return count;
}

std::size_t compress(void* dst, const void* src, std::size_t elementSize, const std::uint8_t* flags,
                     std::size_t count) {
  return withElementOfSize(elementSize, [&]<class T>(T) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      static_cast<T*>(dst)[kept] = static_cast<const T*>(src)[i];
      kept += flags[i];
    }
    return kept;
  });
}

}  // namespace bangcc::compute
