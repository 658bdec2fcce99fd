#include "compute/activate.h"

#include <cfloat>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/activate.cpp"
#include <hwy/foreach_target.h>

#include "compute/bit_masks-inl.h"
#include "compute/semantics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

struct Task {
  const ActivationRule& rule;
  bool saturates;
  std::size_t count;
  std::uint8_t* outside;
  bool hasOutside = false;
};

HWY_INLINE FloatVector all(float value) { return hn::Set(Floats(), value); }

HWY_NOINLINE void markOutside(Task& task, hn::Mask<Floats> mask, std::size_t first) {
  if (!std::exchange(task.hasOutside, true)) std::memset(task.outside, 0, task.count);
  for (std::uint64_t bits = bitsOfMask(Floats(), mask); bits != 0; bits &= bits - 1)
    task.outside[first + std::countr_zero(bits)] = 1;
}

HWY_NOINLINE FloatVector applyRule(Task& task, FloatVector x, FloatVector y, std::size_t first) {
  const ActivationRule& rule = task.rule;
  auto isOutside = hn::Or(hn::Lt(x, all(rule.valid.min)), hn::Gt(x, all(rule.valid.max)));
  if (rule.wantsIntegers) isOutside = hn::Or(isOutside, hn::Lt(hn::Floor(x), x));
  if (!hn::AllFalse(Floats(), isOutside)) markOutside(task, isOutside, first);

  // To the 2xx tables, a NaN is the infinity of its sign.
  if (task.saturates && rule.rejectsInfinity)
    x = hn::IfThenElse(hn::IsNaN(x), hn::CopySign(all(INFINITY), x), x);
  y = hn::IfThenElse(hn::Lt(x, all(rule.below.limit)), all(rule.below.value), y);
  y = hn::IfThenElse(hn::Gt(x, all(rule.above.limit)),
                     hn::Add(all(rule.above.value), rule.above.addsInput ? x : all(0)), y);
  return rule.rejectsInfinity && !task.saturates ? hn::IfThenElse(hn::IsInf(x), all(NAN), y) : y;
}

template <Op Function, class T>
void loop(Task& task, T* dst, const T* src) {
  const Floats d;
  // Between these the rule has nothing to say.
  const ActivationRule& rule = task.rule;
  const FloatVector least =
      all(rule.wantsIntegers ? INFINITY : std::max({rule.valid.min, rule.below.limit, -FLT_MAX}));
  const FloatVector most = all(std::min({rule.valid.max, rule.above.limit, FLT_MAX}));
  const bool saturates = task.saturates;
  forEachVector(d, task.count, [&](std::size_t at, std::size_t lanes) BANGCC_LAMBDA {
    const FloatVector x = load(d, src + at, lanes);
    FloatVector y = apply<Function>(d, x, x);
    if (HWY_UNLIKELY(!hn::AllTrue(d, hn::And(hn::Ge(x, least), hn::Le(x, most)))))
      y = applyRule(task, x, y, at);
    store(d, saturateIf<T>(saturates, d, y), dst + at, lanes);
  });
}

template <class T, std::size_t... Index>
HWY_INLINE void loopOfRule(Task& task, T* dst, const T* src, std::index_sequence<Index...>) {
  static_cast<void>(((task.rule.function == activationFunctions[Index] &&
                      (loop<activationFunctions[Index]>(task, dst, src), true)) ||
                     ...));
}

bool activate(const ActivationRule& rule, ElementType type, bool saturates, void* dst,
              const void* src, std::size_t count, std::uint8_t* outside) {
  Task task = {rule, saturates, count, outside};
  withFloatType(type, [&]<class T>(T) BANGCC_LAMBDA {
    loopOfRule(task, static_cast<T*>(dst), static_cast<const T*>(src),
               std::make_index_sequence<std::size(activationFunctions)>());
  });
  return task.hasOutside;
}

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
BANGCC_DISPATCH(activate)
#endif
