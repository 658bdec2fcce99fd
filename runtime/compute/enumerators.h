// The size of a table with an entry for each enumerator, which then cannot fall behind the enum.
#pragma once

#include <cstddef>
#include <string_view>

namespace bangcc::compute {

// GCC and Clang print a value that has no name as a cast.
template <auto Value>
constexpr bool hasName() {
  const std::string_view signature = __PRETTY_FUNCTION__;
  return signature.find("Value = (") == std::string_view::npos;
}

// For an enum whose values count up from zero.
template <class Enum, std::size_t Known = 0>
constexpr std::size_t enumeratorCount() {
  if constexpr (hasName<static_cast<Enum>(Known)>()) {
    return enumeratorCount<Enum, Known + 1>();
  } else {
    return Known;
  }
}

}  // namespace bangcc::compute
