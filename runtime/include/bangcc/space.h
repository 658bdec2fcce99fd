// The memory spaces, and what all chips have in common.
#ifndef BANGCC_SPACE_H
#define BANGCC_SPACE_H

#include <cstddef>
#include <cstdint>

namespace bangcc {

enum class Space : std::uint8_t { Nram, Wram, Sram, Ldram, Gdram };

constexpr const char* spaceNames[] = {"NRAM", "WRAM", "SRAM", "LDRAM", "GDRAM"};
constexpr const char* nameOf(Space space) { return spaceNames[static_cast<int>(space)]; }
constexpr bool isOffChip(Space space) { return space == Space::Ldram || space == Space::Gdram; }
// Between cores.
constexpr bool isShared(Space space) { return space == Space::Sram || space == Space::Gdram; }

constexpr int coresPerCluster = 4;
constexpr int memoryCoreId = 0x80;
constexpr std::size_t onChipAlignment = 64;

}  // namespace bangcc

#endif
