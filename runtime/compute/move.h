// Moving bytes. Sources and destinations do not overlap.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bangcc::compute {

struct Strided {
  std::byte* data;
  std::ptrdiff_t stride;
};

// Streaming stores bypass the cache, and need a fence before another thread reads them.
void copy(Strided dst, Strided src, std::size_t size, std::size_t count, bool streams);

void transpose(std::size_t elementSize, void* dst, const void* src, std::size_t height,
               std::size_t width);

// Reverses each row.
void mirror(std::size_t elementSize, void* dst, const void* src, std::size_t height,
            std::size_t width);

void fill(std::size_t elementSize, void* dst, std::uint64_t value, std::size_t count);

}  // namespace bangcc::compute
