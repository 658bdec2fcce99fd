// Intrinsics on plain vectors and matrices in NRAM.
#include <algorithm>
#include <cstring>

#include "compute/elementwise.h"
#include "compute/move.h"
#include "compute/reduce.h"
#include "intrinsics/operation.h"

namespace bangcc {

void operations::zero(const Call& call, ElementType type, void* dstData, unsigned count) {
  perform(call, [&](Operation& operation) {
    Operand dst = operation.writes(dstData, operation.vectorBytes("length", count, type));
    operation.check(Overlap::ReadFirst, dst);
    std::memset(dst.data, 0, dst.size);
  });
}

void operations::binary(const Call& call, BinaryOp op, ElementType type, void* dstData,
                        const void* aData, const void* bData, unsigned count) {
  perform(call, [&](Operation& operation) {
    const std::size_t bytes = operation.vectorBytes("length", count, type);
    Operand dst = operation.writes(dstData, bytes);
    Operand a = operation.reads("first source", aData, bytes);
    Operand b = operation.reads("second source", bData, bytes);
    operation.check(Overlap::Elementwise, dst, a, b);
    compute::binary({op, type, operation.generation().saturates, false}, dst.data, a.data, b.data,
                    count);
  });
}

void operations::binaryWithScalar(const Call& call, BinaryOp op, ElementType type, void* dstData,
                                  const void* aData, const void* scalar, unsigned count) {
  perform(call, [&](Operation& operation) {
    const std::size_t bytes = operation.vectorBytes("length", count, type);
    Operand dst = operation.writes(dstData, bytes);
    Operand a = operation.reads("source", aData, bytes);
    operation.check(Overlap::Elementwise, dst, a);
    compute::binary({op, type, operation.generation().saturates, true}, dst.data, a.data, scalar,
                    count);
  });
}

void operations::search(const Call& call, ReduceOp op, ElementType type, void* dstData,
                        const void* srcData, unsigned count) {
  perform(call, [&](Operation& operation) {
    Operand src = operation.reads("source", srcData, operation.vectorBytes("length", count, type));
    // The value, then its index; but where vectors have a least length, so has this one.
    Operand dst = operation.writes(
        dstData, std::max<std::size_t>(sizeOf(type) + sizeof(std::uint32_t),
                                       operation.generation().vectorLengthMultiple));
    operation.check(Overlap::Elementwise, dst, src);
    const std::uint32_t index = compute::search(op, type, operation.generation(), src.data, count);
    std::memmove(dst.data, src.data + (index * sizeOf(type)), sizeOf(type));
    std::memcpy(dst.data + sizeOf(type), &index, sizeof index);
  });
}

void operations::sumBlocks(const Call& call, ElementType type, void* dstData, const void* srcData,
                           unsigned count) {
  perform(call, [&](Operation& operation) {
    const std::size_t bytes = operation.vectorBytes("length", count, type);
    operation.requireMultiple("length", bytes, "bytes", compute::sumBlockBytes);
    Operand dst = operation.writes(dstData, bytes);
    Operand src = operation.reads("source", srcData, bytes);
    operation.check(Overlap::Elementwise, dst, src);
    compute::sumBlocks(type, operation.generation(), dst.data, src.data,
                       bytes / compute::sumBlockBytes);
  });
}

void operations::transpose(const Call& call, ElementType type, void* dstData, const void* srcData,
                           unsigned height, unsigned width) {
  perform(call, [&](Operation& operation) {
    for (const auto& [what, side] : {std::pair("height", height), std::pair("width", width)}) {
      operation.requireCount(what, side);
      operation.requireMultiple(what, side * sizeOf(type), "bytes",
                                &Generation::matrixSideMultiple);
    }
    const std::size_t bytes = operation.tensorBytes({height, width}, type);
    Operand dst = operation.writes(dstData, bytes);
    Operand src = operation.reads("source", srcData, bytes);
    // A single row or column moves no element, so it can stay where it is.
    operation.check(height == 1 || width == 1 ? Overlap::ReadFirst : Overlap::Forbidden, dst, src);
    compute::transpose(sizeOf(type), dst.data, src.data, height, width);
  });
}

}  // namespace bangcc
