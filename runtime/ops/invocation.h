// ops/ turns each call of an intrinsic, and each access of scalar code, into a command.
//
// An operation checks the call's numbers, describes its operands, and hands the executor a
// function that computes on them.
#pragma once

#include <span>

#include "bangcc/families/all.h"
#include "exec/core.h"

namespace bangcc {

// Cores may signal each other with this many bytes, or fewer.
constexpr std::size_t flagSize = 128;

// One call of an intrinsic on one core. Its checks throw a Report. Pass it by value, so that it
// stays in registers.
class Invocation {
 public:
  Invocation(Core& core, const Call& call) : core_(core), call_(call) {}

  Core& core() const { return core_; }
  const char* name() const { return call_.name; }
  const Generation& generation() const { return core_.generation(); }
  std::size_t wramLanes() const { return core_.grid().kernel.source.module->wramLanes; }
  std::size_t wramLaneStride() const {
    return core_.grid().chip.capacity(Space::Wram) / wramLanes();
  }

  template <std::size_t Count, class Run>
  BANGCC_INLINE void execute(const Command& command, const Operand (&operands)[Count],
                             Run run) const {
    core_.executor().execute(call_, command, operands, run);
  }
  Operand peek(const Operand& operand) const { return core_.executor().peek(call_, operand); }

  // Working space until the call returns.
  template <class T = std::byte>
  T* scratch(std::size_t count) const {
    return reinterpret_cast<T*>(core_.memory().scratch(count * sizeof(T)));
  }

  // Vectors in NRAM.
  BANGCC_INLINE Operand reads(const char* role, const void* vector, std::size_t bytes) const {
    return {.role = role,
            .data = asBytes(vector),
            .size = bytes,
            .addressMultiple = generation().vectorAddressMultiple};
  }
  BANGCC_INLINE Operand writes(void* vector, std::size_t bytes) const {
    Operand dst = reads("destination", vector, bytes);
    dst.access = Access::Write;
    return dst;
  }
  // Gives the operand the pieces of a 2D or 3D call. Those of a destination must not overlap.
  BANGCC_INLINE void shape(Operand& operand, const Pieces& pieces) const {
    const std::size_t minStride = operand.writes() ? operand.size : 0;
    requireLevel(operand.role, minStride, pieces.stride, pieces.repeats);
    requireLevel(operand.role, minStride, pieces.rowStride, pieces.rowRepeats);
    operand.count = pieces.repeats + 1;
    operand.stride = pieces.stride;
    operand.rows = pieces.rowRepeats + 1;
    operand.rowStride = pieces.rowStride;
  }

  BANGCC_INLINE void requireCount(const char* what, unsigned value, unsigned max = maxCount) const {
    if (value - 1 >= max) rejectCount(call_, what, value, max);
  }
  BANGCC_INLINE void requireMultiple(const char* what, std::size_t value, const char* unit,
                                     std::size_t powerOfTwo) const {
    if ((value & (powerOfTwo - 1)) != 0) rejectMultiple(call_, what, value, unit, powerOfTwo);
  }
  // For a rule that differs between generations.
  BANGCC_INLINE void requireMultiple(const char* what, std::size_t value, const char* unit,
                                     unsigned Generation::* rule) const {
    if ((value & (generation().*rule - 1)) != 0)
      rejectMultiple(call_, what, value, unit, generation().*rule, rule);
  }
  BANGCC_INLINE void requirePosition(int position) const {
    if (position < -maxPosition || position > maxPosition) rejectPosition(call_, position);
  }
  // The bytes of a vector whose length obeys the target's rules.
  BANGCC_INLINE std::size_t vectorBytes(const char* what, unsigned count, ElementType type) const {
    requireCount(what, count);
    const std::size_t bytes = count * sizeOf(type);
    requireMultiple(what, bytes, "bytes", &Generation::vectorLengthMultiple);
    return bytes;
  }
  // Rejects a tensor too large for any buffer, before its size can overflow.
  template <std::size_t Rank>
  BANGCC_INLINE std::size_t tensorBytes(const unsigned (&sides)[Rank], ElementType type) const {
    const Chip& chip = core_.grid().chip;
    const std::size_t capacity = chip.capacity(Space::Nram) + chip.capacity(Space::Wram);
    std::size_t count = 1;
    for (const unsigned side : sides) {
      count *= side;
      if (bytesOf(count, type) > capacity) rejectTensor(call_, sides);
    }
    return bytesOf(count, type);
  }

  [[noreturn]] void reject(Check check, std::string message) const {
    throw Report{check, call_.site, std::move(message)};
  }

 private:
  static constexpr unsigned maxCount = 0x7fffffff;
  static constexpr unsigned maxRepeats = 65535;
  static constexpr int maxPosition = 127;

  BANGCC_INLINE void requireLevel(const char* role, std::size_t minStride, std::ptrdiff_t stride,
                                  unsigned repeats) const {
    if (repeats > maxRepeats ||
        (repeats != 0 && static_cast<std::size_t>(std::abs(stride)) < minStride))
      rejectLevel(call_, role, minStride, stride, repeats);
  }
  [[noreturn]] static void rejectCount(const Call& call, const char* what, unsigned value,
                                       unsigned max);
  [[noreturn]] static void rejectMultiple(const Call& call, const char* what, std::size_t value,
                                          const char* unit, std::size_t multiple,
                                          unsigned Generation::* rule = nullptr);
  [[noreturn]] static void rejectPosition(const Call& call, int position);
  [[noreturn]] static void rejectTensor(const Call& call, std::span<const unsigned> sides);
  [[noreturn]] static void rejectLevel(const Call& call, const char* role, std::size_t minStride,
                                       std::ptrdiff_t stride, unsigned repeats);

  Core& core_;
  const Call& call_;
};

// Runs body(invocation) on the calling core, and stops the kernel if a check fails.
template <class Body>
BANGCC_INLINE void invokeOnAnyCore(const Call& call, Body body) {
  Core& core = Core::current(call);
  core.guard(call, [&]() BANGCC_INLINED { body(Invocation(core, call)); });
  core.tick();
}

// The memory core skips vector work unchecked: kernels hand it addresses made from its coreId.
template <class Body>
BANGCC_INLINE void invoke(const Call& call, Body body) {
  if (!Core::current(call).isMemoryCore()) invokeOnAnyCore(call, body);
}

}  // namespace bangcc
