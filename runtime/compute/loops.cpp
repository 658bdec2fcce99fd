#include "compute/loops.h"

#include "compute/element_size.h"
#include "compute/rounding.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/loops.cpp"
#include <hwy/foreach_target.h>

#include "compute/semantics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

template <Op... Ops>
constexpr bool isOneOf(Op op) {
  return ((op == Ops) || ...);
}

// These give 0 or 1, and so cannot overflow.
constexpr bool isComparison(Op op) {
  using enum Op;
  return isOneOf<Eq, Ne, Lt, Le, Gt, Ge, EqOrNan, NeOrNan, LtOrNan, LeOrNan, GtOrNan, GeOrNan>(op);
}

constexpr bool isExtreme(Op op) {
  using enum Op;
  return isOneOf<MaxFirst, MinFirst, MaxSecond, MinSecond, MaxNumber, MinNumber, MaxNan, MinNan>(
      op);
}

// These say how a vector of elements is read and written.

template <class T, bool Saturates>
struct Reals {
  using Source = T;
  using Result = T;
  using Tag = Floats;

  static HWY_INLINE FloatVector read(const T* from) { return load(Floats(), from); }

  template <Op Last>
  static HWY_INLINE void write(FloatVector values, T* to) {
    const Floats d;
    if constexpr (Last == Op::AddTowardZero && sizeof(T) == 2) {
      const auto cut = [](float x, float) BANGCC_LAMBDA {
        return toFormat<elementType<T>()>(Rounding::TowardZero, x);
      };
      values = lanewise(d, cut, values, values);
    }
    const FloatVector saturated = saturateIf<T>(Saturates, d, values);
    // A 2xx maximum leaves Inf alone.
    constexpr bool keepsInf = Saturates && isExtreme(Last);
    store(d, keepsInf ? hn::IfThenElse(hn::IsNaN(values), saturated, values) : saturated, to);
  }
};

// The sums and products of the 2xx chips, which are cut toward zero.
struct TruncatedHalves : Reals<half, true> {
  template <Op>
  static HWY_INLINE void write(FloatVector values, half* to) {
    Reals::write<Op::AddTowardZero>(values, to);
  }
};

template <class Elements, Op Which, class Vector>
HWY_INLINE Vector combine(Vector a, Vector b) {
  const typename Elements::Tag d;
  // A product of halves is exact in float, but a sum is not.
  if constexpr (std::is_same_v<Elements, TruncatedHalves> && isOneOf<Op::Add, Op::Sub>(Which)) {
    return apply<Op::AddTowardZero>(d, a, Which == Op::Sub ? hn::Neg(b) : b);
  } else {
    return apply<Which>(d, a, b);
  }
}

template <class T, class Wide = T>
struct Wholes {
  using Source = T;
  using Result = Wide;
  using Tag = hn::ScalableTag<Wide>;

  static HWY_INLINE hn::Vec<Tag> read(const T* from) {
    const auto given = hn::LoadU(hn::Rebind<T, Tag>(), from);
    if constexpr (sizeof(T) == sizeof(Wide)) {
      return given;
    } else {
      return hn::PromoteTo(Tag(), given);
    }
  }

  template <Op>
  static HWY_INLINE void write(hn::Vec<Tag> values, Wide* to) {
    hn::StoreU(values, Tag(), to);
  }
};

// Halves and bfloat16s without their signs, as integers. That is all that logic and abs need.
template <class T>
struct Magnitudes : Wholes<std::uint16_t> {
  static HWY_INLINE hn::Vec<Tag> read(const Source* from) {
    return hn::And(Wholes::read(from), hn::Set(Tag(), 0x7fff));
  }

  template <Op Last>
  static HWY_INLINE void write(hn::Vec<Tag> values, Result* to) {
    constexpr Result one = std::is_same_v<T, half> ? 0x3c00 : 0x3f80;
    if constexpr (Last != Op::Abs) values = hn::Mul(values, hn::Set(Tag(), one));
    Wholes::write<Last>(values, to);
  }
};

// The second operand of a step.
template <class Elements>
class Partner {
 public:
  using T = Elements::Source;
  using Vector = hn::Vec<typename Elements::Tag>;

  HWY_INLINE explicit Partner(const Step& step)
      : vector_(static_cast<const T*>(step.vector)), kind_(step.kind) {
    const hn::Rebind<UnsignedOfSize<sizeof(T)>, typename Elements::Tag> d;
    HWY_ALIGN hn::TFromD<decltype(d)> copies[hn::MaxLanes(d)];
    hn::Store(hn::Set(d, static_cast<hn::TFromD<decltype(d)>>(step.scalar)), d, copies);
    scalar_ = Elements::read(reinterpret_cast<const T*>(copies));
  }

  template <Op Which>
  HWY_INLINE Vector applyTo(Vector values, std::size_t cycle, std::size_t index) const {
    [[maybe_unused]] const typename Elements::Tag d;
    if (kind_ == Step::Vector || kind_ == Step::Cycle)
      return combine<Elements, Which>(
          values, Elements::read(vector_ + (kind_ == Step::Cycle ? 0 : cycle) + index));
    if constexpr (domainOf(Which) == Domain::Bits) {
      // A shift is cheaper if the compiler can see that every lane has the same count.
      return lanewise(d, [b = hn::GetLane(scalar_)](T a, T) BANGCC_LAMBDA {
        return Semantics<Which>::of(a, b);
      }, values, values);
    } else {
      return combine<Elements, Which>(values, scalar_);
    }
  }

 private:
  const T* vector_;
  Step::Kind kind_;
  Vector scalar_;
};

template <class Elements, Op First, Op... Second>
void loop(void* dstData, const void* srcData, std::size_t count, const Step* steps) {
  const typename Elements::Tag d;
  auto* dst = static_cast<Elements::Result*>(dstData);
  const auto* src = static_cast<const Elements::Source*>(srcData);
  const Step& last = steps[sizeof...(Second)];
  const Partner<Elements> firstPartner(steps[0]);
  [[maybe_unused]] const Partner<Elements> secondPartner(last);
  const std::size_t period = steps[0].kind == Step::Cycle ? steps[0].period
                             : last.kind == Step::Cycle   ? last.period
                                                          : count;
  std::size_t cycle = 0;
  do {
    std::size_t at = 0;
#ifdef __clang__
#pragma nounroll
#endif
    do {
      auto values =
          firstPartner.template applyTo<First>(Elements::read(src + cycle + at), cycle, at);
      ((values = secondPartner.template applyTo<Second>(values, cycle, at)), ...);
      Elements::template write<First>(values, dst + cycle + at);
    } while ((at += hn::Lanes(d)) < period);
  } while ((cycle += period) < count);
}

template <class T, bool Saturates, Op Which>
constexpr Loop singleLoop() {
  constexpr bool isLogic = isOneOf<Op::And, Op::Or, Op::Xor, Op::Not>(Which);
  if constexpr ((typesOf(Which) & only(elementType<T>())) == 0) {
    return nullptr;
  } else if constexpr (domainOf(Which) == Domain::Bits) {
    return loop<Wholes<UnsignedOfSize<sizeof(T)>>, Which>;
  } else if constexpr (std::is_integral_v<T>) {
    return loop<Wholes<T>, Which>;
  } else if constexpr (Saturates && sizeof(T) == 2 &&
                       isOneOf<Op::Add, Op::Sub, Op::Mul, Op::Square>(Which)) {
    return loop<TruncatedHalves, Which>;
  } else if constexpr (Which == Op::Rem) {
    return singleLoop<T, Saturates, Op::Fmod>();
  } else if constexpr (Saturates && (Which == Op::MaxFirst || Which == Op::MinFirst)) {
    return singleLoop<T, Saturates, Which == Op::MaxFirst ? Op::MaxNan : Op::MinNan>();
  } else if constexpr (sizeof(T) == 2 && (isLogic || (Which == Op::Abs && !Saturates))) {
    return loop<Magnitudes<T>, Which>;
  } else {
    return loop<Reals<T, Saturates && !isLogic && !isComparison(Which)>, Which>;
  }
}

template <class T>
constexpr LoopsOfType loopsOn() {
  constexpr bool canSaturate = std::is_same_v<T, half> || std::is_same_v<T, float>;
  LoopsOfType all{};
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    all.single[0] = {singleLoop<T, false, Op{Index}>()...};
    all.single[1] = {singleLoop<T, canSaturate, Op{Index}>()...};
  }(std::make_index_sequence<opCount>());

  // The types of __bang_fusion.
  if constexpr (!std::is_integral_v<T> || sizeof(T) == 4) {
    using Elements =
        std::conditional_t<std::is_integral_v<T>, Wholes<std::uint32_t>, Reals<T, false>>;
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      all.pair = {loop<Elements, Op{Index / arithmeticOps}, Op{Index % arithmeticOps}>...};
    }(std::make_index_sequence<arithmeticOps * arithmeticOps>());
  } else if constexpr (sizeof(T) < 4) {
    all.wideProduct = loop<Wholes<T, hwy::MakeWide<T>>, Op::Mul>;
  }
  return all;
}

const LoopsOfType* allLoops() {
  static constexpr LoopsOfType all[] = {
      loopsOn<std::int8_t>(),   loopsOn<std::uint8_t>(),  loopsOn<std::int16_t>(),
      loopsOn<std::uint16_t>(), loopsOn<std::int32_t>(),  loopsOn<std::uint32_t>(),
      loopsOn<std::int64_t>(),  loopsOn<std::uint64_t>(), loopsOn<half>(),
      loopsOn<float>(),         loopsOn<bfloat16_t>()};
  return all;
}

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bangcc::compute {

HWY_EXPORT(allLoops);

const LoopsOfType* const loops = HWY_DYNAMIC_DISPATCH(allLoops)();

}  // namespace bangcc::compute
#endif
