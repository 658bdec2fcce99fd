#include <fmt/format.h>

#include <array>
#include <cstring>

#include "compute/map.h"
#include "intrinsics/operation.h"

namespace bangcc {
namespace {

[[noreturn]] void rejectPeriod(Operation operation, unsigned count, unsigned period) {
  operation.reject(
      Check::Misaligned,
      fmt::format("the length of {} is {}, but must be a multiple of the segment length, {}",
                  operation.call().name, count, period));
}

// Returns the step with its checked operand, which has elements of the given type.
BANGCC_INLINE Step checkStep(Operation& operation, const Operand& dst, ElementType type,
                             unsigned count, const char* role, const Step& step) {
  if (step.kind < Step::Vector) return scalarStep(step.op, step.scalar);
  if (step.kind == Step::Vector || step.period == count) {
    Operand operand = operation.reads(role, step.vector, count * sizeOf(type));
    operation.checkSource(Overlap::Elementwise, dst, operand);
    return vectorStep(step.op, operand.data);
  }
  const std::size_t bytes = operation.vectorBytes("segment length", step.period, type);
  if (count % step.period != 0) rejectPeriod(operation, count, step.period);
  Operand operand = operation.reads(role, step.vector, bytes);
  operation.checkSource(Overlap::ReadFirst, dst, operand);
  if (operation.isSanitized())
    operation.core().flow().carry(Operand(dst), dst.size / (count / step.period));
  return cycleStep(step.op, operand.data, step.period);
}

// Whether a zero on one side gives zero, whatever is on the other.
bool canMask(Op op, ElementType type) {
  return op == Op::BitAnd || op == Op::And || (op == Op::Mul && !isFloat(type));
}

template <std::size_t Extent>
BANGCC_INLINE void mapChecked(Operation& operation, ElementType type, void* dstData,
                              const void* srcData, unsigned count,
                              std::span<const Step, Extent> given) {
  const std::size_t bytes = operation.vectorBytes("length", count, type);
  Operand dst = operation.writes(dstData, bytes);
  Operand src = operation.reads(given.front().kind == Step::Vector ? "first source" : "source",
                                srcData, bytes);
  operation.checkPlace(dst);
  operation.checkSource(Overlap::Elementwise, dst, src);
  Step steps[std::min<std::size_t>(Extent, mostSteps)];
#pragma GCC unroll 2
  for (std::size_t index = 0; index < given.size(); ++index)
    steps[index] = checkStep(operation, dst, type, count,
                             index == 0 ? "second source" : "next source", given[index]);
  if (operation.isInDoubt()) return;
  compute::chain(type, operation.generation().saturates, dst.data, src.data, count,
                 {steps, given.size()});
  if (operation.isSanitized() &&
      std::ranges::any_of(given, [&](const Step& step) { return canMask(step.op, type); }))
    operation.core().flow().dropZeros(Operand(dst), sizeOf(type), operation.scratch(bytes));
  operation.noteResult(dst);
}

}  // namespace

void operations::map(const Call& call, ElementType type, void* dst, const void* src, unsigned count,
                     const Step& step) {
  performQuickly(call, [=, &step](Operation& operation) BANGCC_INLINED {
    mapChecked(operation, type, dst, src, count, std::span<const Step, 1>(&step, 1));
  });
}

void operations::chain(const Call& call, ElementType type, void* dst, const void* src,
                       unsigned count, const Step* steps, unsigned stepCount) {
  perform(call, [&](Operation& operation) {
    operation.requireCount("number of steps", stepCount, mostSteps);
    mapChecked(operation, type, dst, src, count, std::span(steps, stepCount));
  });
}

void operations::mapWidening(const Call& call, ElementType type, void* dstData, const void* srcData,
                             unsigned count, const Step& step) {
  performQuickly(call, [=, &step](Operation& operation) BANGCC_INLINED {
    const std::size_t bytes = operation.vectorBytes("length", count, type);
    Operand dst = operation.writes(dstData, 2 * bytes);
    Operand src = operation.reads("source", srcData, bytes);
    operation.checkPlace(dst);
    operation.checkSource(Overlap::Elementwise, dst, src);
    const Step factor = step.op == Op::Square
                            ? vectorStep(Op::Mul, src.data)
                            : checkStep(operation, dst, type, count, "second source", step);
    operation.noteResult(dst);
    if (operation.isInDoubt()) return;
    compute::multiplyWide(type, dst.data, src.data, count, factor);
  });
}

void operations::fusion(const Call& call, ElementType type, int code, void* dst, const void* src,
                        unsigned count, const Step& first, const Step& second) {
  // In the order of mluFusionOpCode.
  static constexpr std::pair<Op, Op> meanings[] = {
      {Op::Mul, Op::Add}, {Op::Mul, Op::Sub}, {Op::Add, Op::Mul}, {Op::Sub, Op::Mul},
      {Op::Add, Op::Add}, {Op::Add, Op::Sub}, {Op::Sub, Op::Sub}, {Op::Sub, Op::Add}};
  performQuickly(call, [=, &first, &second](Operation& operation) BANGCC_INLINED {
    if (static_cast<std::size_t>(code) >= std::size(meanings)) {
      operation.reject(Check::Unsupported,
                       fmt::format("the code of {} is {}, which names no operation",
                                   operation.call().name, int{code}));
    }
    const Step steps[] = {first.with(meanings[code].first), second.with(meanings[code].second)};
    mapChecked(operation, type, dst, src, count, std::span(steps));
  });
}

void operations::clobber(const Call& call, ElementType type, void* vector, unsigned count) {
  perform(call, [&](Operation& operation) {
    Operand scratch = operation.writes(vector, count * sizeOf(type));
    scratch.role = "scratch vector";
    operation.check(Overlap::ReadFirst, scratch);
    std::memset(scratch.data, undefinedByte, scratch.size);
  });
}

void operations::scaleRows(const Call& call, ElementType type, void* dstData,
                           const void* factorData, const void* srcData,
                           const void* const* addendData, unsigned rows, unsigned channels) {
  perform(call, [&](Operation& operation) {
    operation.requireCount("row count", rows);
    operation.vectorBytes("channel count", channels, type);
    Operand dst = operation.writes(dstData, operation.tensorBytes({rows, channels}, type));
    Operand factors = operation.reads("factor vector", factorData, rows * sizeOf(type));
    Operand src = operation.reads("source", srcData, dst.size);
    Operand addend =
        operation.reads("addend", addendData == nullptr ? srcData : *addendData, dst.size);
    operation.checkPlace(dst);
    operation.checkSource(Overlap::ReadFirst, dst, factors);
    operation.check(Overlap::Elementwise, dst, src, addend);
    compute::scaleRows({type, dst.data, src.data, factors.data,
                        addendData == nullptr ? nullptr : addend.data, rows, channels});
  });
}

std::uint64_t operations::applyToScalar(Op op, ElementType type, std::uint64_t a,
                                        std::uint64_t b) noexcept {
  compute::map(type, read(Saturates) != 0, &a, &a, 1, scalarStep(op, b));
  return a;
}

void operations::combineRegisters(Op op, ElementType type, void* dst, const void* a,
                                  const void* b) {
  compute::map(type, false, dst, a, vectorRegisterBytes >> std::countr_zero(sizeOf(type)),
               vectorStep(op, b));
}

}  // namespace bangcc
