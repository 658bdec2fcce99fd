// Intrinsics that compute each element from the elements at the same place.
#ifndef BANGCC_FAMILIES_ELEMENTWISE_H
#define BANGCC_FAMILIES_ELEMENTWISE_H

#include "family.h"

// NOLINTNEXTLINE(performance-enum-size): an int in the vendor's ABI
enum mluFusionOpCode : int {
  FUSION_FMA,
  FUSION_FMS,
  FUSION_FAM,
  FUSION_FSM,
  FUSION_FAA,
  FUSION_FAS,
  FUSION_FSS,
  FUSION_FSA
};

namespace bangcc {

enum class Op : std::uint8_t {
#define BANGCC_OP(name, domain, semantics) name,
#include "../element_ops.def"
};

// One operation of a chain, with its second operand.
struct Step {
  enum Kind : std::uint8_t { Alone, Scalar, Vector, Cycle };

  Op op;
  Kind kind;
  unsigned period;  // of a cycle
  const void* vector;
  std::uint64_t scalar;

  bool hasVector() const { return kind == Vector || kind == Cycle; }
  Step with(Op other) const { return {other, kind, period, vector, scalar}; }
};

inline Step stepOf(Op op) { return {op, Step::Alone, 0, nullptr, 0}; }
inline Step vectorStep(Op op, const void* vector) { return {op, Step::Vector, 0, vector, 0}; }
inline Step cycleStep(Op op, const void* vector, unsigned period) {
  return {op, Step::Cycle, period, vector, 0};
}
template <class T>
inline Step scalarStep(Op op, T value) {
  return {op, Step::Scalar, 0, nullptr, bitsOfScalar(value)};
}

constexpr unsigned maxSteps = 8;

enum class Activation : std::uint8_t {
  Exp,
  ExpPrecise,
  ExpOfNegative,
  Log,
  LogPrecise,
  Recip,
  RecipPrecise,
  RecipFromOne,
  Sqrt,
  SqrtPrecise,
  Rsqrt,
  RsqrtPrecise,
  Sin,
  Cos,
  Sigmoid,
  Tanh,
  Gelu,
  Pow2,
  TaylorSin,
  TaylorCos,
  TaylorTanh,
  TaylorSigmoid,
  TaylorSoftplus
};

namespace operations {

BANGCC_API void map(const Call& call, ElementType type, void* dst, const void* src, unsigned count,
                    const Step& step);
// These three are maps with a rule of their own.
BANGCC_API void mapApart(const CallOf<Op>& call, ElementType type, void* dst, const void* src,
                         unsigned count);
BANGCC_API void clamp(const Call& call, ElementType type, void* dst, const void* src,
                      unsigned count, const Step& step, float most);
BANGCC_API void divide(const Call& call, ElementType type, void* dst, const void* src,
                       unsigned count, const Step& step, bool hasScratch = false);
BANGCC_API void chain(const Call& call, ElementType type, void* dst, const void* src,
                      unsigned count, const Step* steps, unsigned stepCount);
// The result has twice the bits of the integer type.
BANGCC_API void mapWidening(const Call& call, ElementType type, void* dst, const void* src,
                            unsigned count, const Step& step);
// The steps come with their operands, and get their operations from the code.
BANGCC_API void fusion(const Call& call, ElementType type, int code, void* dst, const void* src,
                       unsigned count, const Step& first, const Step& second);
BANGCC_API void activate(const CallOf<Activation>& call, ElementType type, void* dst,
                         const void* src, unsigned count);
// A vector that the card works in. It is left undefined.
BANGCC_API void clobber(const Call& call, ElementType type, void* vector, unsigned count);
// The same, where neither it nor the destination may overlap another vector. src1 may be null.
BANGCC_API void useScratch(const Call& call, ElementType type, void* scratch, const void* dst,
                           const void* src0, const void* src1, unsigned count);
BANGCC_API void scaleRows(const Call& call, ElementType type, void* dst, const void* factors,
                          const void* selector, const void* src, const void* const* addend,
                          unsigned rows, unsigned channels);
BANGCC_API __attribute__((const)) std::uint64_t applyToScalar(Op op, ElementType type,
                                                              std::uint64_t a,
                                                              std::uint64_t b) noexcept;

}  // namespace operations

struct Unary {
  Descriptor<Op> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src, unsigned count, BANGCC_SITE) const {
    operations::map(descriptor.at(site), checked<T>(), dst, src, count,
                    stepOf(descriptor.semantics));
  }
};

// Its destination must not overlap its source.
struct UnaryApart {
  Descriptor<Op> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src, unsigned count, BANGCC_SITE) const {
    operations::mapApart(descriptor.at(site), checked<T>(), dst, src, count);
  }
};

struct Binary {
  Descriptor<Op> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src0, const Same<T>* src1, unsigned count,
                  BANGCC_SITE) const {
    operations::map(descriptor.at(site), checked<T>(), dst, src0, count,
                    vectorStep(descriptor.semantics, src1));
  }
};

struct WithScalar {
  Descriptor<Op> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src, Same<T> value, unsigned count, BANGCC_SITE) const {
    operations::map(descriptor.at(site), checked<T>(), dst, src, count,
                    scalarStep(descriptor.semantics, value));
  }
};

struct Cyclic {
  Descriptor<Op> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src, const Same<T>* segment, unsigned count,
                  unsigned segmentCount, BANGCC_SITE) const {
    operations::map(descriptor.at(site), checked<T>(), dst, src, count,
                    cycleStep(descriptor.semantics, segment, segmentCount));
  }
};

struct Division {
  Descriptor<Op> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src0, const T* src1, unsigned count, BANGCC_SITE) const {
    operations::divide(descriptor.at(site), checked<T, from5xx>(), dst, src0, count,
                       vectorStep(descriptor.semantics, src1));
  }
  template <class T>
  void operator()(T* dst, const Same<T>* src, Same<T> value, unsigned count, BANGCC_SITE) const {
    operations::divide(descriptor.at(site), checked<T, from5xx>(), dst, src, count,
                       scalarStep(descriptor.semantics, value));
  }
  template <class T>
  void operator()(T* dst, const Same<T>* src0, const Same<T>* src1, Same<T>* scratch,
                  unsigned count, BANGCC_SITE) const {
    operations::divide(descriptor.at(site), checked<T>(), dst, src0, count,
                       vectorStep(descriptor.semantics, src1), true);
    operations::useScratch(descriptor.at(site), elementType<T>(), scratch, dst, src0, src1, count);
  }
};

struct Maximum {
  Descriptor<Op> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src0, const T* src1, unsigned count, BANGCC_SITE) const {
    operations::map(descriptor.at(site), checked<T, from3xx>(), dst, src0, count,
                    vectorStep(descriptor.semantics, src1));
  }
  void operator()(half* dst, const half* src, int distance, unsigned count, BANGCC_SITE) const {
    operations::map(descriptor.at(site), checked<half>(), dst, src, count,
                    vectorStep(Op::MaxFirst, src + distance));
  }
};

struct Clamp {
  Descriptor<> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src, unsigned count, Same<T> most, BANGCC_SITE) const {
    operations::clamp(descriptor.at(site), checked<T>(), dst, src, count,
                      scalarStep(Op::Clamp, most), static_cast<float>(most));
  }
};

struct Shift {
  Descriptor<Op> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src, unsigned bits, unsigned count, BANGCC_SITE) const {
    // Any count above every width means the same, but for the remainder that a rotation takes.
    const unsigned fitted = bits < 64 ? bits : 64 + (bits % 64);
    operations::map(descriptor.at(site), checked<T>(), dst, src, count,
                    scalarStep(descriptor.semantics, fitted));
  }
};

struct SetBit {
  Descriptor<Op> descriptor;
  void operator()(void* dst, const void* src, int position, unsigned count, BANGCC_SITE) const {
    const std::uint32_t bit = position >= 0 && position < 32 ? 1U << position : 0;
    operations::map(
        descriptor.at(site), checked<std::uint32_t>(), dst, src, count,
        scalarStep(descriptor.semantics, descriptor.semantics == Op::BitOr ? bit : ~bit));
  }
};

template <class Wide, class T>
using IfWidens = Only<std::is_integral<Wide>::value && std::is_integral<T>::value &&
                      sizeof(Wide) == 2 * sizeof(T)>;

struct Widening {
  Descriptor<> descriptor;
  template <class Wide, class T, IfWidens<Wide, T> = 0>
  void operator()(Wide* dst, const T* src0, const Same<T>* src1, unsigned count,
                  BANGCC_SITE) const {
    operations::mapWidening(descriptor.at(site), checked<T>(), dst, src0, count,
                            vectorStep(Op::Mul, src1));
  }
};

struct WideningWithScalar {
  Descriptor<> descriptor;
  template <class Wide, class T, IfWidens<Wide, T> = 0>
  void operator()(Wide* dst, const T* src, Same<T> value, unsigned count, BANGCC_SITE) const {
    operations::mapWidening(descriptor.at(site), checked<T>(), dst, src, count,
                            scalarStep(Op::Mul, value));
  }
};

struct WideningCyclic {
  Descriptor<> descriptor;
  template <class Wide, class T, IfWidens<Wide, T> = 0>
  void operator()(Wide* dst, const T* src, const Same<T>* segment, unsigned count,
                  unsigned segmentCount, BANGCC_SITE) const {
    operations::mapWidening(descriptor.at(site), checked<T>(), dst, src, count,
                            cycleStep(Op::Mul, segment, segmentCount));
  }
};

struct Squaring {
  Descriptor<> descriptor;
  template <class T, Only<!std::is_integral<T>::value> = 0>
  void operator()(T* dst, const Same<T>* src, unsigned count, BANGCC_SITE) const {
    operations::map(descriptor.at(site), checked<T>(), dst, src, count, stepOf(Op::Square));
  }
  template <class Wide, class T, IfWidens<Wide, T> = 0>
  void operator()(Wide* dst, const T* src, unsigned count, BANGCC_SITE) const {
    operations::mapWidening(descriptor.at(site), checked<T>(), dst, src, count, stepOf(Op::Square));
  }
};

// The second operand of a step, where a call takes a vector or a scalar.
template <class T>
struct VectorOrScalar {
  Step step;

  VectorOrScalar(const T* vector) : step(vectorStep(Op::Add, vector)) {}
  template <class Value, Only<std::is_convertible<Value, T>::value> = 0>
  VectorOrScalar(Value value) : step(scalarStep(Op::Add, static_cast<T>(value))) {}

  Step with(Op op) const { return step.with(op); }
  Step every(unsigned period) const {
    return step.kind == Step::Vector ? cycleStep(Op::Add, step.vector, period) : step;
  }
};

struct Fusion {
  Descriptor<> descriptor;
  template <class T>
  void operator()(mluFusionOpCode code, T* dst, const Same<T>* src0, Same<T> src1, Same<T> src2,
                  unsigned count, BANGCC_SITE) const {
    operations::fusion(descriptor.at(site), checked<T>(), code, dst, src0, count,
                       scalarStep(Op::Add, src1), scalarStep(Op::Add, src2));
  }
  template <class T>
  void operator()(mluFusionOpCode code, T* dst, const Same<T>* src0, VectorOrScalar<Same<T>> src1,
                  VectorOrScalar<Same<T>> src2, unsigned count, unsigned segmentCount,
                  BANGCC_SITE) const {
    operations::fusion(descriptor.at(site), checked<T>(), code, dst, src0, count,
                       src1.every(segmentCount), src2.every(segmentCount));
  }
};

struct Active {
  Descriptor<Activation> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src, unsigned count, BANGCC_SITE) const {
    operations::activate(descriptor.at(site), checked<T>(), dst, src, count);
  }
};

// The vendor declares the scratch vectors const, although the card writes them.
struct Taylor {
  Descriptor<Activation> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src, const Same<T>* scratch1, const Same<T>* scratch2,
                  unsigned count, BANGCC_SITE) const {
    operations::activate(descriptor.at(site), checked<T>(), dst, src, count);
    operations::useScratch(descriptor.at(site), elementType<T>(), const_cast<T*>(scratch1), dst,
                           src, nullptr, count);
    operations::useScratch(descriptor.at(site), elementType<T>(), const_cast<T*>(scratch2), dst,
                           src, scratch1, count);
  }
};

// The matrix in WRAM is the constant that spreads each factor over its row, so its values do not
// matter here, as long as it has some.
struct ScaleRows {
  Descriptor<> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* factors, const Same<T>* selector, const Same<T>* src,
                  unsigned rows, unsigned channels, BANGCC_SITE) const {
    operations::scaleRows(descriptor.at(site), checked<T>(), dst, factors, selector, src, nullptr,
                          rows, channels);
  }
};

struct ScaleRowsAndAdd {
  Descriptor<> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* factors, const Same<T>* selector, const Same<T>* src,
                  const void* addend, unsigned rows, unsigned channels, BANGCC_SITE) const {
    operations::scaleRows(descriptor.at(site), checked<T>(), dst, factors, selector, src, &addend,
                          rows, channels);
  }
};

// The vendor's maths library, whose vector calls take the count first.
template <class T>
struct MathOfOne {
  Descriptor<Op> descriptor;
  T operator()(T x) const {
    return fromBits(
        operations::applyToScalar(descriptor.semantics, checked<T>(), bitsOfScalar(x), 0));
  }
  void operator()(int count, T* dst, const T* src, BANGCC_SITE) const {
    operations::map(descriptor.at(site), checked<T>(), dst, src, static_cast<unsigned>(count),
                    stepOf(descriptor.semantics));
  }

  static T fromBits(std::uint64_t bits) {
    T value;
    __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof value);
    return value;
  }
};

template <class T>
struct MathOfTwo {
  Descriptor<Op> descriptor;
  T operator()(T x, T y) const {
    return MathOfOne<T>::fromBits(operations::applyToScalar(descriptor.semantics, checked<T>(),
                                                            bitsOfScalar(x), bitsOfScalar(y)));
  }
  void operator()(int count, T* dst, const T* src0, VectorOrScalar<T> src1, BANGCC_SITE) const {
    operations::map(descriptor.at(site), checked<T>(), dst, src0, static_cast<unsigned>(count),
                    src1.with(descriptor.semantics));
  }
};

}  // namespace bangcc

#endif
