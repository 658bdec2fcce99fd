// Buffers, allocations and accesses to them, in words.
#pragma once

#include "memory/carvings.h"
#include "memory/operand.h"
#include "report/report.h"

namespace bangcc {

// How reports name the loads and stores of scalar code.
inline constexpr const char* scalarCode = "scalar code";

inline const char* verbOf(Access access) { return access == Access::Read ? "reads" : "writes"; }
inline const char* participleOf(Access access) {
  return access == Access::Read ? "reading" : "writing";
}

// "'name'" or "an allocation"
std::string nameOf(const Region& region);

// "'name' is 64 bytes of NRAM, declared at file:line", or the like for an allocation.
std::string describe(const Region& region);

// "this is at byte 8 of 'part', carved from 'name' at file:line"
std::string describe(const Carving& carving, const std::byte* address, const Region& region);

// "elements 4 to 7 of 'name'". The element size is that of the access, where it has one.
std::string describe(Bytes bytes, std::size_t elementSize, const Region& region);

// Explains an operand that is not in place. It is a warning only for a read that starts inside.
Report explainMisplaced(const Call& call, const Operand& operand, const Region* region);

}  // namespace bangcc
