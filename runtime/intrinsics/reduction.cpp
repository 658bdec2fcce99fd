#include <algorithm>
#include <cstring>

#include "compute/reduce.h"
#include "intrinsics/operation.h"

namespace bangcc {

void operations::search(const Call& call, ElementType type, void* dstData, const void* srcData,
                        unsigned count) {
  perform(call, [&](Operation& operation) {
    const auto op = static_cast<Reduction>(call.op);
    const std::size_t size = sizeOf(type);
    // The value and its index; after a magnitude, a zero too.
    const std::size_t written = size + (op >= Reduction::MaxMagnitude ? 8 : 4);
    Operand src = operation.reads("source", srcData, operation.vectorBytes("length", count, type));
    Operand dst = operation.writes(
        dstData, std::max<std::size_t>(written, operation.generation().vectorLengthMultiple));
    operation.check(Overlap::InOrder, dst, src);
    operation.followUndefined(
        dst, [&](std::byte* out, const std::byte* /*in*/) { std::memset(out, 1, written); });
    const std::uint64_t index = compute::search(op, type, operation.generation(), src.data, count);
    std::memmove(dst.data, src.data + (index * size), size);
    if (op >= Reduction::MaxMagnitude) dst.data[size - 1] &= std::byte{0x7f};
    std::memcpy(dst.data + size, &index, written - size);
  });
}

void operations::sumBlocks(const Call& call, ElementType type, void* dstData, const void* srcData,
                           unsigned count) {
  perform(call, [&](Operation& operation) {
    const std::size_t bytes = operation.vectorBytes("length", count, type);
    operation.requireMultiple("length", bytes, "bytes", compute::sumBlockBytes);
    Operand dst = operation.writes(dstData, bytes);
    Operand src = operation.reads("source", srcData, bytes);
    operation.check(Overlap::InOrder, dst, src);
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
  perform(call, [&](Operation& operation) {
    Operand src = operation.reads("source", srcData, operation.vectorBytes("length", count, type));
    operation.checkPlace(src);
    operation.requireDefined(sizeOf(type));
    operation.returnValue();
    compute::sum(type, result, src.data, count);
  });
}

}  // namespace bangcc
