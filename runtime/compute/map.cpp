#include "compute/map.h"

#include <algorithm>
#include <cstring>

#include "compute/convert.h"
#include "compute/kernels.h"
#include "compute/scalar_meanings.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/map.cpp"
#include <hwy/foreach_target.h>

#include "compute/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

constexpr std::size_t blockBytes = 4096;

struct alignas(64) Block {
  std::byte bytes[blockBytes];
};

const std::byte* advanced(const void* data, std::size_t bytes) {
  return static_cast<const std::byte*>(data) + bytes;
}

enum class Saturation : std::uint8_t { None, OfNan, OfAll };

HWY_INLINE void widenTo(float* to, ElementType type, const void* from, std::size_t count) {
  withFloatType(type, [&]<class T>(T) BANGCC_LAMBDA {
    forEachVector(Floats(), count, [&](std::size_t at, std::size_t lanes) BANGCC_LAMBDA {
      hn::StoreU(load(Floats(), static_cast<const T*>(from) + at, lanes), Floats(), to + at);
    });
  });
}

// Reads whole vectors of a block.
HWY_INLINE void narrowFrom(const float* from, ElementType type, Saturation saturation, void* to,
                           std::size_t count) {
  withFloatType(type, [&]<class T>(T) BANGCC_LAMBDA {
    const Floats d;
    forEachVector(d, count, [&](std::size_t at, std::size_t lanes) BANGCC_LAMBDA {
      const auto values = hn::Load(d, from + at);
      auto result = saturateIf<T>(saturation != Saturation::None, d, values);
      if (saturation == Saturation::OfNan)
        result = hn::IfThenElse(hn::IsNaN(values), result, values);
      store(d, result, static_cast<T*>(to) + at, lanes);
    });
  });
}

// The type that the kernels work in.
ElementType workingType(ElementType type, Op op) {
  if (worksOnBits(op)) return integerOfSize(sizeOf(type), true);
  return isFloat(type) ? ElementType::Float : type;
}

class Chain {
 public:
  Chain(ElementType type, bool saturates, std::size_t count, std::span<const Step> steps)
      : type_(type),
        working_(workingType(type, steps.front().op)),
        size_(sizeOf(type)),
        widens_(sizeOf(working_) != size_),
        steps_(steps),
        blockLength_(blockBytes / sizeOf(working_)) {
    const Op last = steps.back().op;
    // A 2xx maximum leaves Inf alone.
    const bool isExtreme = last >= Op::MaxFirst && last <= Op::MinNan;
    if (saturates && working_ == ElementType::Float)
      saturation_ = isExtreme ? Saturation::OfNan : Saturation::OfAll;

    for (const Step& step : steps) {
      if (step.kind == Step::Cycle && step.period < count) period_ = step.period;
    }
    if (period_ != 0 && period_ <= blockLength_) blockLength_ -= blockLength_ % period_;
    for (std::size_t index = 0; index < steps.size(); ++index)
      prepare(index, std::min(count, blockLength_));
  }

  void run(void* dst, const void* src, std::size_t count) {
    for (std::size_t done = 0; done < count;) {
      // A block never crosses the end of a long cycle.
      const std::size_t inCycle = period_ > blockLength_ ? done % period_ : 0;
      const std::size_t length = std::min(
          {count - done, blockLength_, period_ > blockLength_ ? period_ - inCycle : count});
      runBlock(static_cast<std::byte*>(dst) + (done * size_), advanced(src, done * size_), done,
               inCycle, length);
      done += length;
    }
  }

 private:
  bool isRepeated(const Step& step) const {
    return step.kind == Step::Scalar ||
           (step.kind == Step::Cycle && period_ != 0 && period_ <= blockLength_);
  }

  const void* inWorkingType(const void* elements, std::size_t count, Block& room) const {
    if (!widens_) return elements;
    widenTo(reinterpret_cast<float*>(room.bytes), type_, elements, count);
    return room.bytes;
  }

  // An operand that is the same for every block is written out once.
  void prepare(std::size_t index, std::size_t length) {
    const Step& step = steps_[index];
    Op op = step.op;
    if (saturation_ == Saturation::OfNan)
      op = op == Op::MaxFirst ? Op::MaxNan : op == Op::MinFirst ? Op::MinNan : op;
    kernels_[index] = kernelFor(op, workingType(type_, op));
    if (!isRepeated(step)) return;

    const std::size_t size = sizeOf(working_);
    std::byte* repeated = operands_[index].bytes;
    std::size_t filled = step.kind == Step::Scalar ? 1 : period_;
    const void* pattern = inWorkingType(step.kind == Step::Scalar ? &step.scalar : step.vector,
                                        filled, operands_[index]);
    if (step.kind == Step::Scalar) {
      splat(repeated, pattern, size, length);
      return;
    }
    if (pattern != repeated) std::memcpy(repeated, pattern, filled * size);
    for (; filled < length; filled *= 2)
      std::memcpy(repeated + (filled * size), repeated, std::min(filled, length - filled) * size);
  }

  static HWY_INLINE void splat(std::byte* block, const void* value, std::size_t size,
                               std::size_t length) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, value, sizeof bits);
    for (std::size_t have = 8 * size; have < 64; have *= 2)
      bits = (bits << have) | (bits & ((std::uint64_t{1} << have) - 1));
    const hn::ScalableTag<std::uint64_t> d;
    for (std::size_t at = 0; at < length * size; at += 8 * hn::Lanes(d)) {
      hn::Store(hn::Set(d, bits), d, reinterpret_cast<std::uint64_t*>(block + at));
    }
  }

  void runBlock(void* dst, const void* src, std::size_t done, std::size_t inCycle,
                std::size_t length) {
    const bool storesLast = !widens_ && saturation_ == Saturation::None;
    const void* value = inWorkingType(src, length, value_);
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      const Step& step = steps_[index];
      const void* operand = step.kind == Step::Alone ? value : operands_[index].bytes;
      if (step.kind != Step::Alone && !isRepeated(step)) {
        const std::size_t first = step.kind == Step::Cycle && period_ != 0 ? inCycle : done;
        operand = inWorkingType(advanced(step.vector, first * size_), length, operands_[index]);
      }
      void* result = storesLast && index + 1 == steps_.size() ? dst : value_.bytes;
      kernels_[index](result, value, operand, length);
      value = result;
    }
    if (storesLast) return;
    if (widens_ && steps_.back().op == Op::AddTowardZero) {
      convert({type_, ElementType::Float, Rounding::TowardZero, 0, saturation_ != Saturation::None,
               false},
              dst, value, length);
    } else {
      narrowFrom(static_cast<const float*>(value), type_, saturation_, dst, length);
    }
  }

  const ElementType type_;
  const ElementType working_;
  const std::size_t size_;
  const bool widens_;
  const std::span<const Step> steps_;
  std::size_t blockLength_;
  std::size_t period_ = 0;
  Saturation saturation_ = Saturation::None;
  Kernel kernels_[mostSteps];
  Block value_;
  Block operands_[mostSteps];
};

void map(ElementType type, bool saturates, void* dst, const void* src, std::size_t count,
         std::span<const Step> steps) {
  // The commonest case needs no blocks.
  const Step& step = steps.front();
  const ElementType working = workingType(type, step.op);
  if (steps.size() == 1 && (step.kind == Step::Vector || step.kind == Step::Alone) &&
      sizeOf(working) == sizeOf(type) && (!saturates || working != ElementType::Float)) {
    kernelFor(step.op, working)(dst, src, step.kind == Step::Alone ? src : step.vector, count);
  } else {
    Chain(type, saturates, count, steps).run(dst, src, count);
  }
}

void activate(const ActivationRule& given, ElementType type, bool saturates, void* dst,
              const void* src, std::size_t count, std::uint8_t* outside) {
  constexpr std::size_t blockLength = blockBytes / sizeof(float);
  const ActivationRule rule = given;
  const Kernel kernel = kernelFor(rule.function, ElementType::Float);
  HWY_ALIGN float inputs[blockLength];
  HWY_ALIGN float results[blockLength];
  for (std::size_t done = 0; done < count; done += blockLength) {
    const std::size_t length = std::min(blockLength, count - done);
    widenTo(inputs, type, advanced(src, done * sizeOf(type)), length);
    kernel(results, inputs, inputs, length);
    BANGCC_INDEPENDENT for (std::size_t i = 0; i < length; ++i) {
      // To the 2xx tables, a NaN is the infinity of its sign.
      const float x = saturates && rule.rejectsInfinity && std::isnan(inputs[i])
                          ? std::copysign(INFINITY, inputs[i])
                          : inputs[i];
      float y = x < rule.below.limit ? rule.below.value : results[i];
      y = x > rule.above.limit ? rule.above.value + (rule.above.addsInput ? x : 0) : y;
      results[i] = rule.rejectsInfinity && !saturates && std::isinf(x) ? NAN : y;
      outside[done + i] =
          static_cast<std::uint8_t>(inputs[i] < rule.valid.least || inputs[i] > rule.valid.most ||
                                    (rule.wantsWholeNumbers && std::floor(x) < x));
    }
    narrowFrom(results, type, saturates ? Saturation::OfAll : Saturation::None,
               static_cast<std::byte*>(dst) + (done * sizeOf(type)), length);
  }
}

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bangcc::compute {

HWY_EXPORT(map);
HWY_EXPORT(activate);

void map(ElementType type, bool saturates, void* dst, const void* src, std::size_t count,
         std::span<const Step> steps) {
  HWY_DYNAMIC_DISPATCH(map)(type, saturates, dst, src, count, steps);
}

void activate(const ActivationRule& rule, ElementType type, bool saturates, void* dst,
              const void* src, std::size_t count, std::uint8_t* outside) {
  HWY_DYNAMIC_DISPATCH(activate)(rule, type, saturates, dst, src, count, outside);
}

}  // namespace bangcc::compute
#endif
