// Intrinsics that reduce or rearrange a whole vector or tensor in NRAM.
#ifndef BANGCC_FAMILIES_TENSOR_H
#define BANGCC_FAMILIES_TENSOR_H

#include "family.h"

// NOLINTNEXTLINE(performance-enum-size): an int in the vendor's ABI
enum mluPoolBPOverlap : int { OVERLAP_ACC, OVERLAP_COVER };

namespace bangcc {

enum class Reduction : std::uint8_t {
  Sum,
  Mean,
  Max,
  Min,
  MaxOrNan,
  MinOrNan,
  MaxMagnitude,
  MinMagnitude
};
constexpr bool adds(Reduction reduction) {
  return reduction == Reduction::Sum || reduction == Reduction::Mean;
}
constexpr bool comparesMagnitudes(Reduction reduction) {
  return reduction == Reduction::MaxMagnitude || reduction == Reduction::MinMagnitude;
}

enum class Layout : std::uint8_t {
  Transpose,
  Mirror,
  Rotate90,
  Rotate180,
  Rotate270,
  ToNhwc,
  ToNchw,
  Filters
};
enum class Series : std::uint8_t { Counting, Random };

// A window sliding over an HWC tensor, in the order of the intrinsics' arguments.
struct Window {
  unsigned channels;
  unsigned height;
  unsigned width;
  unsigned kernelHeight;
  unsigned kernelWidth;
  unsigned strideWidth;
  unsigned strideHeight;
  unsigned dilationWidth;
  unsigned dilationHeight;
  unsigned outputDilationWidth;
  unsigned outputDilationHeight;
};

// What a pooling call stores. With both, the indices are indexOffset bytes after the values.
struct PoolResult {
  bool hasValues;
  bool hasIndices;
  unsigned indexOffset;
};

// Which places of its window a source element is spread to: all, one, or the one that a mask names.
struct Spread {
  enum Kind : std::uint8_t { Everywhere, AtIndex, AtMask };

  Kind kind;
  int overlap;
  unsigned index;
  const void* mask;
};

struct Padding {
  unsigned top;
  unsigned bottom;
  unsigned left;
  unsigned right;
  std::uint64_t value;
};

namespace operations {

BANGCC_API void search(const CallOf<Reduction>& call, ElementType type, void* dst, const void* src,
                       unsigned count);
BANGCC_API void sumBlocks(const Call& call, ElementType type, void* dst, const void* src,
                          unsigned count);
BANGCC_API void sum(const Call& call, ElementType type, void* result, const void* src,
                    unsigned count);
BANGCC_API void pool(const CallOf<Reduction>& call, ElementType type, void* dst, const void* src,
                     const Window& window, const PoolResult& result);
BANGCC_API void unpool(const CallOf<Reduction>& call, ElementType type, void* dst, const void* src,
                       const Window& window, const Spread& spread);
BANGCC_API void rearrange(const CallOf<Layout>& call, ElementType type, void* dst, const void* src,
                          unsigned height, unsigned width);
BANGCC_API void reshape(const CallOf<Layout>& call, ElementType type, void* dst, const void* src,
                        unsigned n, unsigned h, unsigned w, unsigned c);
BANGCC_API void pad(const Call& call, ElementType type, void* dst, const void* src,
                    unsigned channels, unsigned height, unsigned width, const Padding& padding);
BANGCC_API void generate(const CallOf<Series>& call, ElementType type, void* dst, unsigned count);

}  // namespace operations

struct Search {
  Descriptor<Reduction> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src, unsigned count, BANGCC_SITE) const {
    operations::search(descriptor.at(site), checked<T>(), dst, src, count);
  }
};

struct SumBlocks {
  Descriptor<> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src, unsigned count, BANGCC_SITE) const {
    operations::sumBlocks(descriptor.at(site), checked<T>(), dst, src, count);
  }
};

struct Total {
  Descriptor<> descriptor;
  template <class T>
  T operator()(const T* src, unsigned count, BANGCC_SITE) const {
    T result = 0;
    operations::sum(descriptor.at(site), checked<T>(), &result, src, count);
    return result;
  }
};

#define BANGCC_WINDOW \
  unsigned channels, unsigned height, unsigned width, unsigned kernelHeight, unsigned kernelWidth
#define BANGCC_STRIDED_WINDOW BANGCC_WINDOW, unsigned strideWidth, unsigned strideHeight
#define BANGCC_WINDOW_VALUES channels, height, width, kernelHeight, kernelWidth
#define BANGCC_STRIDED_VALUES BANGCC_WINDOW_VALUES, strideWidth, strideHeight
// Pooling names the height's dilation first.
#define BANGCC_DILATIONS unsigned inHeight, unsigned inWidth, unsigned outHeight, unsigned outWidth
#define BANGCC_DILATION_VALUES inWidth, inHeight, outWidth, outHeight

template <bool GivesIndices>
struct Pooling {
  template <class Dst, class T>
  using IfFits = Only<GivesIndices ? std::is_integral<Dst>::value && sizeof(Dst) == sizeof(T)
                                   : std::is_same<Dst, T>::value>;

  Descriptor<Reduction> descriptor;
  template <class Dst, class T, IfFits<Dst, T> = 0>
  void operator()(Dst* dst, const T* src, BANGCC_WINDOW, BANGCC_SITE) const {
    (*this)(dst, src, BANGCC_WINDOW_VALUES, kernelWidth, kernelHeight, site);
  }
  template <class Dst, class T, IfFits<Dst, T> = 0>
  void operator()(Dst* dst, const T* src, BANGCC_STRIDED_WINDOW, BANGCC_SITE) const {
    operations::pool(descriptor.at(site), checked<T>(), dst, src,
                     {BANGCC_STRIDED_VALUES, 1, 1, 1, 1}, {!GivesIndices, GivesIndices, 0});
  }
  template <class Dst, class T, IfFits<Dst, T> = 0>
  void operator()(Dst* dst, const T* src, BANGCC_STRIDED_WINDOW, BANGCC_DILATIONS,
                  BANGCC_SITE) const {
    operations::pool(descriptor.at(site), checked<T, from3xx>(), dst, src,
                     {BANGCC_STRIDED_VALUES, BANGCC_DILATION_VALUES},
                     {!GivesIndices, GivesIndices, 0});
  }
};
using Pool = Pooling<false>;
using PoolIndex = Pooling<true>;

struct PoolValueAndIndex {
  Descriptor<Reduction> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src, BANGCC_STRIDED_WINDOW, unsigned indexOffset,
                  unsigned inHeight = 1, unsigned inWidth = 1, unsigned outHeight = 1,
                  unsigned outWidth = 1, BANGCC_SITE) const {
    operations::pool(descriptor.at(site), checked<T>(), dst, src,
                     {BANGCC_STRIDED_VALUES, BANGCC_DILATION_VALUES}, {true, true, indexOffset});
  }
};

struct PoolGradient {
  Descriptor<Reduction> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src, BANGCC_STRIDED_WINDOW,
                  mluPoolBPOverlap overlap = OVERLAP_ACC, BANGCC_SITE) const {
    operations::unpool(descriptor.at(site), checked<T>(), dst, src,
                       {BANGCC_STRIDED_VALUES, 1, 1, 1, 1},
                       {Spread::Everywhere, overlap, 0, nullptr});
  }
};

struct MaxPoolGradient {
  Descriptor<Reduction> descriptor;
  template <class T, class Index,
            Only<std::is_integral<Index>::value && sizeof(Index) == sizeof(T)> = 0>
  void operator()(T* dst, const Same<T>* src, const Index* mask, BANGCC_STRIDED_WINDOW,
                  mluPoolBPOverlap overlap = OVERLAP_ACC, BANGCC_SITE) const {
    operations::unpool(descriptor.at(site), checked<T>(), dst, src,
                       {BANGCC_STRIDED_VALUES, 1, 1, 1, 1}, {Spread::AtMask, overlap, 0, mask});
  }
};

struct Unpool {
  Descriptor<Reduction> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src, BANGCC_STRIDED_WINDOW, unsigned index,
                  BANGCC_SITE) const {
    operations::unpool(descriptor.at(site), checked<T>(), dst, src,
                       {BANGCC_STRIDED_VALUES, 1, 1, 1, 1},
                       {Spread::AtIndex, OVERLAP_COVER, index, nullptr});
  }
};

#undef BANGCC_DILATION_VALUES
#undef BANGCC_DILATIONS

struct Rearrange {
  Descriptor<Layout> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src, unsigned height, unsigned width, BANGCC_SITE) const {
    operations::rearrange(descriptor.at(site), checked<T>(), dst, src, height, width);
  }
};

struct Reshape {
  Descriptor<Layout> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src, unsigned n, unsigned h, unsigned w, unsigned c,
                  BANGCC_SITE) const {
    operations::reshape(descriptor.at(site), checked<T>(), dst, src, n, h, w, c);
  }
};

struct Pad {
  Descriptor<> descriptor;
  template <class T>
  void operator()(T* dst, const Same<T>* src, unsigned channels, unsigned height, unsigned width,
                  unsigned padHeight, unsigned padWidth, BANGCC_SITE) const {
    (*this)(dst, src, channels, height, width, padHeight, padHeight, padWidth, padWidth, site);
  }
  template <class T>
  void operator()(T* dst, const Same<T>* src, unsigned channels, unsigned height, unsigned width,
                  unsigned padHeight, unsigned padWidth, Same<T> value, BANGCC_SITE) const {
    (*this)(dst, src, channels, height, width, padHeight, padHeight, padWidth, padWidth, value,
            site);
  }
  template <class T>
  void operator()(T* dst, const Same<T>* src, unsigned channels, unsigned height, unsigned width,
                  unsigned top, unsigned bottom, unsigned left, unsigned right, BANGCC_SITE) const {
    operations::pad(descriptor.at(site), checked<T>(), dst, src, channels, height, width,
                    {top, bottom, left, right, 0});
  }
  template <class T>
  void operator()(T* dst, const Same<T>* src, unsigned channels, unsigned height, unsigned width,
                  unsigned top, unsigned bottom, unsigned left, unsigned right, Same<T> value,
                  BANGCC_SITE) const {
    operations::pad(descriptor.at(site), checked<T, from5xx>(), dst, src, channels, height, width,
                    {top, bottom, left, right, bitsOfScalar(value)});
  }
};

struct Generate {
  Descriptor<Series> descriptor;
  template <class T>
  void operator()(T* dst, unsigned count, BANGCC_SITE) const {
    operations::generate(descriptor.at(site), checked<T>(), dst, count);
  }
};

}  // namespace bangcc

#endif
