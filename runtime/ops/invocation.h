// ops/ turns each call of an intrinsic, and each access of scalar code, into a command.
//
// An operation checks the call's numbers, describes its operands, and hands the executor a
// function that computes on them.
#pragma once

#include <fmt/format.h>

#include <climits>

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
  const Call& call() const { return call_; }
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
    return Operand::of(role, Access::Read, Space::Nram, vector, bytes,
                       generation().vectorAddressMultiple);
  }
  BANGCC_INLINE Operand writes(void* vector, std::size_t bytes,
                               const char* role = "destination") const {
    return Operand::of(role, Access::Write, Space::Nram, vector, bytes,
                       generation().vectorAddressMultiple);
  }
  // Gives the operand the pieces of a 2D or 3D call. Those of a destination must not overlap.
  BANGCC_INLINE void shape(Operand& operand, const Pieces& pieces) const {
    requireLevel(operand, pieces.stride, pieces.repeats);
    requireLevel(operand, pieces.rowStride, pieces.rowRepeats);
    operand.count = pieces.repeats + 1;
    operand.stride = pieces.stride;
    operand.rows = pieces.rowRepeats + 1;
    operand.rowStride = pieces.rowStride;
  }

  // The same for a call whose rows must not interleave either.
  BANGCC_INLINE void shapeInRows(Operand& operand, const Pieces& pieces) const {
    shape(operand, pieces);
    const std::ptrdiff_t row = std::abs(operand.stride) * operand.count;
    require(operand.rows == 1 || operand.count == 1 || std::abs(operand.rowStride) >= row,
            Check::BadSize, "the row stride of {} is {}, but must be at least a whole row, {}",
            operand.rowStride, row);
  }

  // The message's first argument, {0}, is the intrinsic's name.
  template <class... Arguments>
  BANGCC_INLINE void require(bool holds, Check check, const char* message,
                             Arguments... arguments) const {
    if (!holds) [[unlikely]]
      reject(call_, check, nullptr, message, arguments...);
  }
  BANGCC_INLINE void requireCount(const char* what, unsigned value, unsigned max = INT_MAX) const {
    if (value - 1 < max) [[likely]]
      return;
    require(value > 0 && value <= INT_MAX, Check::BadSize,
            "the {1} of {0} is {2}, but must be above zero", what, static_cast<int>(value));
    reject(call_, Check::BadSize, nullptr, "the {1} of {0} is {2}, but must be at most {3}", what,
           value, max);
  }
  BANGCC_INLINE void requireMultiple(const char* what, std::size_t value, const char* unit,
                                     std::size_t powerOfTwo,
                                     unsigned Generation::* rule = nullptr) const {
    if ((value & (powerOfTwo - 1)) == 0) [[likely]]
      return;
    reject(call_, Check::Misaligned, rule,
           "the {1} of {0} comes to {2} {3}, but {4} needs a multiple of {5}", what, value, unit,
           core_.grid().chip.name(), powerOfTwo);
  }
  // For a rule that differs between generations.
  BANGCC_INLINE void requireMultiple(const char* what, std::size_t value, const char* unit,
                                     unsigned Generation::* rule) const {
    requireMultiple(what, value, unit, generation().*rule, rule);
  }
  BANGCC_INLINE void requirePosition(int position) const {
    require(position >= -127 && position <= 127, Check::BadSize,
            "the position of {0} is {1}, but must be from -127 to 127", position);
  }
  // For operands that are not those of one command. The kernel may go on.
  void requireApart(const Operand& one, const Operand& other) const {
    if (!core_.isSanitized() || !one.hull().meets(other.hull()) || !firstShared(one, other)) return;
    core_.raiseRecoverable(
        {Check::Overlap,
         call_.site,
         fmt::format("the {} of {} overlaps its {}", one.role, call_.name, other.role),
         {"the vendor's manual forbids this"}});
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
      require(bytesOf(count, type) <= capacity, Check::BadSize,
              "{} is given {} elements, more than a core can hold", fmt::join(sides, " x "));
    }
    return bytesOf(count, type);
  }

 private:
  BANGCC_INLINE void requireLevel(const Operand& operand, int stride, unsigned repeats) const {
    require(repeats <= 65535, Check::BadSize,
            "the segment count of {} is {}, but must be from 0 to 65535",
            static_cast<int>(repeats));
    require(repeats == 0 || !operand.writes() ||
                static_cast<std::size_t>(std::abs(long{stride})) >= operand.size,
            Check::BadSize, "the {1} stride of {0} is {2}, but must be at least the size, {3}",
            operand.role, stride, operand.size);
  }
  template <class... Arguments>
  [[noreturn, gnu::noinline]] static void reject(const Call& call, Check check,
                                                 unsigned Generation::* rule, const char* message,
                                                 Arguments... arguments) {
    Report report{check, call.site,
                  fmt::vformat(message, fmt::make_format_args(call.name, arguments...))};
    if (rule != nullptr) nameChipWithout(rule, report);
    throw std::move(report);
  }

  Core& core_;
  const Call& call_;
};

// Runs body(invocation) on the calling core, and stops the kernel if a check fails.
template <class Body>
BANGCC_INLINE void invokeOnAnyCore(const Call& call, Body body) {
  Core& core = Core::current(call);
  core.guard(call, [&]() BANGCC_ALWAYS_INLINE { body(Invocation(core, call)); });
  core.tick();
}

// The memory core skips vector work unchecked: kernels hand it addresses made from its coreId.
template <class Body>
BANGCC_INLINE void invoke(const Call& call, Body body) {
  if (!Core::current(call).isMemoryCore()) invokeOnAnyCore(call, body);
}

}  // namespace bangcc
