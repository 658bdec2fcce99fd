// Intrinsics that test elements, and count, find, pack or look them up.
#ifndef BANGCC_FAMILIES_SELECTION_H
#define BANGCC_FAMILIES_SELECTION_H

#include "elementwise.h"
#include "family.h"

// NOLINTNEXTLINE(performance-enum-size): an int in the vendor's ABI
enum CompareMode : int { CMP_EQ, CMP_NE, CMP_LT, CMP_LE, CMP_GT, CMP_GE };

namespace bangcc {

enum class Tally : std::uint8_t { Nonzero, SetBits, First, Last };

// Whether the mask has a bit for each element, and whether a count goes before the result.
// MovedByBits differs from ByBits only in the lengths that it takes.
enum class Packing : std::uint8_t { Plain, ByBits, MovedByBits, Counted, CountedByBits };
constexpr bool isCounted(Packing packing) {
  return packing == Packing::Counted || packing == Packing::CountedByBits;
}

namespace operations {

// Stores the result too, if the call has a destination.
BANGCC_API unsigned tally(const CallOf<Tally>& call, ElementType type, void* const* dst,
                          const void* src, unsigned count);
BANGCC_API unsigned pack(const CallOf<Packing>& call, ElementType type, void* dst, const void* src,
                         const void* mask, unsigned count);
BANGCC_API void packIfCompares(const Call& call, ElementType type, int mode, void* dst,
                               const void* src, Step other, unsigned count);
BANGCC_API void compareToBits(const CallOf<Op>& call, ElementType type, void* dst, const void* a,
                              const void* b, unsigned count);
BANGCC_API void moveMaskedBytes(const Call& call, void* dst, const void* src, const void* mask,
                                unsigned bytes);
BANGCC_API void expandBits(const Call& call, ElementType type, void* dst, const void* src,
                           const unsigned (&sides)[4]);
BANGCC_API void reduceToBits(const Call& call, ElementType type, void* dst, const void* src,
                             const unsigned (&sides)[4]);
BANGCC_API void lookUp(const Call& call, ElementType type, ElementType indexType, void* dst,
                       const void* indices, const void* table, unsigned count,
                       unsigned tableLength);

}  // namespace operations

struct Count {
  Descriptor<Tally> descriptor;
  template <class T>
  unsigned operator()(const T* src, unsigned count, BANGCC_SITE) const {
    return operations::tally(descriptor.at(site), checked<T>(), nullptr, src, count);
  }
  template <class T>
  void operator()(unsigned* dst, const T* src, unsigned count, BANGCC_SITE) const {
    void* const untyped = dst;
    operations::tally(descriptor.at(site), checked<T>(), &untyped, src, count);
  }
};

struct ScalarBitCount {
  Descriptor<> descriptor;
  template <class T>
  T operator()(T value) const {
    checked<T>();
    return static_cast<T>(__builtin_popcountll(bitsOfScalar(value)));
  }
};

struct Filter {
  Descriptor<Packing> descriptor;
  template <class T>
  unsigned operator()(T* dst, const Same<T>* src, const Same<T>* mask, unsigned count,
                      BANGCC_SITE) const {
    return operations::pack(descriptor.at(site), checked<T>(), dst, src, mask, count);
  }
};

struct FilterByBits {
  Descriptor<Packing> descriptor;
  template <class T>
  unsigned operator()(T* dst, const Same<T>* src, const void* mask, unsigned count,
                      BANGCC_SITE) const {
    return operations::pack(descriptor.at(site), checked<T>(), dst, src, mask, count);
  }
};

struct CompareAndFilter {
  Descriptor<> descriptor;
  template <class T>
  void operator()(CompareMode mode, T* dst, const Same<T>* src0, VectorOrScalar<Same<T>> src1,
                  unsigned count, BANGCC_SITE) const {
    operations::packIfCompares(descriptor.at(site), checked<T>(), mode, dst, src0, src1.step,
                               count);
  }
};

struct CompareToBits {
  Descriptor<Op> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src0, const Same<T>* src1, unsigned count,
                  BANGCC_SITE) const {
    operations::compareToBits(descriptor.at(site), checked<T>(), dst, src0, src1, count);
  }
};

struct MaskMove {
  Descriptor<> descriptor;
  void operator()(void* dst, const void* src, const void* mask, unsigned bytes, BANGCC_SITE) const {
    operations::moveMaskedBytes(descriptor.at(site), dst, src, mask, bytes);
  }
  template <class T, Only<isFloat(elementType<T>())> = 0>
  void operator()(T* dst, const Same<T>* src, const Same<T>* mask, unsigned count,
                  BANGCC_SITE) const {
    operations::moveMaskedBytes(descriptor.at(site), dst, src, mask,
                                count * static_cast<unsigned>(sizeof(T)));
  }
};

struct ExpandBits {
  Descriptor<> descriptor;
  template <class T>
  void operator()(T* dst, const void* src, unsigned n, unsigned h, unsigned w, unsigned c,
                  BANGCC_SITE) const {
    operations::expandBits(descriptor.at(site), checked<T>(), dst, src, {n, h, w, c});
  }
};

struct ReduceToBits {
  Descriptor<> descriptor;
  template <class T>
  void operator()(void* dst, const T* src, unsigned n, unsigned h, unsigned w, unsigned c,
                  BANGCC_SITE) const {
    operations::reduceToBits(descriptor.at(site), checked<T>(), dst, src, {n, h, w, c});
  }
};

struct LookUp {
  Descriptor<> descriptor;
  template <class T, class Index,
            Only<std::is_integral<Index>::value && sizeof(Index) <= sizeof(T)> = 0>
  void operator()(T* dst, const Index* indices, const Same<T>* table, unsigned count,
                  unsigned tableLength, BANGCC_SITE) const {
    operations::lookUp(descriptor.at(site), checked<T>(), elementType<Index>(), dst, indices, table,
                       count, tableLength);
  }
};

}  // namespace bangcc

#endif
