#pragma once

#include <bit>
#include <cstdint>

namespace bangcc {

// Boost's takes several times as long.
constexpr std::uint64_t hashCombine(std::uint64_t hash, std::uint64_t value) {
  constexpr std::uint64_t goldenRatio = 0x9e3779b97f4a7c15;
  return (std::rotl(hash * goldenRatio, 32) ^ value) * goldenRatio;
}

}  // namespace bangcc
