// The operations of element_ops.def, compiled once for each instruction set.
#if defined(BANGCC_SEMANTICS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BANGCC_SEMANTICS_INL_H
#undef BANGCC_SEMANTICS_INL_H
#else
#define BANGCC_SEMANTICS_INL_H
#endif

#include "compute/operations.h"
#include "compute/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {

template <Op>
struct Semantics;

#define BANGCC_SEMANTICS(name, semantics)                                \
  template <>                                                            \
  struct Semantics<Op::name> {                                           \
    template <class T>                                                   \
    static HWY_INLINE T of([[maybe_unused]] T a, [[maybe_unused]] T b) { \
      return static_cast<T>(semantics);                                  \
    }                                                                    \
  };
#define BANGCC_SEMANTICS_Any BANGCC_SEMANTICS
#define BANGCC_SEMANTICS_Float BANGCC_SEMANTICS
#define BANGCC_SEMANTICS_Integer BANGCC_SEMANTICS
#define BANGCC_SEMANTICS_Bits BANGCC_SEMANTICS
#define BANGCC_SEMANTICS_Wide(name, semantics)                 \
  template <>                                                  \
  struct Semantics<Op::name> {                                 \
    static FloatVector onFloats(FloatVector x, FloatVector y); \
  };
#define BANGCC_OP(name, domain, semantics) BANGCC_SEMANTICS_##domain(name, semantics)
#include "bangcc/element_ops.def"

template <Op Which, class D>
HWY_INLINE hn::Vec<D> apply(D d, hn::Vec<D> a, hn::Vec<D> b) {
  if constexpr (domainOf(Which) == Domain::Wide) {
    return Semantics<Which>::onFloats(a, b);
  } else {
    using T = hn::TFromD<D>;
    return lanewise(d, [](T x, T y) BANGCC_LAMBDA { return Semantics<Which>::of(x, y); }, a, b);
  }
}

}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
