#pragma once

#include <cstring>

#include "compute/convert.h"
#include "compute/flags.h"
#include "compute/indexed.h"
#include "intrinsics/operation.h"

namespace bangcc {

// The byte offsets of a gather, a scatter or a discrete atomic, with their optional mask.
class Offsets : public compute::Offsets {
 public:
  Offsets(Operation& operation, ElementType type, const void* offsets, const void* const* mask,
          unsigned length)
      : compute::Offsets{nullptr, nullptr, length} {
    const std::byte* given = checked(operation, "offset vector", offsets, count * sizeOf(type));
    if (sizeOf(type) != sizeof *bytes) {
      std::byte* widened = operation.scratch(count * sizeof *bytes);
      compute::convert({ElementType::Uint32, integerOfSize(sizeOf(type), true)}, widened, given,
                       count);
      given = widened;
    }
    bytes = reinterpret_cast<const std::uint32_t*>(given);
    if (mask != nullptr)
      flags = reinterpret_cast<const std::uint8_t*>(
          checked(operation, "mask", *mask, compute::flagBytes(count)));
  }

  // They count as read first, so what may be overwritten is copied.
  void keepFrom(Operation& operation, Bytes written) {
    keep(operation, bytes, count, written);
    if (flags != nullptr) keep(operation, flags, compute::flagBytes(count), written);
  }
  void keepFromAll(Operation& operation) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the end of the address space
    keepFrom(operation, {nullptr, reinterpret_cast<std::byte*>(-1)});
  }

  std::size_t chosen() const {
    if (flags == nullptr) return count;
    const unsigned last = count % 8 == 0 ? 0 : flags[count / 8] % (1U << (count % 8));
    return compute::countSetBits(flags, count / 8) + static_cast<std::size_t>(std::popcount(last));
  }
  bool isChosen(std::size_t index) const {
    return flags == nullptr || compute::isFlagged(flags, index);
  }

 private:
  static const std::byte* checked(Operation& operation, const char* role, const void* data,
                                  std::size_t size) {
    Operand operand = operation.reads(role, data, size);
    operation.checkPlace(operand);
    return operand.data;
  }

  template <class T>
  static void keep(Operation& operation, const T*& data, std::size_t length, Bytes written) {
    if (written.meets({asBytes(data), asBytes(data + length)}))
      data = static_cast<const T*>(
          std::memcpy(operation.scratch<T>(length), data, length * sizeof(T)));
  }
};

}  // namespace bangcc
