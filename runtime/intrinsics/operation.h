// The path that every intrinsic takes: describe the operands, check them, compute.
#pragma once

#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <string_view>

#include "bangcc/families/all.h"
#include "checks/operand.h"
#include "scheduler/core.h"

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
class Operation {
 public:
  Operation(Core& core, const Call& call)
      : core_(core),
        call_(call),
        generation_(core.grid().chip.generation),
        isWatched_(core.watch().isOn()) {
    if (isWatched_) core.flow().begin();
  }

  Core& core() const { return core_; }
  const Call& call() const { return call_; }
  const Generation& generation() const { return generation_; }

  bool isSanitized() const { return isWatched_ && core_.watch().isSanitized(); }
  // Unless this comes before the checks of its operands, a call is Compute work.
  void runOn(Pipeline pipeline) {
    pipeline_ = pipeline;
    isAsync_ = isWatched_ && pipeline != Pipeline::Compute &&
               std::string_view(call_.name).ends_with("_async");
  }
  // For Compute work whose result scalar code waits for.
  void returnValue() { returnsValue_ = true; }
  // What is not asynchronous has ended, unless it is Compute work.
  void finish() const {
    if (isWatched_ && !isAsync_ && (pipeline_ < Pipeline::Compute || returnsValue_))
      core_.watch().order(only(pipeline_) | only(Pipeline::Compute), allPipelines);
  }

  void requireCount(const char* what, unsigned value, unsigned most = mostCount) const {
    if (value - 1 >= most) rejectCount(what, value, most);
  }
  void requireMultiple(const char* what, std::size_t value, const char* unit,
                       std::size_t powerOfTwo) const {
    if ((value & (powerOfTwo - 1)) != 0) rejectMultiple(what, value, unit, powerOfTwo);
  }
  // For a rule that differs between generations.
  void requireMultiple(const char* what, std::size_t value, const char* unit,
                       unsigned Generation::* rule) const {
    if ((value & (generation_.*rule - 1)) != 0)
      rejectMultiple(what, value, unit, generation_.*rule, rule);
  }
  // The bytes of a vector whose length obeys the target's rules.
  std::size_t vectorBytes(const char* what, unsigned count, ElementType type) const {
    requireCount(what, count);
    const std::size_t bytes = count * sizeOf(type);
    requireMultiple(what, bytes, "bytes", &Generation::vectorLengthMultiple);
    return bytes;
  }
  // Rejects a tensor too large for any buffer, before its size can overflow.
  std::size_t tensorBytes(std::initializer_list<unsigned> sides, ElementType type) const;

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
  void check(Overlap overlap, Operand& dst, Sources&... sources) {
    checkPlace(dst);
    (checkSource(overlap, dst, sources), ...);
    noteResult(dst);
  }
  // The parts of that, for calls with more or fewer operands.
  void checkPlace(Operand& operand) {
    const Region* region = core_.memory().find(operand.data);
    if (!isInPlace(operand, region) ||
        (reinterpret_cast<std::uintptr_t>(operand.data) & (operand.addressMultiple - 1)) != 0) {
      handleMisplaced(operand, region);
      return;
    }
    operand.placeIn(*region);
    if (isWatched_) watch(operand);
  }
  void checkSource(Overlap overlap, const Operand& dst, Operand& source) {
    checkPlace(source);
    if (!core_.unreliable().isEmpty()) followUnreliable(overlap, dst, source);
    if (isWatched_ && overlap == Overlap::Elementwise) core_.flow().carry(dst);
    checkOverlap(overlap, dst, source);
  }
  // For a destination that only this core can reach.
  void noteResult(const Operand& dst) {
    if (!core_.unreliable().isEmpty()) core_.unreliable().overwrite(dst);
    if (isSanitized()) markResult(dst);
  }
  // Instead of that, for a copy to any space from the source that was checked last. A source
  // without a region is a value of the call's own.
  void copy(const Operand& dst, const Operand& source, bool streams = false);
  // These two are about the source that was checked last.
  void warnOfUndefinedSource();
  void requireDefined(std::size_t elementSize);

  // After noteResult: calls spread(resultMask, sourceMask) if the last source has undefined bytes.
  // A mask has a byte for each of the operand's, which is 1 where that is undefined.
  template <class Spread>
  void followUndefined(const Operand& dst, Spread spread) {
    UndefinedFlow& flow = core_.flow();
    if (!isWatched_ || flow.inSource().empty()) return;
    std::byte* source = scratch(flow.sourceSize());
    std::byte* result = scratch(dst.size);
    flow.fillMask(source);
    std::memset(result, 0, dst.size);
    spread(result, source);
    flow.setResult(result, dst.size);
    markResult(dst);
  }

  // Working space until the call returns.
  template <class T = std::byte>
  T* scratch(std::size_t count) {
    return reinterpret_cast<T*>(core_.memory().scratch(scratchUsed_++, count * sizeof(T)));
  }

  // For a loop of checks, each of which may take some.
  std::size_t scratchUsed() const { return scratchUsed_; }
  void releaseScratch(std::size_t used) { scratchUsed_ = used; }

  // Gives the operand the pieces of a 2D or 3D call. Those of a destination must not overlap.
  void shape(Operand& operand, const Pieces& pieces) const;
  void requirePosition(int position) const;

  // Added to an out-of-bounds report.
  void setHint(std::string (*hint)(const Operand&)) { hint_ = hint; }

  [[noreturn]] void reject(Check check, std::string message) const;

 private:
  static constexpr unsigned mostCount = 0x7fffffff;

  static bool copesInPlace(Overlap overlap, const Operand& dst, const Operand& source) {
    return source.data == dst.data &&
           (overlap == Overlap::InOrder ||
            (overlap == Overlap::Elementwise && source.size == dst.size));
  }
  void checkOverlap(Overlap overlap, const Operand& dst, Operand& source) {
    if (source.data + source.low() < dst.data + dst.high() &&
        dst.data + dst.low() < source.data + source.high() && !copesInPlace(overlap, dst, source)) {
      handleOverlap(overlap, source);
    }
  }
  void watch(const Operand& operand);
  void markResult(const Operand& dst);
  void handleMisplaced(Operand& operand, const Region* region);
  void followUnreliable(Overlap overlap, const Operand& dst, const Operand& source);
  void handleOverlap(Overlap overlap, Operand& source);
  void moveToCopy(Operand& source, const Region& region);
  [[noreturn]] void rejectCount(const char* what, unsigned value, unsigned most) const;
  [[noreturn]] void rejectMultiple(const char* what, std::size_t value, const char* unit,
                                   std::size_t multiple,
                                   unsigned Generation::* rule = nullptr) const;

  Core& core_;
  const Call& call_;
  const Generation& generation_;
  const bool isWatched_;
  Pipeline pipeline_ = Pipeline::Compute;
  bool isAsync_ = false;
  bool returnsValue_ = false;
  std::string (*hint_)(const Operand&) = nullptr;
  std::size_t scratchUsed_ = 0;
};

// Runs body(operation) on the calling core, and stops the kernel if a check fails.
template <class Body>
void performOnAnyCore(const Call& call, Body body) {
  Core& core = Core::current(call);
  core.tick();
  core.guard(call, [&] {
    Operation operation(core, call);
    body(operation);
    operation.finish();
  });
}

// The memory core skips vector work unchecked: kernels hand it addresses made from its coreId.
template <class Body>
void perform(const Call& call, Body body) {
  if (!Core::current(call).isMemoryCore()) performOnAnyCore(call, body);
}

}  // namespace bangcc
