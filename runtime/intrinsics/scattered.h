#pragma once

#include <cstring>

#include "compute/element_size.h"
#include "intrinsics/operation.h"

namespace bangcc {

// The byte offsets of a gather, a scatter or a discrete atomic, with their optional mask.
// They are read first, since the destination may be the same memory.
class Offsets {
 public:
  Offsets(Operation& operation, ElementType type, const void* offsets, const void* const* mask,
          unsigned count) {
    const std::byte* given = checked(operation, "offset vector", offsets, count * sizeOf(type));
    offsets_ = operation.scratch<std::uint32_t>(count);
    compute::withElementOfSize(sizeOf(type), [&]<class T>(T) {
      std::copy_n(reinterpret_cast<const T*>(given), count, offsets_);
    });
    if (mask == nullptr) return;
    const std::size_t maskBytes = (count + 7) / 8;
    given = checked(operation, "mask", *mask, maskBytes);
    mask_ = static_cast<std::byte*>(std::memcpy(operation.scratch(maskBytes), given, maskBytes));
  }

  bool isChosen(std::size_t index) const {
    return mask_ == nullptr ||
           ((std::to_integer<unsigned>(mask_[index / 8]) >> (index % 8)) & 1) != 0;
  }
  std::uint32_t operator[](std::size_t index) const { return offsets_[index]; }

 private:
  static const std::byte* checked(Operation& operation, const char* role, const void* data,
                                  std::size_t bytes) {
    Operand operand = operation.reads(role, data, bytes);
    operation.checkPlace(operand);
    return operand.data;
  }

  std::uint32_t* offsets_;
  const std::byte* mask_ = nullptr;
};

}  // namespace bangcc
