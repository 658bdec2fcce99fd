#include <algorithm>
#include <cstring>

#include "compute/element_size.h"
#include "compute/reduce.h"
#include "intrinsics/operation.h"

namespace bangcc {

void operations::search(const Call& call, ElementType type, void* dstData, const void* srcData,
                        unsigned count) {
  performQuickly(call, [=](Operation& operation) BANGCC_INLINED {
    const auto op = static_cast<Reduction>(operation.call().op);
    const std::size_t size = sizeOf(type);
    // The value and its index; after a magnitude, a zero too.
    const std::size_t written = size + (op >= Reduction::MaxMagnitude ? 8 : 4);
    Operand src = operation.reads("source", srcData, operation.vectorBytes("length", count, type));
    Operand dst = operation.writes(
        dstData, std::max<std::size_t>(written, operation.generation().vectorLengthMultiple));
    operation.check(Overlap::InOrder, dst, src);
    if (operation.isInDoubt()) return;
    operation.followUndefined(
        dst, [&](std::byte* out, const std::byte* /*in*/) { std::memset(out, 1, written); });
    const std::uint32_t index = compute::search(op, type, operation.generation(), src.data, count);
    compute::withElementOfSize(
        size, [&]<class T>(T) { std::memmove(dst.data, src.data + (index * size), sizeof(T)); });
    if (op >= Reduction::MaxMagnitude) dst.data[size - 1] &= std::byte{0x7f};
    std::memcpy(dst.data + size, &index, 4);
    if (op >= Reduction::MaxMagnitude) std::memset(dst.data + size + 4, 0, 4);
  });
}

void operations::sumBlocks(const Call& call, ElementType type, void* dstData, const void* srcData,
                           unsigned count) {
  performQuickly(call, [=](Operation& operation) BANGCC_INLINED {
    const std::size_t bytes = operation.vectorBytes("length", count, type);
    operation.requireMultiple("length", bytes, "bytes", compute::sumBlockBytes);
    Operand dst = operation.writes(dstData, bytes);
    Operand src = operation.reads("source", srcData, bytes);
    operation.check(Overlap::InOrder, dst, src);
    if (operation.isInDoubt()) return;
    operation.followUndefined(dst, [&](std::byte* out, const std::byte* in) {
      for (std::size_t at = 0; at < bytes; at += compute::sumBlockBytes) {
        if (std::memchr(in + at, 1, compute::sumBlockBytes) != nullptr)
          std::memset(out + at, 1, sizeOf(type));
      }
    });
    compute::sumBlocks(type, operation.generation(), dst.data, src.data,
                       bytes / compute::sumBlockBytes);
  });
}

void operations::sum(const Call& call, ElementType type, void* result, const void* srcData,
                     unsigned count) {
  performQuickly(call, [=](Operation& operation) BANGCC_INLINED {
    Operand src = operation.reads("source", srcData, operation.vectorBytes("length", count, type));
    operation.checkPlace(src);
    if (operation.isInDoubt()) return;
    operation.requireDefined(sizeOf(type));
    operation.returnValue();
    compute::sum(type, result, src.data, count);
  });
}

}  // namespace bangcc
