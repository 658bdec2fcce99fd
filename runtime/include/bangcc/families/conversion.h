// Conversions between element types.
#ifndef BANGCC_FAMILIES_CONVERSION_H
#define BANGCC_FAMILIES_CONVERSION_H

#include "elementwise.h"
#include "family.h"

namespace bangcc {

struct ConversionForm {
  ElementType to;
  ElementType from;
  // An integer q stands for q * 2^position.
  int toPosition;
  int fromPosition;
  bool hasScratch;
};

struct ConversionPieces {
  Pieces dst;
  Pieces src;
};

namespace operations {

BANGCC_API void convert(const CallOf<Rounding>& call, const ConversionForm& form, void* dst,
                        const void* src, unsigned count, const ConversionPieces* pieces = nullptr);
BANGCC_API __attribute__((const)) std::uint64_t convertScalar(ElementType to, ElementType from,
                                                              Rounding mode,
                                                              std::uint64_t bits) noexcept;

}  // namespace operations

// A type as the names of conversions spell it.
template <class T, bool HasPosition, ElementType Type = elementType<T>()>
struct Spelled {
  using Storage = T;
  static constexpr bool hasPosition = HasPosition;
  static constexpr ElementType type = Type;
};

// NOLINTBEGIN(readability-identifier-naming): pasted together from the vendor's spellings
namespace spelled {
using _half = Spelled<half, false>;
using _float = Spelled<float, false>;
using _bfloat16 = Spelled<bfloat16_t, false>;
using _tf32 = Spelled<float, false, ElementType::Tf32>;
using _char = Spelled<signed char, false>;
using _uchar = Spelled<unsigned char, false>;
using _short = Spelled<short, false>;
using _ushort = Spelled<unsigned short, false>;
using _int4 = Spelled<int4x2_t, true>;
using _int8 = Spelled<std::int8_t, true>;
using _int16 = Spelled<std::int16_t, true>;
using _int32 = Spelled<std::int32_t, true>;
using _uint8 = Spelled<std::uint8_t, true>;
using _uint16 = Spelled<std::uint16_t, true>;
using _uint32 = Spelled<std::uint32_t, true>;
using _fix8 = _int8;
using _fix16 = _int16;
using _int = _int32;
using _uint = _uint32;
}  // namespace spelled
// NOLINTEND(readability-identifier-naming)

template <class From, class To>
struct Conversion {
  using Dst = typename To::Storage;
  using Src = typename From::Storage;
  static constexpr int positions = int{From::hasPosition} + int{To::hasPosition};

  Descriptor<Rounding> descriptor;

  void operator()(Dst* dst, const Src* src, unsigned count, BANGCC_SITE) const {
    operations::convert(descriptor.at(site), form<0>(0, 0), dst, src, count);
  }
  void operator()(Dst* dst, const Src* src, unsigned count, int position, BANGCC_SITE) const {
    operations::convert(descriptor.at(site), form<1>(position, position), dst, src, count);
  }
  void operator()(Dst* dst, const Src* src, unsigned count, int dstPosition, int srcPosition,
                  BANGCC_SITE) const {
    operations::convert(descriptor.at(site), form<2>(dstPosition, srcPosition), dst, src, count);
  }
  void operator()(Dst* dst, const Src* src, unsigned count, int dstStride, int srcStride,
                  unsigned segnum, BANGCC_SITE) const {
    const ConversionPieces pieces = {{dstStride, segnum, 0, 0}, {srcStride, segnum, 0, 0}};
    operations::convert(descriptor.at(site), form<0>(0, 0), dst, src, count, &pieces);
  }
  void operator()(Dst* dst, const Src* src, unsigned count, int position, int dstStride,
                  int srcStride, unsigned segnum, BANGCC_SITE) const {
    const ConversionPieces pieces = {{dstStride, segnum, 0, 0}, {srcStride, segnum, 0, 0}};
    operations::convert(descriptor.at(site), form<1>(position, position), dst, src, count, &pieces);
  }
  // The older signature of __bang_half2uchar_dn.
  template <class T, Only<std::is_same<T, signed char>::value &&
                          std::is_same<Dst, unsigned char>::value> = 0>
  void operator()(T* dst, const Src* src, unsigned count, BANGCC_SITE) const {
    (*this)(reinterpret_cast<Dst*>(dst), src, count, site);
  }
  // The forms that the 2xx chips build from other instructions.
  void operator()(Dst* dst, const Src* src, Src* scratch, unsigned count, BANGCC_SITE) const {
    need<ElementType::Other, positions == 0 && sizeof(Dst) == 1 ? from2xx : notImplemented>();
    operations::convert(descriptor.at(site), {To::type, From::type, 0, 0, true}, dst, src, count);
    operations::clobber(descriptor.at(site), From::type, scratch, count);
  }
  void operator()(Dst* dst, float* dstScratch, const Src* src, float* srcScratch, unsigned count,
                  BANGCC_SITE) const {
    // Whatever the descriptor says of the plain form.
    static_assert(positions == 1 && sizeof(Dst) == 4 && sizeof(Src) == 4,
                  "only int and float convert in this form");
    operations::convert(descriptor.at(site), {To::type, From::type, 0, 0, true}, dst, src, count);
    operations::clobber(descriptor.at(site), ElementType::Float, dstScratch, count);
    operations::clobber(descriptor.at(site), ElementType::Float, srcScratch, count);
  }

  template <int Given>
  static ConversionForm form(int toPosition, int fromPosition) {
    static_assert(Given == positions,
                  "a conversion takes one position for each fixed-point type in its name");
    need<ElementType::Other, from2xx>();
    return {To::type, From::type, To::hasPosition ? toPosition : 0,
            From::hasPosition ? fromPosition : 0, false};
  }
};

template <class From, class To>
struct ScalarConversion {
  Descriptor<Rounding> descriptor;
  typename To::Storage operator()(typename From::Storage value) const {
    need<ElementType::Other, from2xx>();
    return MathOfOne<typename To::Storage>::fromBits(
        operations::convertScalar(To::type, From::type, descriptor.semantics, bitsOfScalar(value)));
  }
};

// __cn_vector_cast_*
template <class From, class To>
struct Cast {
  Descriptor<Rounding> descriptor;
  void operator()(int count, typename To::Storage* dst, const typename From::Storage* src,
                  BANGCC_SITE) const {
    need<ElementType::Other, from2xx>();
    operations::convert(descriptor.at(site), {To::type, From::type, 0, 0, false}, dst, src,
                        static_cast<unsigned>(count));
  }
};

}  // namespace bangcc

#endif
