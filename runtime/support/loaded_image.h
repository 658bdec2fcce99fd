#pragma once

#include <link.h>

#include <optional>
#include <span>

#include "support/bytes.h"

namespace bangcc {

// The code or data of the program or of a library that holds the address, if any does.
inline std::optional<Bytes> loadedSegmentAt(const void* address) {
  struct Search {
    const void* address;
    std::optional<Bytes> found;
  } search = {address, {}};
  dl_iterate_phdr([](dl_phdr_info* image, std::size_t /*size*/, void* data) {
    auto& [wanted, found] = *static_cast<Search*>(data);
    for (const auto& segment : std::span(image->dlpi_phdr, image->dlpi_phnum)) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives numbers
      auto* begin = reinterpret_cast<std::byte*>(image->dlpi_addr + segment.p_vaddr);
      if (segment.p_type == PT_LOAD && wanted >= begin && wanted < begin + segment.p_memsz)
        found = {begin, begin + segment.p_memsz};
    }
    return found ? 1 : 0;
  }, &search);
  return search.found;
}

}  // namespace bangcc
