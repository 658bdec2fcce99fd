// The families that apply an operation of element_ops.def.
#pragma once

#include "case.h"
#include "compute/operations.h"
#include "compute/scalar_semantics.h"

namespace sweep {

template <Op>
struct Tag {};

// Where the runtime has its own way, the peer uses the C library's or the language's.
#define PLAIN(name, ...)                                     \
  template <class T>                                         \
  T plainly(Tag<Op::name>, T a, [[maybe_unused]] T b, int) { \
    return __VA_ARGS__;                                      \
  }
#define LIBM(name, function) PLAIN(name, std::function(a))
// clang-format off
LIBM(Exp, exp)    LIBM(Exp2, exp2)  LIBM(Expm1, expm1)  LIBM(Erf, erf)
LIBM(Log, log)    LIBM(Log2, log2)  LIBM(Log10, log10)  LIBM(Log1p, log1p)
LIBM(Sin, sin)    LIBM(Cos, cos)    LIBM(Tan, tan)
LIBM(Asin, asin)  LIBM(Acos, acos)  LIBM(Atan, atan)
LIBM(Sinh, sinh)  LIBM(Cosh, cosh)  LIBM(Tanh, tanh)
LIBM(Asinh, asinh)  LIBM(Acosh, acosh)  LIBM(Atanh, atanh)  LIBM(Round, round)
PLAIN(Pow, std::pow(a, b))  PLAIN(Hypot, std::hypot(a, b))  PLAIN(Atan2, std::atan2(a, b))
PLAIN(Sigmoid, 1 / (1 + std::exp(-a)))
PLAIN(Softplus, std::log1p(std::exp(a)))
PLAIN(Gelu, a / 2 * (1 + std::tanh(0.7978846F * (a + (0.044715F * a * a * a)))))
PLAIN(Div, a / b)
    // clang-format on
    template <class T>
    T plainly(Tag<Op::Rem> /*op*/, T a, T b, int /*preferred*/) {
  if constexpr (std::is_integral_v<T>) {
    return a % b;
  } else {
    return std::fmod(a, b);
  }
}

#define SEMANTICS(name, semantics)                                             \
  template <class T>                                                           \
  T plainly(Tag<Op::name>, [[maybe_unused]] T a, [[maybe_unused]] T b, long) { \
    using namespace compute;                                                   \
    return static_cast<T>(semantics);                                          \
  }
#define SEMANTICS_Any SEMANTICS
#define SEMANTICS_Float SEMANTICS
#define SEMANTICS_Integer SEMANTICS
#define SEMANTICS_Bits SEMANTICS
#define SEMANTICS_Wide(name, semantics)
#define BANGCC_OP(name, domain, semantics) SEMANTICS_##domain(name, semantics)
#include <bangcc/element_ops.def>

template <Op Which, class T, bool Saturates = false>
void apply(T& out, T a, T b) {
  if constexpr (compute::domainOf(Which) == compute::Domain::Bits) {
    using Bits = BitsOf<T>;
    reinterpret_cast<Bits&>(out) =
        plainly(Tag<Which>(), std::bit_cast<Bits>(a), std::bit_cast<Bits>(b), 0);
  } else {
    put<T, Saturates>(out, plainly(Tag<Which>(), widen(a), widen(b), 0));
  }
}

constexpr Range rangeOf(Op op) { return op == Op::Acosh ? Range{1, 9} : Range{}; }

template <class T>
constexpr unsigned period = 128 / sizeof(T);

#define APPLY(partner) apply<X::semantics, T, X::saturates>(out[i], a[i], partner)
#define EACH_IN_CYCLE                               \
  for (std::size_t at = 0; at < n; at += period<T>) \
    for (std::size_t i = at, j = 0; j < period<T>; ++i, ++j)

FAMILY(Unary) { return CASE(call(out, a, n), EACH APPLY(a[i])); }
FAMILY(UnaryApart) { return caseOf<X>(Unary()); }
FAMILY(Binary) { return CASE(call(out, a, b, n), EACH APPLY(b[i])); }
FAMILY(Division) { return caseOf<X>(Binary()); }
FAMILY(Maximum) { return caseOf<X>(Binary()); }
FAMILY(WithScalar) { return CASE(call(out, a, *b, n), EACH APPLY(*b)); }
FAMILY(Cyclic) { return CASE(call(out, a, b, n, period<T>), EACH_IN_CYCLE APPLY(b[j])); }
FAMILY(Shift) { return CASE(call(out, a, b[0] & 7, n), const T bits = b[0] & 7; EACH APPLY(bits)); }
FAMILY(SetBit) {
  return BETWEEN(unsigned, unsigned, call(out, a, 3, n),
                 EACH out[i] = X::semantics == Op::BitOr ? a[i] | 8 : a[i] & ~8U);
}
FAMILY(Clamp) {
  return CASE(call(out, a, n, *b), const auto most = widen(*b);
              EACH put(out[i], std::min(std::max<Widened<T>>(widen(a[i]), 0), most)));
}
FAMILY(Fusion) {
  return CASE(call(FUSION_FMA, out, a, b[0], b[1], n),
              EACH put(out[i], (widen(a[i]) * widen(b[0])) + widen(b[1])));
}

template <class T>
using Twice =
    std::conditional_t<sizeof(T) == 1,
                       std::conditional_t<std::is_signed_v<T>, std::int16_t, std::uint16_t>,
                       std::conditional_t<std::is_signed_v<T>, std::int32_t, std::uint32_t>>;

FAMILY(Widening) { return BETWEEN(Twice<T>, T, call(out, a, b, n), EACH out[i] = a[i] * b[i]); }
FAMILY(WideningWithScalar) {
  return BETWEEN(Twice<T>, T, call(out, a, *b, n), EACH out[i] = a[i] * *b);
}
FAMILY(WideningCyclic) {
  Case result =
      BETWEEN(Twice<T>, T, call(out, a, b, n, period<T>), EACH_IN_CYCLE out[i] = a[i] * b[j]);
  result.minCount = period<T>;
  return result;
}
FAMILY(Squaring) {
  if constexpr (std::is_integral_v<T>) {
    return BETWEEN(Twice<T>, T, call(out, a, n), EACH out[i] = a[i] * a[i]);
  } else {
    return CASE(call(out, a, n), EACH apply<Op::Square>(out[i], a[i], a[i]));
  }
}

// In the order of Activation.
constexpr Op functions[] = {Op::Exp,   Op::Exp,   Op::Exp,     Op::Log,     Op::Log,     Op::Recip,
                            Op::Recip, Op::Recip, Op::Sqrt,    Op::Sqrt,    Op::Rsqrt,   Op::Rsqrt,
                            Op::Sin,   Op::Cos,   Op::Sigmoid, Op::Tanh,    Op::Gelu,    Op::Exp2,
                            Op::Sin,   Op::Cos,   Op::Tanh,    Op::Sigmoid, Op::Softplus};
#define ACTIVATE \
  EACH apply<functions[static_cast<int>(X::semantics)], T, X::saturates>(out[i], a[i], a[i])

FAMILY(Active) {
  Case result = CASE(call(out, a, n), ACTIVATE);
  result.range = functions[static_cast<int>(X::semantics)] == Op::Exp    ? Range{-7, 0}
                 : functions[static_cast<int>(X::semantics)] == Op::Exp2 ? Range{3, 3}
                                                                         : Range{1, 6};
  return result;
}
FAMILY(Taylor) {
  return CASE(call(out, a, static_cast<T*>(memory.spare), static_cast<T*>(memory.spare), n),
              ACTIVATE);
}

FAMILY(ScaleRows) {
  return CASE(call(out, b, a, a, n / period<T>, period<T>),
              EACH_IN_CYCLE put(out[i], widen(a[i]) * widen(b[at / period<T>])));
}
FAMILY(ScaleRowsAndAdd) {
  return CASE(call(out, b, a, a, b, n / period<T>, period<T>),
              EACH_IN_CYCLE put(out[i], (widen(a[i]) * widen(b[at / period<T>])) + widen(b[i])));
}

template <class X, class T>
std::optional<Case> caseOf(const MathOfOne<T>& /*family*/) {
  Case result = CASE(call(n, out, a), EACH APPLY(a[i]));
  result.range = rangeOf(X::semantics);
  return result;
}
template <class X, class T>
std::optional<Case> caseOf(const MathOfTwo<T>& /*family*/) {
  return CASE(call(n, out, a, b), EACH APPLY(b[i]));
}

// An atomic's peer takes no lock.
#define TARGET static_cast<T*>(memory.gdram)
#define UPDATE(at, operand) apply<X::semantics, T>(target[at], target[at], operand)
#define WITH_TARGET T* __restrict target = TARGET

FAMILY(Atomic) {
  return CASE(call(out, TARGET, a, n), WITH_TARGET; EACH {
    out[i] = target[i];
    UPDATE(i, a[i]);
  });
}
FAMILY(AtomicReduce) { return CASE(call(TARGET, a, n), WITH_TARGET; EACH UPDATE(i, a[i])); }
FAMILY(AtomicSwapIf) { return WITHOUT_LENGTH(call(out, TARGET, *a, *b)); }
FAMILY(AtomicReduceSwapIf) { return WITHOUT_LENGTH(call(TARGET, *a, *b)); }

// Byte offsets of elements all over the vector, as far as an Offset reaches.
template <class Offset, std::size_t Size>
void scatterOffsets(void* /*first*/, void* second, unsigned n) {
  const std::size_t reach = std::min<std::size_t>(n, std::numeric_limits<Offset>::max() / Size);
  EACH static_cast<Offset*>(second)[i] = i * 7919 % reach * Size;
}
#define OFFSETS reinterpret_cast<const unsigned*>(b)

FAMILY(AtomicScattered) {
  Case result = CASE(call(out, TARGET, OFFSETS, a, n), WITH_TARGET; EACH {
    out[i] = target[OFFSETS[i] / sizeof(T)];
    UPDATE(OFFSETS[i] / sizeof(T), a[i]);
  });
  result.prepare = scatterOffsets<unsigned, sizeof(T)>;
  result.isPeerBound = true;
  return result;
}
FAMILY(AtomicScatteredSwapIf) {
  Case result = CASE(call(out, TARGET, OFFSETS, a, *a, n), WITH_TARGET; EACH {
    out[i] = target[OFFSETS[i] / sizeof(T)];
    if (bitsOfScalar(out[i]) == bitsOfScalar(*a)) target[OFFSETS[i] / sizeof(T)] = a[i];
  });
  result.prepare = scatterOffsets<unsigned, sizeof(T)>;
  result.isPeerBound = true;
  return result;
}

#define VECTOR(pointer) (*reinterpret_cast<VectorRegister<T>*>(const_cast<T*>(pointer)))

FAMILY(RegisterMove) { return WITHOUT_LENGTH(call(VECTOR(out), VECTOR(a))); }
FAMILY(RegisterBinary) { return WITHOUT_LENGTH(call(VECTOR(out), VECTOR(a), VECTOR(b))); }
FAMILY(RegisterTernary) {
  return WITHOUT_LENGTH(call(VECTOR(out), VECTOR(a), VECTOR(b), VECTOR(a)));
}
FAMILY(RegisterIndex) { return WITHOUT_LENGTH(call(VECTOR(out), *a, *b)); }
FAMILY(RegisterStore) { return WITHOUT_LENGTH(call(out, VECTOR(a))); }
FAMILY(RegisterLength) { return WITHOUT_LENGTH(*out = call()); }

}  // namespace sweep
