#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace bangcc::compute {

template <std::size_t Size>
using UnsignedOfSize =
    std::conditional_t<Size <= 2, std::conditional_t<Size == 1, std::uint8_t, std::uint16_t>,
                       std::conditional_t<Size == 4, std::uint32_t, std::uint64_t>>;

// Calls the function with the unsigned integer of 1, 2 or 4 bytes.
template <class Function>
__attribute__((always_inline)) inline auto withElementOfSize(std::size_t size, Function function) {
  if (size == 1) return function(std::uint8_t{0});
  return size == 2 ? function(std::uint16_t{0}) : function(std::uint32_t{0});
}

}  // namespace bangcc::compute
