#include "compute/elementwise.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/elementwise.cpp"
#include <hwy/foreach_target.h>

#include "compute/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

template <class T, class Op>
void map(BinaryForm form, T* dst, const T* a, const T* b, std::size_t count, Op op) {
  const Floats d;
  const auto apply = [&](auto second) BANGCC_LAMBDA {
    forEachVector(d, count, [&](std::size_t at, std::size_t lanes) BANGCC_LAMBDA {
      const auto result = op(load(d, a + at, lanes), second(at, lanes));
      store(d, saturateIf<T>(form.saturates, d, result), dst + at, lanes);
    });
  };
  if (form.secondIsScalar) {
    const auto scalar = hn::Set(d, static_cast<float>(*b));
    apply([&](std::size_t, std::size_t) BANGCC_LAMBDA { return scalar; });
  } else {
    apply([&](std::size_t at, std::size_t lanes) BANGCC_LAMBDA { return load(d, b + at, lanes); });
  }
}

void binary(BinaryForm form, void* dst, const void* a, const void* b, std::size_t count) {
  withFloatType(form.type, [&]<class T>(T) BANGCC_LAMBDA {
    const auto run = [&](auto op) BANGCC_LAMBDA {
      map(form, static_cast<T*>(dst), static_cast<const T*>(a), static_cast<const T*>(b), count,
          op);
    };
    switch (form.op) {
      case BinaryOp::Add: return run([](auto x, auto y) BANGCC_LAMBDA { return hn::Add(x, y); });
      case BinaryOp::Sub: return run([](auto x, auto y) BANGCC_LAMBDA { return hn::Sub(x, y); });
      case BinaryOp::Mul: return run([](auto x, auto y) BANGCC_LAMBDA { return hn::Mul(x, y); });
    }
  });
}

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bangcc::compute {

HWY_EXPORT(binary);

void binary(BinaryForm form, void* dst, const void* a, const void* b, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(binary)(form, dst, a, b, count);
}

}  // namespace bangcc::compute
#endif
