// bang-race, for what the host does to the device's memory and to pinned memory.
#pragma once

#include "exec/queue_order.h"
#include "memory/operand.h"
#include "memory/pinned_memory.h"

namespace bangcc {

// Checks one side of a copy or fill that the host asked for, as it is carried out.
void checkHostAccess(const Call& call, const Submission& submission, Access access,
                     const void* address, std::size_t size);

// Checks that the host has waited for the copies that used the memory.
void checkHostFree(const PinnedMemory::Allocation& freed);

}  // namespace bangcc
