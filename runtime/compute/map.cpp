#include "compute/map.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "compute/convert.h"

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

template <class Void>
HWY_INLINE Void* advanced(Void* data, std::size_t bytes) {
  return const_cast<std::byte*>(static_cast<const std::byte*>(data)) + bytes;
}

// One step after another, on a block that stays in the nearest cache.
void runSeparately(MapTask task, void* dst, const void* src, std::size_t count,
                   std::span<const Step> steps) {
  const std::size_t size = sizeOf(task.type);
  const bool widens =
      isFloat(task.type) && size == 2 && std::ranges::none_of(steps, [](const Step& step) {
    return domainOf(step.op) == Domain::Bits;
  });
  const ElementType working = widens ? ElementType::Float : task.type;
  const auto inWorkingType = [&](const void* elements, std::size_t length, void* room) {
    if (widens) convert({working, task.type}, room, elements, length);
    return widens ? room : elements;
  };
  Block values;
  Block partners;
  const std::size_t blockLength = blockBytes / sizeOf(working);
  for (std::size_t done = 0; done < count; done += blockLength) {
    const std::size_t length = std::min(blockLength, count - done);
    const void* value = inWorkingType(advanced(src, done * size), length, &values);
    for (const Step& given : steps) {
      Step step = given;
      inWorkingType(&given.scalar, 1, &step.scalar);
      if (step.kind == Step::Vector)
        step.vector = inWorkingType(advanced(step.vector, done * size), length, &partners);
      const bool isResult = !widens && &given == &steps.back();
      map(working, isResult && task.saturates, isResult ? advanced(dst, done * size) : &values,
          value, length, step);
      value = &values;
    }
    if (widens) {
      convert({.to = task.type, .from = working, .saturates = task.saturates},
              advanced(dst, done * size), &values, length);
    }
  }
}

HWY_INLINE void runWithoutCycles(MapTask task, void* dst, const void* src, std::size_t count,
                                 std::span<const Step> steps) {
  if (task.loop == nullptr) {
    runSeparately(task, dst, src, count, steps);
    return;
  }
  const int sizeShift = std::countr_zero(sizeOf(task.type));
  const std::size_t rest = (count << sizeShift) % loopBytes;
  const std::size_t whole = (count << sizeShift) - rest;
  if (whole != 0) task.loop(dst, src, whole >> sizeShift, steps.data());
  if (rest == 0) return;

  Padded source;
  Padded partners[2];
  Step ends[2];
  source.read(advanced(src, whole), rest);
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Step& step = steps[index];
    ends[index] = {step.op, step.kind, 0, &partners[index], step.scalar};
    if (step.kind == Step::Vector) partners[index].read(advanced(step.vector, whole), rest);
  }
  Padded results[2];
  task.loop(results, &source, rest >> sizeShift, ends);
  if (task.widens) {
    std::memcpy(advanced(dst, 2 * whole), results, 2 * rest);
  } else {
    results[0].write(advanced(dst, whole), rest);
  }
}

// Each cycle is a vector of its own. Short ones are written out, to make a longer one.
HWY_NOINLINE void runCycles(MapTask task, void* dst, const void* src, std::size_t count,
                            std::span<const Step> steps, std::size_t period) {
  const std::size_t size = sizeOf(task.type);
  const std::size_t evenBytes = std::lcm(period * size, loopBytes);
  const std::size_t unit = evenBytes <= blockBytes ? evenBytes : period * size;
  const std::size_t stretch =
      std::min(count * size, std::max<std::size_t>(blockBytes / unit, 1) * unit);
  Block patterns[maxSteps];
  Step parts[maxSteps];
  for (std::size_t index = 0; index < steps.size(); ++index) {
    Step& part = parts[index] = steps[index];
    if (part.kind != Step::Cycle) continue;
    part = vectorStep(part.op, part.vector);
    if (stretch == period * size) continue;
    std::byte* pattern = patterns[index].bytes;
    part.vector = std::memcpy(pattern, part.vector, period * size);
    for (std::size_t filled = period * size; filled < stretch; filled *= 2)
      std::memcpy(pattern + filled, pattern, std::min(filled, stretch - filled));
  }
  for (std::size_t done = 0; done < count * size; done += stretch) {
    for (std::size_t index = 0; index < steps.size(); ++index) {
      if (steps[index].kind == Step::Vector)
        parts[index].vector = advanced(steps[index].vector, done);
    }
    runWithoutCycles(task, advanced(dst, task.widens ? 2 * done : done), advanced(src, done),
                     std::min(stretch, (count * size) - done) / size, {parts, steps.size()});
  }
}

void mapInParts(MapTask task, void* dst, const void* src, std::size_t count,
                std::span<const Step> steps) {
  for (const Step& step : steps) {
    if (step.kind != Step::Cycle) continue;
    runCycles(task, dst, src, count, steps, step.period);
    return;
  }
  runWithoutCycles(task, dst, src, count, steps);
}

void scaleRows(const RowScaling& task) {
  withFloatType(task.type, [task]<class T>(T) BANGCC_LAMBDA {
    const Floats d;
    const auto* factors = static_cast<const T*>(task.factors);
    const auto* src = static_cast<const T*>(task.src);
    const auto* addend = static_cast<const T*>(task.addend);
    for (std::size_t row = 0; row < task.rows; ++row) {
      const auto factor = hn::Set(d, hn::GetLane(load(hn::FixedTag<float, 1>(), factors + row)));
      forEachVector(d, task.width, [&](std::size_t column, std::size_t lanes) BANGCC_LAMBDA {
        const std::size_t at = (row * task.width) + column;
        FloatVector values = hn::Mul(load(d, src + at, lanes), factor);
        if (addend != nullptr) values = hn::Add(values, load(d, addend + at, lanes));
        store(d, values, static_cast<T*>(task.dst) + at, lanes);
      });
    }
  });
}

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
BANGCC_DISPATCH(mapInParts)
BANGCC_DISPATCH(scaleRows)
#endif
