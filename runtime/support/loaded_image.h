#pragma once

#include <optional>

#include "support/bytes.h"

namespace bangcc {

// The code or data of the program or of a library that holds the address, if any does.
std::optional<Bytes> loadedSegmentAt(const void* address);

}  // namespace bangcc
