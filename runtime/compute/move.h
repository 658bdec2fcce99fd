// Moving bytes. Sources and destinations do not overlap.
#pragma once

#include <cstddef>
#include <cstdint>
#include "compute/dispatch.h"

namespace bangcc::compute {

struct Strided {
  std::byte* data;
  std::ptrdiff_t stride;
};

// Streaming stores bypass the cache, and need a fence before another thread reads them.
extern Dispatched<void(Strided dst, Strided src, std::size_t size, std::size_t count, bool streams)>
    copy;

extern Dispatched<void(std::size_t elementSize, void* dst, const void* src, std::size_t height,
                       std::size_t width)>
    transpose;

// Reverses each row.
extern Dispatched<void(std::size_t elementSize, void* dst, const void* src, std::size_t height,
                       std::size_t width)>
    mirror;

extern Dispatched<void(std::size_t elementSize, void* dst, std::uint64_t value, std::size_t count)>
    fill;

}  // namespace bangcc::compute
