// The path that every intrinsic takes: describe the operands, check them, compute.
#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>

#include "bangcc/families/all.h"
#include "checks/operand.h"
#include "scheduler/core.h"

#define BANGCC_INLINED __attribute__((always_inline))

namespace bangcc {

// Cores may signal each other with this many bytes, or fewer.
constexpr std::size_t flagSize = 128;

// What becomes of a source that shares bytes with the destination.
enum class Overlap : std::uint8_t {
  ReadFirst,    // all of it is read before anything is written
  Elementwise,  // the same, for a source whose elements each go to the same place in the result
  InOrder,    // the same, but computing copes with a source that starts where the destination does
  Forbidden,  // the card's result is not defined
};

// One call of an intrinsic on one core. Its checks throw a Report.
//
// What is seldom needed is out of line and gets copies of this and of the operands, so that the
// usual path keeps them in registers.
class Operation {
 public:
  // A glance doubts an operand that it would have to report, move or search for.
  BANGCC_INLINE Operation(Core& core, const Call& call, bool isGlance = false)
      : core_(core),
        call_(call),
        generation_(core.grid().chip.generation),
        profile_(isGlance ? nullptr : core.profile()),
        isGlance_(isGlance),
        isWatched_(!isGlance && core.watch().isOn()),
        isPlain_(isGlance || (!core.watch().isSanitized() && core.unreliable().isEmpty())) {
    core.memory().scratchUsed = 0;
    if (isSanitized()) core.flow().begin();
  }

  // Whether nothing follows the core's data from call to call.
  static bool allowsGlance(Core& core) {
    return !core.watch().isOn() && core.unreliable().isEmpty() && core.profile() == nullptr;
  }
  bool isInDoubt() const { return isInDoubt_; }

  Core& core() const { return core_; }
  // Null unless the launch is profiled. It is told the operands' sizes; a call adds what it moves.
  TaskProfile* profile() const { return profile_; }
  const Call& call() const { return call_; }
  const Generation& generation() const { return generation_; }

  bool isSanitized() const { return isWatched_ && core_.watch().isSanitized(); }
  // Unless this comes before the checks of its operands, a call is Compute work.
  BANGCC_INLINE void runOn(Pipeline pipeline) {
    pipeline_ = pipeline;
    isAsync_ = (isWatched_ || profile_ != nullptr) && pipeline != Pipeline::Compute &&
               std::string_view(call_.name).ends_with("_async");
  }
  // For Compute work whose result scalar code waits for.
  void returnValue() { returnsValue_ = true; }
  // What is not asynchronous has ended, unless it is Compute work.
  BANGCC_INLINE void finish() const {
    if (isWatched_ && !isAsync_ && (pipeline_ < Pipeline::Compute || returnsValue_))
      core_.watch().order(only(pipeline_) | only(Pipeline::Compute), allPipelines);
    if (profile_ != nullptr)
      profile_->finishCall(call_, pipeline_,
                           !isAsync_ && (pipeline_ != Pipeline::Compute || returnsValue_));
  }

  BANGCC_INLINE void requireCount(const char* what, unsigned value,
                                  unsigned most = mostCount) const {
    if (value - 1 >= most) Operation(*this).rejectCount(what, value, most);
  }
  BANGCC_INLINE void requireMultiple(const char* what, std::size_t value, const char* unit,
                                     std::size_t powerOfTwo) const {
    if ((value & (powerOfTwo - 1)) != 0)
      Operation(*this).rejectMultiple(what, value, unit, powerOfTwo);
  }
  // For a rule that differs between generations.
  BANGCC_INLINE void requireMultiple(const char* what, std::size_t value, const char* unit,
                                     unsigned Generation::* rule) const {
    if ((value & (generation_.*rule - 1)) != 0)
      Operation(*this).rejectMultiple(what, value, unit, generation_.*rule, rule);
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
  std::size_t tensorBytes(const unsigned (&sides)[Rank], ElementType type) const {
    const Chip& chip = core_.grid().chip;
    const std::size_t capacity = chip.capacity(Space::Nram) + chip.capacity(Space::Wram);
    std::size_t count = 1;
    for (const unsigned side : sides) {
      count *= side;
      if (bytesOf(count, type) > capacity) Operation(*this).rejectTensor(sides);
    }
    return bytesOf(count, type);
  }

  Operand writes(void* vector, std::size_t bytes) const {
    return {"destination",
            Access::Write,
            Space::Nram,
            asBytes(vector),
            bytes,
            1,
            0,
            generation_.vectorAddressMultiple};
  }
  Operand reads(const char* role, const void* vector, std::size_t bytes) const {
    return {role,        Access::Read,
            Space::Nram, asBytes(vector),
            bytes,       1,
            0,           generation_.vectorAddressMultiple};
  }

  // Afterwards the operands are safe to compute on. A source may have been moved to a copy.
  template <class... Sources>
  BANGCC_INLINE void check(Overlap overlap, Operand& dst, Sources&... sources) {
    checkPlace(dst);
    (checkSource(overlap, dst, sources), ...);
    noteResult(dst);
  }
  // The parts of that, for calls with more or fewer operands.
  BANGCC_INLINE void checkPlace(Operand& operand) {
    if (profile_ != nullptr) profile_->noteOperand(operand.size * operand.segments());
    if (isPlainlyInPlace(operand)) [[likely]]
      return;
    isInDoubt_ = isGlance_;
    if (isGlance_) return;
    Operand checked = operand;
    Operation(*this).checkPlaceFully(checked);
    operand.followMove(checked);
  }
  BANGCC_INLINE void checkSource(Overlap overlap, const Operand& dst, Operand& source) {
    if (profile_ != nullptr) profile_->noteOperand(source.size * source.segments());
    if (!clashes(overlap, dst, source) && isPlainlyInPlace(source)) [[likely]]
      return;
    isInDoubt_ = isGlance_;
    if (isGlance_) return;
    Operand checked = source;
    Operation(*this).checkSourceFully(overlap, dst, checked);
    source.followMove(checked);
  }
  // For a destination that only this core can reach.
  BANGCC_INLINE void noteResult(const Operand& dst) {
    if (!isPlain_) [[unlikely]]
      Operation(*this).followResult(dst);
  }
  // Instead of that, for a copy to any space from the source that was checked last. A source
  // without a region is a value of the call's own.
  BANGCC_INLINE void copy(const Operand& dst, const Operand& source, bool streams = false) {
    // compute::copy keeps more reads from DRAM in flight than memmove does.
    const bool isLongRead = dst.size >= std::size_t{16} << 10 && source.space == Space::Gdram;
    if (isPlain_ && !streams && !isLongRead && dst.segments() == 1) [[likely]] {
      // In place it is the same bytes.
      std::memmove(dst.data, source.data, dst.size);
    } else {
      Operation(*this).copyFully(dst, source, streams);
    }
  }
  // These two are about the source that was checked last.
  void warnOfUndefinedSource() {
    if (hasUndefinedSource()) Operation(*this).raiseUndefinedResult();
  }
  BANGCC_INLINE void requireDefined(std::size_t elementSize) {
    if (hasUndefinedSource()) Operation(*this).raiseUndefinedUse(elementSize);
  }

  // After noteResult: calls spread(resultMask, sourceMask) if the last source has undefined bytes.
  // A mask has a byte for each of the operand's, which is 1 where that is undefined.
  template <class Spread>
  BANGCC_INLINE void followUndefined(const Operand& dst, Spread spread) {
    UndefinedFlow& flow = core_.flow();
    if (!hasUndefinedSource()) [[likely]]
      return;
    std::byte* source = scratch(flow.sourceSize());
    std::byte* result = scratch(dst.size);
    flow.fillMask(source);
    std::memset(result, 0, dst.size);
    spread(result, source);
    flow.setResult(result, dst.size);
    Operation(*this).markResult(Operand(dst));
  }

  // Working space until the call returns.
  template <class T = std::byte>
  T* scratch(std::size_t count) {
    return reinterpret_cast<T*>(core_.memory().scratch(count * sizeof(T)));
  }

  // Gives the operand the pieces of a 2D or 3D call. Those of a destination must not overlap.
  BANGCC_INLINE void shape(Operand& operand, const Pieces& pieces) const {
    checkLevel(operand.role, operand.access == Access::Write ? operand.size : 0, pieces.stride,
               pieces.repeats);
    checkLevel(operand.role, operand.access == Access::Write ? operand.size : 0, pieces.rowStride,
               pieces.rowRepeats);
    operand.count = pieces.repeats + 1;
    operand.stride = pieces.stride;
    operand.rows = pieces.rowRepeats + 1;
    operand.rowStride = pieces.rowStride;
  }
  BANGCC_INLINE void requirePosition(int position) const {
    if (position < -mostPosition || position > mostPosition)
      Operation(*this).rejectPosition(position);
  }

  // Added to an out-of-bounds report.
  void setHint(std::string (*hint)(const Operand&)) { hint_ = hint; }
  // It is inside a buffer, so the pieces that are read from now on count as starting there.
  void setGatherBase(const void* base) { gatherBase_ = base; }

  [[noreturn]] BANGCC_INLINE void reject(Check check, std::string message) const {
    reject(call_, check, std::move(message));
  }

 private:
  static constexpr unsigned mostCount = 0x7fffffff;
  static constexpr unsigned mostRepeats = 65535;
  static constexpr int mostPosition = 127;

  BANGCC_INLINE void checkLevel(const char* role, std::size_t leastStride, std::ptrdiff_t stride,
                                unsigned repeats) const {
    if (repeats > mostRepeats ||
        (repeats != 0 && static_cast<std::size_t>(std::abs(stride)) < leastStride))
      Operation(*this).rejectLevel(role, leastStride, stride, repeats);
  }
  BANGCC_INLINE bool isPlainlyInPlace(Operand& operand) {
    if (!isPlain_ || !operand.isAligned()) return false;
    if (operand.space == Space::Nram) {
      return core_.memory().isSurelyNram(operand.hull()) &&
             (!isWatched_ ||
              (!isAsync_ && pipeline_ != Pipeline::Scalar && operand.segments() == 1 &&
               core_.watch().issueIfClear(call_, operand.role, operand.access, pipeline_,
                                          operand.data, operand.size)));
    }
    // The pipelines are followed on chip.
    if (isWatched_ && operand.space < Space::Ldram) return false;
    const Region* region = core_.memory().find(operand.data);
    if (!isInPlace(operand, region)) return false;
    operand.placeIn(*region);
    return true;
  }
  static BANGCC_INLINE bool clashes(Overlap overlap, const Operand& dst, const Operand& source) {
    const bool copesInPlace =
        overlap == Overlap::InOrder || (overlap == Overlap::Elementwise && source.size == dst.size);
    return source.hull().meets(dst.hull()) && (source.data != dst.data || !copesInPlace);
  }
  bool hasUndefinedSource() const { return isSanitized() && !core_.flow().inSource().empty(); }

  void checkPlaceFully(Operand& operand);
  void checkSourceFully(Overlap overlap, Operand dst, Operand& source);
  void followResult(Operand dst);
  void copyFully(Operand dst, Operand source, bool streams);
  void raiseUndefinedResult();
  void raiseUndefinedUse(std::size_t elementSize);
  [[noreturn]] static void reject(const Call& call, Check check, std::string message);
  [[noreturn]] void rejectTensor(std::span<const unsigned> sides) const;
  void watch(const Operand& operand);
  void markResult(const Operand& dst);
  void handleMisplaced(Operand& operand, const Region* region);
  void followUnreliable(Overlap overlap, const Operand& dst, const Operand& source);
  void handleOverlap(Overlap overlap, Operand& source);
  void moveToCopy(Operand& source, const Region& region);
  [[noreturn]] void rejectLevel(const char* role, std::size_t leastStride, std::ptrdiff_t stride,
                                unsigned repeats) const;
  [[noreturn]] void rejectPosition(int position) const;
  [[noreturn]] void rejectCount(const char* what, unsigned value, unsigned most) const;
  [[noreturn]] void rejectMultiple(const char* what, std::size_t value, const char* unit,
                                   std::size_t multiple,
                                   unsigned Generation::* rule = nullptr) const;

  Core& core_;
  const Call& call_;
  const Generation& generation_;
  TaskProfile* const profile_;
  const bool isGlance_;
  const bool isWatched_;
  const bool isPlain_;  // no byte is marked as undefined or unreliable
  bool isInDoubt_ = false;
  Pipeline pipeline_ = Pipeline::Compute;
  bool isAsync_ = false;
  bool returnsValue_ = false;
  std::string (*hint_)(const Operand&) = nullptr;
  const void* gatherBase_ = nullptr;
};

// Runs body(operation) on the calling core, and stops the kernel if a check fails.
template <class Body>
BANGCC_INLINE void performOnAnyCore(const Call& call, Body body) {
  Core& core = Core::current(call);
  core.tick();
  core.guard(call, [&]() BANGCC_INLINED {
    Operation operation(core, call);
    body(operation);
    operation.finish();
  });
}

// The memory core skips vector work unchecked: kernels hand it addresses made from its coreId.
template <class Body>
BANGCC_INLINE void perform(const Call& call, Body body) {
  if (!Core::current(call).isMemoryCore()) performOnAnyCore(call, body);
}

// For the commonest calls, whose checks could take longer than their work. The body is compiled a
// second time, for a glance, and must return before it computes if that is in doubt.
template <bool OnAnyCore = false, class Body>
BANGCC_INLINE void performQuickly(const Call& call, Body body) {
  Core* core = Core::current();
  if (core != nullptr && !core->isMemoryCore() && Operation::allowsGlance(*core) &&
      core->tickUnlessDue()) [[likely]] {
    Operation glance(*core, call, true);
    core->guard(call, [&]() BANGCC_INLINED { body(glance); });
    if (!glance.isInDoubt()) [[likely]]
      return;
  }
  [](const Call& same, Body copy) __attribute__((noinline)) {
    OnAnyCore ? performOnAnyCore(same, copy) : perform(same, copy);
  }(call, body);
}

}  // namespace bangcc
