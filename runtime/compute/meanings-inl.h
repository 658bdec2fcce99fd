// The operations of element_ops.def, compiled once for each instruction set.
#if defined(BANGCC_MEANINGS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BANGCC_MEANINGS_INL_H
#undef BANGCC_MEANINGS_INL_H
#else
#define BANGCC_MEANINGS_INL_H
#endif

#include "compute/operations.h"
#include "compute/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {

template <Op>
struct Meaning;

#define BANGCC_MEANING(name, meaning)                                    \
  template <>                                                            \
  struct Meaning<Op::name> {                                             \
    template <class T>                                                   \
    static HWY_INLINE T of([[maybe_unused]] T a, [[maybe_unused]] T b) { \
      return static_cast<T>(meaning);                                    \
    }                                                                    \
  };
#define BANGCC_MEANING_Any BANGCC_MEANING
#define BANGCC_MEANING_Real BANGCC_MEANING
#define BANGCC_MEANING_Whole BANGCC_MEANING
#define BANGCC_MEANING_Bits BANGCC_MEANING
#define BANGCC_MEANING_Wide(name, meaning)                     \
  template <>                                                  \
  struct Meaning<Op::name> {                                   \
    static FloatVector onFloats(FloatVector x, FloatVector y); \
  };
#define BANGCC_OP(name, domain, meaning) BANGCC_MEANING_##domain(name, meaning)
#include "bangcc/element_ops.def"

template <Op Which, class D>
HWY_INLINE hn::Vec<D> apply(D d, hn::Vec<D> a, hn::Vec<D> b) {
  if constexpr (domainOf(Which) == Domain::Wide) {
    return Meaning<Which>::onFloats(a, b);
  } else {
    using T = hn::TFromD<D>;
    return lanewise(d, [](T x, T y) BANGCC_LAMBDA { return Meaning<Which>::of(x, y); }, a, b);
  }
}

}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
