#include <algorithm>
#include <cstring>

#include "compute/element_size.h"
#include "compute/reduce.h"
#include "ops/invocation.h"

namespace bangcc {

void operations::search(const CallOf<Reduction>& call, ElementType type, void* dstData,
                        const void* srcData, unsigned count) {
  const Reduction reduction = call.semantics;
  invoke(call, [&](Invocation invocation) BANGCC_ALWAYS_INLINE {
    const std::size_t bytes = invocation.vectorBytes("length", count, type);
    const std::size_t size = sizeOf(type);
    // The value and its index; after a magnitude, a zero too.
    const std::size_t written = size + (comparesMagnitudes(reduction) ? 8 : 4);
    const auto spread = [=](std::byte* out, const std::byte* /*in*/) {
      std::memset(out, 1, written);
    };
    invocation.execute(
        {.elementSize = static_cast<std::uint8_t>(sizeOf(type)), .spread = SpreadFunction(&spread)},
        {invocation.writes(
             dstData, std::max<std::size_t>(written, invocation.generation().vectorLengthMultiple)),
         invocation.reads("source", srcData, bytes).with(Flow::Custom, Overlap::InOrder)},
        [&](auto& dst, auto& src) BANGCC_ALWAYS_INLINE {
      const std::uint32_t index =
          compute::search(reduction, type, invocation.generation(), src.data, count);
      compute::withElementOfSize(
          size, [&]<class T>(T) { std::memmove(dst.data, src.data + (index * size), sizeof(T)); });
      std::memcpy(dst.data + size, &index, 4);
      if (!comparesMagnitudes(reduction)) return;
      dst.data[size - 1] &= std::byte{0x7f};
      std::memset(dst.data + size + 4, 0, 4);
    });
  });
}

void operations::sumBlocks(const Call& call, ElementType type, void* dstData, const void* srcData,
                           unsigned count) {
  invoke(call, [&](Invocation invocation) BANGCC_ALWAYS_INLINE {
    const std::size_t bytes = invocation.vectorBytes("length", count, type);
    invocation.requireMultiple("length", bytes, "bytes", compute::sumBlockBytes);
    const auto spread = [=](std::byte* out, const std::byte* in) {
      for (std::size_t at = 0; at < bytes; at += compute::sumBlockBytes) {
        if (std::memchr(in + at, 1, compute::sumBlockBytes) != nullptr)
          std::memset(out + at, 1, sizeOf(type));
      }
    };
    invocation.execute(
        {.elementSize = static_cast<std::uint8_t>(sizeOf(type)), .spread = SpreadFunction(&spread)},
        {invocation.writes(dstData, bytes),
         invocation.reads("source", srcData, bytes).with(Flow::Custom, Overlap::InOrder)},
        [&](auto& dst, auto& src) BANGCC_ALWAYS_INLINE {
      compute::sumBlocks(type, invocation.generation(), dst.data, src.data,
                         bytes / compute::sumBlockBytes);
    });
  });
}

void operations::sum(const Call& call, ElementType type, void* result, const void* srcData,
                     unsigned count) {
  invoke(call, [&](Invocation invocation) BANGCC_ALWAYS_INLINE {
    const std::size_t bytes = invocation.vectorBytes("length", count, type);
    invocation.execute(
        {.returnsValue = true, .elementSize = static_cast<std::uint8_t>(sizeOf(type))},
        {invocation.reads("source", srcData, bytes).with(Flow::ToScalar)},
        [&](auto& src) BANGCC_ALWAYS_INLINE { compute::sum(type, result, src.data, count); });
  });
}

}  // namespace bangcc
