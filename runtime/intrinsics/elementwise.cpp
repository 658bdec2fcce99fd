#include <fmt/format.h>

#include <array>
#include <cstring>

#include "compute/convert.h"
#include "compute/map.h"
#include "intrinsics/operation.h"

namespace bangcc {
namespace {

// Checks the step's operand, which has elements of the given type.
void checkStep(Operation& operation, const Operand& dst, ElementType type, unsigned count,
               const char* role, Step& step) {
  if (step.kind != Step::Vector && step.kind != Step::Cycle) return;
  const bool repeats = step.kind == Step::Cycle && step.period != count;
  if (repeats) {
    operation.vectorBytes("segment length", step.period, type);
    if (count % step.period != 0) {
      operation.reject(
          Check::Misaligned,
          fmt::format("the length of {} is {}, but must be a multiple of the segment length, {}",
                      operation.call().name, count, step.period));
    }
  }
  Operand operand =
      operation.reads(role, step.vector, (repeats ? step.period : count) * sizeOf(type));
  operation.checkSource(repeats ? Overlap::ReadFirst : Overlap::Elementwise, dst, operand);
  if (repeats && operation.isSanitized())
    operation.core().flow().carry(dst, dst.size / (count / step.period));
  step.vector = operand.data;
  if (!repeats) step.kind = Step::Vector;
}

// Whether a zero on one side gives zero, whatever is on the other.
bool canMask(Op op, ElementType type) {
  return op == Op::BitAnd || op == Op::And || (op == Op::Mul && !isFloat(type));
}

void mapChecked(Operation& operation, ElementType type, void* dstData, const void* srcData,
                unsigned count, std::span<Step> steps) {
  const std::size_t bytes = operation.vectorBytes("length", count, type);
  Operand dst = operation.writes(dstData, bytes);
  Operand src = operation.reads(steps.front().kind == Step::Vector ? "first source" : "source",
                                srcData, bytes);
  operation.checkPlace(dst);
  operation.checkSource(Overlap::Elementwise, dst, src);
  for (Step& step : steps)
    checkStep(operation, dst, type, count, &step == steps.data() ? "second source" : "next source",
              step);
  compute::map(type, operation.generation().saturates, dst.data, src.data, count, steps);
  if (operation.isSanitized() &&
      std::ranges::any_of(steps, [&](const Step& step) { return canMask(step.op, type); }))
    operation.core().flow().dropZeros(dst, sizeOf(type), operation.scratch(bytes));
  operation.noteResult(dst);
}

}  // namespace

void operations::map(const Call& call, ElementType type, void* dst, const void* src, unsigned count,
                     const Step* steps, unsigned stepCount) {
  perform(call, [&](Operation& operation) {
    operation.requireCount("number of steps", stepCount, mostSteps);
    std::array<Step, mostSteps> chain;
    std::copy_n(steps, stepCount, chain.begin());
    mapChecked(operation, type, dst, src, count, std::span(chain).first(stepCount));
  });
}

void operations::mapWidening(const Call& call, ElementType type, void* dstData, const void* srcData,
                             unsigned count, Step step) {
  perform(call, [&](Operation& operation) {
    const std::size_t bytes = operation.vectorBytes("length", count, type);
    Operand dst = operation.writes(dstData, 2 * bytes);
    Operand src = operation.reads("source", srcData, bytes);
    operation.checkPlace(dst);
    operation.checkSource(Overlap::Elementwise, dst, src);
    checkStep(operation, dst, type, count, "second source", step);
    operation.noteResult(dst);

    // The next size, with the same sign.
    const auto wide = static_cast<ElementType>(static_cast<int>(type) + 2);
    if (step.kind == Step::Vector || step.kind == Step::Cycle) {
      const std::size_t length = step.kind == Step::Cycle ? step.period : count;
      std::byte* widened = operation.scratch(length * sizeOf(wide));
      compute::convert({wide, type}, widened, step.vector, length);
      step.vector = widened;
    }
    compute::convert({wide, type}, dst.data, src.data, count);
    compute::map(wide, false, dst.data, dst.data, count, {&step, 1});
  });
}

void operations::fusion(const Call& call, ElementType type, int code, void* dst, const void* src,
                        unsigned count, Step first, Step second) {
  // In the order of mluFusionOpCode.
  static constexpr std::pair<Op, Op> meanings[] = {
      {Op::Mul, Op::Add}, {Op::Mul, Op::Sub}, {Op::Add, Op::Mul}, {Op::Sub, Op::Mul},
      {Op::Add, Op::Add}, {Op::Add, Op::Sub}, {Op::Sub, Op::Sub}, {Op::Sub, Op::Add}};
  perform(call, [&](Operation& operation) {
    if (static_cast<std::size_t>(code) >= std::size(meanings)) {
      operation.reject(
          Check::Unsupported,
          fmt::format("the code of {} is {}, which names no operation", call.name, code));
    }
    std::tie(first.op, second.op) = meanings[code];
    std::array steps = {first, second};
    mapChecked(operation, type, dst, src, count, steps);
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
    const std::size_t rowBytes = operation.vectorBytes("channel count", channels, type);
    Operand dst = operation.writes(dstData, operation.tensorBytes({rows, channels}, type));
    Operand factors = operation.reads("factor vector", factorData, rows * sizeOf(type));
    Operand src = operation.reads("source", srcData, dst.size);
    Operand addend =
        operation.reads("addend", addendData == nullptr ? srcData : *addendData, dst.size);
    operation.checkPlace(dst);
    operation.checkSource(Overlap::ReadFirst, dst, factors);
    operation.check(Overlap::Elementwise, dst, src, addend);
    for (std::size_t row = 0; row < rows; ++row) {
      std::array steps = {scalarStep(Op::Mul, 0),
                          vectorStep(Op::Add, addend.data + (row * rowBytes))};
      std::memcpy(&steps[0].scalar, factors.data + (row * sizeOf(type)), sizeOf(type));
      compute::map(type, false, dst.data + (row * rowBytes), src.data + (row * rowBytes), channels,
                   std::span(steps).first(addendData == nullptr ? 1 : 2));
    }
  });
}

std::uint64_t operations::applyToScalar(Op op, ElementType type, std::uint64_t a,
                                        std::uint64_t b) noexcept {
  const Step step = vectorStep(op, &b);
  compute::map(type, read(Saturates) != 0, &a, &a, 1, {&step, 1});
  return a;
}

void operations::combineRegisters(Op op, ElementType type, void* dst, const void* a,
                                  const void* b) {
  const Step step = vectorStep(op, b);
  compute::map(type, false, dst, a, vectorRegisterBytes / sizeOf(type), {&step, 1});
}

}  // namespace bangcc
