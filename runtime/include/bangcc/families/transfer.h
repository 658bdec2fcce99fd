// Intrinsics that copy and fill, in any memory space.
#ifndef BANGCC_FAMILIES_TRANSFER_H
#define BANGCC_FAMILIES_TRANSFER_H

#include "family.h"

#define BANGCC_DIRECTION(FROM, TO, from, to) \
  FROM##2##TO =                              \
      (static_cast<int>(::bangcc::Space::from) * 8) + static_cast<int>(::bangcc::Space::to)
#define BANGCC_DIRECTIONS(FROM, from)                                                     \
  BANGCC_DIRECTION(FROM, GDRAM, from, Gdram), BANGCC_DIRECTION(FROM, LDRAM, from, Ldram), \
      BANGCC_DIRECTION(FROM, SRAM, from, Sram), BANGCC_DIRECTION(FROM, NRAM, from, Nram)

enum mluMemcpyDirection_t : int {  // NOLINT(performance-enum-size): an int in the vendor's ABI
  BANGCC_DIRECTIONS(GDRAM, Gdram),
  BANGCC_DIRECTIONS(LDRAM, Ldram),
  BANGCC_DIRECTIONS(SRAM, Sram),
  BANGCC_DIRECTIONS(NRAM, Nram),
  BANGCC_DIRECTIONS(WRAM, Wram),
  BANGCC_DIRECTION(GDRAM, WRAM, Gdram, Wram),
  BANGCC_DIRECTION(LDRAM, WRAM, Ldram, Wram),
  BANGCC_DIRECTION(SRAM, WRAM, Sram, Wram),
  BANGCC_DIRECTION(NRAM, WRAM, Nram, Wram),
};

#undef BANGCC_DIRECTIONS
#undef BANGCC_DIRECTION

namespace bangcc {

struct CopyShape {
  int dimensions;
  Pieces dst;
  Pieces src;
  const unsigned* dstCluster;  // points to the argument, if the call has one
  bool usesVectorUnit;
};

enum class IndexedCopy : std::uint8_t { Gather, Scatter };

// Pieces whose places on one side are byte offsets in a vector.
struct Scattered {
  IndexedCopy kind;
  ElementType offsetType;
  const void* offsets;
  const void* const* mask;  // points to the argument, if the call has one
  unsigned stride;          // on the other side
  unsigned count;
};

// The first four are transfers to that space. The others fill NRAM with the vector unit.
enum class FillKind : std::uint8_t { Nram, Sram, Ldram, Gdram, Value, Zero, ValueUnlessStrided };

namespace operations {

BANGCC_API void copy(const Call& call, void* dst, const void* src, unsigned size,
                     mluMemcpyDirection_t direction, const CopyShape* shape);
BANGCC_API void copyScattered(const Call& call, void* dst, const void* src, unsigned size,
                              mluMemcpyDirection_t direction, const Scattered& pieces);
BANGCC_API void repeatPieces(const Call& call, void* dst, const void* src,
                             const std::uint8_t* repeats, unsigned size,
                             mluMemcpyDirection_t direction, unsigned count);
// Levels are (count, stride in 64 bytes) from the outermost in, for the source and then the
// destination.
BANGCC_API void copyTiles(const Call& call, void* dst, const void* src,
                          const unsigned (&levels)[12], unsigned units);
BANGCC_API void fill(const CallOf<FillKind>& call, ElementType type, void* dst, unsigned count,
                     std::uint64_t value, const Pieces* pieces);
// These two take a value that is not in device memory.
BANGCC_API void load(const CallOf<Space>& call, void* value, const void* src, unsigned size);
BANGCC_API void store(const CallOf<Space>& call, void* dst, const void* value, unsigned size);
BANGCC_API bool isIn(const CallOf<Space>& call, const void* address);

}  // namespace operations

#define BANGCC_3D_PARAMETERS                                                                \
  int dstStride0, unsigned dstSegnum1, int dstStride1, unsigned dstSegnum2, int srcStride0, \
      unsigned srcSegnum1, int srcStride1, unsigned srcSegnum2
#define BANGCC_3D_PIECES                              \
  {dstStride0, dstSegnum1, dstStride1, dstSegnum2}, { \
    srcStride0, srcSegnum1, srcStride1, srcSegnum2    \
  }

struct Copy {
  Descriptor<> descriptor;
  void operator()(void* dst, const void* src, unsigned size, mluMemcpyDirection_t direction,
                  BANGCC_SITE) const {
    operations::copy(descriptor.at(site), dst, src, size, direction, nullptr);
  }
  void operator()(void* dst, const void* src, unsigned size, mluMemcpyDirection_t direction,
                  unsigned dstCluster, BANGCC_SITE) const {
    shaped(site, dst, src, size, direction, {1, {}, {}, &dstCluster, false});
  }
  void operator()(void* dst, const void* src, unsigned size, mluMemcpyDirection_t direction,
                  int dstStride, int srcStride, unsigned segnum, BANGCC_SITE) const {
    shaped(site, dst, src, size, direction,
           {2, {dstStride, segnum, 0, 0}, {srcStride, segnum, 0, 0}, nullptr, false});
  }
  void operator()(void* dst, const void* src, unsigned size, mluMemcpyDirection_t direction,
                  int dstStride, int srcStride, unsigned segnum, unsigned dstCluster,
                  BANGCC_SITE) const {
    shaped(site, dst, src, size, direction,
           {2, {dstStride, segnum, 0, 0}, {srcStride, segnum, 0, 0}, &dstCluster, false});
  }
  void operator()(void* dst, const void* src, unsigned size, mluMemcpyDirection_t direction,
                  BANGCC_3D_PARAMETERS, BANGCC_SITE) const {
    need<ElementType::Other, from3xx>();
    shaped(site, dst, src, size, direction, {3, BANGCC_3D_PIECES, nullptr, false});
  }
  void operator()(void* dst, const void* src, unsigned size, mluMemcpyDirection_t direction,
                  BANGCC_3D_PARAMETERS, unsigned dstCluster, BANGCC_SITE) const {
    need<ElementType::Other, from3xx>();
    shaped(site, dst, src, size, direction, {3, BANGCC_3D_PIECES, &dstCluster, false});
  }

  void shaped(Site site, void* dst, const void* src, unsigned size, mluMemcpyDirection_t direction,
              const CopyShape& shape) const {
    operations::copy(descriptor.at(site), dst, src, size, direction, &shape);
  }
};

// The vector unit does the copy, and has rules of its own.
struct Move {
  Descriptor<> descriptor;
  void operator()(void* dst, const void* src, unsigned size, BANGCC_SITE) const {
    Copy{descriptor}(dst, src, size, NRAM2NRAM, site);
  }
  void operator()(void* dst, const void* src, unsigned size, int dstStride, int srcStride,
                  unsigned segnum, BANGCC_SITE) const {
    Copy{descriptor}.shaped(
        site, dst, src, size, NRAM2NRAM,
        {2, {dstStride, segnum, 0, 0}, {srcStride, segnum, 0, 0}, nullptr, true});
  }
  void operator()(void* dst, const void* src, unsigned size, BANGCC_3D_PARAMETERS,
                  BANGCC_SITE) const {
    need<ElementType::Other, from5xx>();
    Copy{descriptor}.shaped(site, dst, src, size, NRAM2NRAM, {3, BANGCC_3D_PIECES, nullptr, true});
  }
};

#undef BANGCC_3D_PIECES
#undef BANGCC_3D_PARAMETERS

struct Scatter {
  Descriptor<IndexedCopy> descriptor;
  template <class Offset>
  void operator()(void* dst, const void* src, const Offset* offsets, unsigned size,
                  mluMemcpyDirection_t direction, unsigned stride, unsigned count,
                  BANGCC_SITE) const {
    operations::copyScattered(
        descriptor.at(site), dst, src, size, direction,
        {descriptor.semantics, checked<Offset>(), offsets, nullptr, stride, count});
  }
  template <class Offset>
  void operator()(void* dst, const void* src, const Offset* offsets, const void* mask,
                  unsigned size, mluMemcpyDirection_t direction, unsigned stride, unsigned count,
                  BANGCC_SITE) const {
    operations::copyScattered(
        descriptor.at(site), dst, src, size, direction,
        {descriptor.semantics, checked<Offset>(), offsets, &mask, stride, count});
  }
};

struct GatherFromGdram {
  Descriptor<IndexedCopy> descriptor;
  template <class Offset>
  void operator()(void* dst, const void* src, const Offset* offsets, const void* mask,
                  unsigned size, unsigned stride, unsigned count, BANGCC_SITE) const {
    Scatter{descriptor}(dst, src, offsets, mask, size, GDRAM2NRAM, stride, count, site);
  }
};

struct Repeat {
  Descriptor<> descriptor;
  void operator()(void* dst, const void* src, const std::uint8_t* repeats, unsigned size,
                  mluMemcpyDirection_t direction, unsigned count, BANGCC_SITE) const {
    need<ElementType::Other, from2xx>();
    operations::repeatPieces(descriptor.at(site), dst, src, repeats, size, direction, count);
  }
};

struct Tiling {
  Descriptor<> descriptor;
  void operator()(void* dst, const void* src, unsigned n5, unsigned s5, unsigned n4, unsigned s4,
                  unsigned n3, unsigned s3, unsigned n10, unsigned s10, unsigned n9, unsigned s9,
                  unsigned n8, unsigned s8, unsigned units, BANGCC_SITE) const {
    operations::copyTiles(descriptor.at(site), dst, src,
                          {n5, s5, n4, s4, n3, s3, n10, s10, n9, s9, n8, s8}, units);
  }
};

// The type of the value decides the width of the elements. A bool or an enum is an int.
template <class T>
using FillValue =
    typename std::conditional<std::is_same<T, bool>::value || std::is_enum<T>::value, int, T>::type;

struct Fill {
  Descriptor<FillKind> descriptor;
  template <class T>
  void operator()(void* dst, unsigned count, T value, BANGCC_SITE) const {
    operations::fill(descriptor.at(site), checked<FillValue<T>>(), dst, count,
                     bitsOfScalar<FillValue<T>>(value), nullptr);
  }
  template <class T>
  void operator()(void* dst, unsigned count, T value, int stride, unsigned segnum,
                  BANGCC_SITE) const {
    (*this)(dst, count, value, stride, segnum, 0, 0, site);
  }
  template <class T>
  void operator()(void* dst, unsigned count, T value, int stride0, unsigned segnum1, int stride1,
                  unsigned segnum2, BANGCC_SITE) const {
    const Pieces pieces = {stride0, segnum1, stride1, segnum2};
    operations::fill(descriptor.at(site), checked<FillValue<T>, from3xx>(), dst, count,
                     bitsOfScalar<FillValue<T>>(value), &pieces);
  }
};

template <class T>
struct FillWith {
  Descriptor<FillKind> descriptor;
  void operator()(void* dst, unsigned count, T value, BANGCC_SITE) const {
    Fill{descriptor}(dst, count, value, site);
  }
};

struct Zero {
  Descriptor<FillKind> descriptor;
  template <class T>
  void operator()(T* dst, unsigned count, BANGCC_SITE) const {
    operations::fill(descriptor.at(site), checked<T>(), dst, count, 0, nullptr);
  }
};

struct Load {
  Descriptor<Space> descriptor;
  template <class T>
  T operator()(const T* src, BANGCC_SITE) const {
    T value;
    operations::load(descriptor.at(site), &value, src, static_cast<unsigned>(sizeOf(checked<T>())));
    return value;
  }
};

struct Store {
  Descriptor<Space> descriptor;
  template <class T>
  void operator()(T* dst, Same<T> value, BANGCC_SITE) const {
    operations::store(descriptor.at(site), dst, &value,
                      static_cast<unsigned>(sizeOf(checked<T>())));
  }
};

struct SpaceTest {
  Descriptor<Space> descriptor;
  bool operator()(const void* address, BANGCC_SITE) const {
    return operations::isIn(descriptor.at(site), address);
  }
};

}  // namespace bangcc

#endif
