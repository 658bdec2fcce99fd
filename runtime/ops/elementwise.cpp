#include <cmath>
#include <cstring>

#include "compute/element_size.h"
#include "compute/map.h"
#include "ops/unspecified.h"

namespace bangcc {
namespace {

// Absent unless the step has a vector, which has elements of the given type.
BANGCC_INLINE Operand operandOf(Invocation invocation, ElementType type, unsigned count,
                                const char* role, const Step& step) {
  if (!step.hasVector()) return {};
  if (step.kind == Step::Vector || step.period == count)
    return invocation.reads(role, step.vector, count * sizeOf(type)).elementwise();
  const std::size_t bytes = invocation.vectorBytes("segment length", step.period, type);
  invocation.require(count % step.period == 0, Check::Misaligned,
                     "the length of {} is {}, but must be a multiple of the segment length, {}",
                     count, step.period);
  return invocation.reads(role, step.vector, bytes).with(Flow::Cyclic);
}

BANGCC_INLINE Step onOperand(const Step& step, const Operand& operand) {
  if (!operand.isPresent()) return scalarStep(step.op, step.scalar);
  return operand.flow == Flow::Cyclic ? cycleStep(step.op, operand.data, step.period)
                                      : vectorStep(step.op, operand.data);
}

// Whether a zero on one side gives zero, whatever is on the other.
// Without branches, so that the compiler leaves it to the slow path.
BANGCC_INLINE bool canMask(Op op, ElementType type) {
  return (int{op == Op::BitAnd} | int{op == Op::And} |
          (int{op == Op::Mul} & int{!isFloat(type)})) != 0;
}

// Only the first stepCount of the steps are applied, and the others have no vector.
template <std::size_t... Index>
BANGCC_INLINE void applySteps(Invocation invocation, ElementType type, void* dstData,
                              const void* srcData, unsigned count, const Step* given,
                              std::size_t stepCount, std::index_sequence<Index...> /*steps*/) {
  const std::size_t bytes = invocation.vectorBytes("length", count, type);
  const char* role = given[0].kind == Step::Vector ? "first source" : "source";
  invocation.execute(
      {.masks = (int{canMask(given[Index].op, type)} | ...) != 0,
       .elementSize = static_cast<std::uint8_t>(sizeOf(type)),
       .resultType = type,
       .sourceType = type},
      {invocation.writes(dstData, bytes), invocation.reads(role, srcData, bytes).elementwise(),
       operandOf(invocation, type, count, Index == 0 ? "second source" : "next source",
                 given[Index])...},
      [&](auto& dst, auto& src, auto&... others) BANGCC_ALWAYS_INLINE {
    const Step steps[] = {onOperand(given[Index], others)...};
    compute::chain(type, invocation.generation().saturates, dst.data, src.data, count,
                   {steps, stepCount});
  });
}

// With a constant kind it folds to much less.
template <Step::Kind Kind>
__attribute__((noinline)) void mapAs(const Call& call, ElementType type, void* dst, const void* src,
                                     unsigned count, const Step& given) {
  invoke(call, [&](Invocation invocation) BANGCC_ALWAYS_INLINE {
    const Step step = {given.op, Kind, given.period, given.vector, given.scalar};
    applySteps(invocation, type, dst, src, count, &step, 1, std::make_index_sequence<1>());
  });
}

}  // namespace

void operations::map(const Call& call, ElementType type, void* dst, const void* src, unsigned count,
                     const Step& step) {
  if (step.kind == Step::Vector) return mapAs<Step::Vector>(call, type, dst, src, count, step);
  if (step.kind == Step::Cycle) return mapAs<Step::Cycle>(call, type, dst, src, count, step);
  mapAs<Step::Scalar>(call, type, dst, src, count, step);
}

void operations::mapApart(const CallOf<Op>& call, ElementType type, void* dstData,
                          const void* srcData, unsigned count) {
  invoke(call, [&](Invocation invocation) {
    const std::size_t bytes = invocation.vectorBytes("length", count, type);
    invocation.execute(
        {.resultType = type, .sourceType = type},
        {invocation.writes(dstData, bytes),
         invocation.reads("source", srcData, bytes).with(Flow::Elementwise, Overlap::Apart)},
        [&](auto& dst, auto& src) {
      compute::map(type, false, dst.data, src.data, count, stepOf(call.semantics));
    });
  });
}

void operations::clamp(const Call& call, ElementType type, void* dst, const void* src,
                       unsigned count, const Step& step, float most) {
  if (most > 0 && std::isfinite(most)) return map(call, type, dst, src, count, step);
  invoke(call, [&](Invocation invocation) {
    invocation.require(false, Check::BadSize,
                       "the limit of {} is {}, but must be finite and above zero", most);
  });
}

void operations::divide(const Call& call, ElementType type, void* dst, const void* src,
                        unsigned count, const Step& step, bool hasScratch) {
  if (isFloat(type) && !hasScratch) return map(call, type, dst, src, count, step);
  std::vector<std::uint8_t> isZero;
  invoke(call, [&](Invocation invocation) {
    const std::size_t bytes = invocation.vectorBytes("length", count, type);
    if (hasScratch) return invocation.requireMultiple("length", bytes, "bytes", 128);
    // The result may replace them.
    const std::byte* divisors =
        step.hasVector()
            ? invocation.peek(invocation.reads("second source", step.vector, bytes)).data
            : asBytes(&step.scalar);
    compute::withElementOfSize(sizeOf(type), [&]<class T>(T) {
      const std::span values(reinterpret_cast<const T*>(divisors), step.hasVector() ? count : 1);
      if (!std::ranges::contains(values, 0)) return;
      for (const T value : values) isZero.push_back(value == 0);
    });
  });
  map(call, type, dst, src, count, step);
  if (isZero.empty()) return;
  invoke(call, [&](Invocation /*invocation*/) {
    noteUnspecified(call, fmt::format("{} divides an integer by zero", call.name), asBytes(dst),
                    type, isZero);
  });
}

void operations::chain(const Call& call, ElementType type, void* dst, const void* src,
                       unsigned count, const Step* steps, unsigned stepCount) {
  invoke(call, [&](Invocation invocation) {
    invocation.requireCount("number of steps", stepCount, maxSteps);
    Step padded[maxSteps] = {};
    std::copy_n(steps, stepCount, padded);
    applySteps(invocation, type, dst, src, count, padded, stepCount,
               std::make_index_sequence<maxSteps>());
  });
}

void operations::mapWidening(const Call& call, ElementType type, void* dstData, const void* srcData,
                             unsigned count, const Step& step) {
  invoke(call, [&](Invocation invocation) BANGCC_ALWAYS_INLINE {
    const std::size_t bytes = invocation.vectorBytes("length", count, type);
    invocation.execute({},
                       {invocation.writes(dstData, 2 * bytes),
                        invocation.reads("source", srcData, bytes).elementwise(),
                        operandOf(invocation, type, count, "second source", step)},
                       [&](auto& dst, auto& src, auto& factor) BANGCC_ALWAYS_INLINE {
      compute::multiplyWide(
          type, dst.data, src.data, count,
          step.op == Op::Square ? vectorStep(Op::Mul, src.data) : onOperand(step, factor));
    });
  });
}

void operations::fusion(const Call& call, ElementType type, int code, void* dst, const void* src,
                        unsigned count, const Step& first, const Step& second) {
  // In the order of mluFusionOpCode.
  static constexpr std::pair<Op, Op> pairs[] = {
      {Op::Mul, Op::Add}, {Op::Mul, Op::Sub}, {Op::Add, Op::Mul}, {Op::Sub, Op::Mul},
      {Op::Add, Op::Add}, {Op::Add, Op::Sub}, {Op::Sub, Op::Sub}, {Op::Sub, Op::Add}};
  invoke(call, [&](Invocation invocation) BANGCC_ALWAYS_INLINE {
    invocation.require(static_cast<std::size_t>(code) < std::size(pairs), Check::Unsupported,
                       "the code of {} is {}, which names no operation", code);
    const Step steps[] = {first.with(pairs[code].first), second.with(pairs[code].second)};
    applySteps(invocation, type, dst, src, count, steps, 2, std::make_index_sequence<2>());
  });
}

void operations::clobber(const Call& call, ElementType type, void* vector, unsigned count) {
  invoke(call, [&](Invocation invocation) {
    invocation.execute({}, {invocation.writes(vector, count * sizeOf(type), "scratch vector")},
                       [](const Operand& dst) { std::memset(dst.data, undefinedByte, dst.size); });
  });
}

void operations::useScratch(const Call& call, ElementType type, void* scratchData,
                            const void* dstData, const void* src0, const void* src1,
                            unsigned count) {
  invoke(call, [&](Invocation invocation) {
    const std::size_t bytes = count * sizeOf(type);
    const Operand scratch = invocation.writes(scratchData, bytes, "scratch vector");
    const Operand result = invocation.reads("destination", dstData, bytes);
    invocation.requireApart(scratch, result);
    for (const void* source : {src0, src1}) {
      invocation.requireApart(result, invocation.reads("source", source, bytes));
      invocation.requireApart(scratch, invocation.reads("source", source, bytes));
    }
  });
  clobber(call, type, scratchData, count);
}

void operations::scaleRows(const Call& call, ElementType type, void* dstData,
                           const void* factorData, const void* selector, const void* srcData,
                           const void* const* addendData, unsigned rows, unsigned channels) {
  invoke(call, [&](Invocation invocation) {
    invocation.requireCount("row count", rows);
    invocation.vectorBytes("channel count", channels, type);
    const std::size_t bytes = invocation.tensorBytes({rows, channels}, type);
    invocation.execute(
        {.resultType = type, .sourceType = type},
        {invocation.writes(dstData, bytes),
         invocation.reads("factor vector", factorData, rows * sizeOf(type)),
         invocation.reads("source", srcData, bytes).elementwise(),
         addendData == nullptr ? Operand{}
                               : invocation.reads("addend", *addendData, bytes).elementwise(),
         Operand::of("matrix", Access::Read, Space::Wram, selector, sizeOf(type))},
        [&](auto& dst, auto& factors, auto& src, auto& addend, auto&) {
      compute::scaleRows({type, dst.data, src.data, factors.data, addend.data, rows, channels});
    });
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
