#pragma once

#include "checks/operand.h"
#include "device/pinned_memory.h"
#include "sanitizer/order.h"

namespace bangcc {

// Checks one side of a copy or fill that the host asked for, as it is carried out.
void watchTransfer(const Call& call, const Order& order, Access access, const void* address,
                   std::size_t size);

// Checks that the host has waited for the copies that used the memory.
void watchHostFree(const PinnedMemory::Uses& uses);

}  // namespace bangcc
