#pragma once

#include <cstring>

#include "intrinsics/operation.h"

namespace bangcc {

// The byte offsets of a gather, a scatter or a discrete atomic, with their optional mask.
// They are read first, since the destination may be the same memory.
class Offsets {
 public:
  Offsets(Operation& operation, ElementType type, const void* offsets, const void* const* mask,
          unsigned count)
      : size_(sizeOf(type)),
        offsets_(copyOf(operation, "offset vector", offsets, count * size_)),
        mask_(mask == nullptr ? nullptr : copyOf(operation, "mask", *mask, (count + 7) / 8)) {}

  bool isChosen(std::size_t index) const {
    return mask_ == nullptr ||
           ((std::to_integer<unsigned>(mask_[index / 8]) >> (index % 8)) & 1) != 0;
  }
  std::size_t operator[](std::size_t index) const {
    std::size_t offset = 0;
    std::memcpy(&offset, offsets_ + (index * size_), size_);
    return offset;
  }

 private:
  static const std::byte* copyOf(Operation& operation, const char* role, const void* data,
                                 std::size_t bytes) {
    Operand operand = operation.reads(role, data, bytes);
    operation.checkPlace(operand);
    return static_cast<std::byte*>(std::memcpy(operation.scratch(bytes), operand.data, bytes));
  }

  std::size_t size_;
  const std::byte* offsets_;
  const std::byte* mask_;
};

}  // namespace bangcc
