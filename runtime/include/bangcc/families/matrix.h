// Intrinsics of the matrix unit, whose second operand is in WRAM.
#ifndef BANGCC_FAMILIES_MATRIX_H
#define BANGCC_FAMILIES_MATRIX_H

#include "family.h"
#include "tensor.h"

namespace bangcc {

// What is added to the sums: nothing, one value for each output channel, or a whole tensor.
enum class Addend : std::uint8_t { None, Bias, Tensor };

// How floats are multiplied.
enum class Precision : std::uint8_t { Full, Tf32 };

struct Convolution {
  ElementType dstType;
  ElementType srcType;
  ElementType weightType;
  Window window;
  unsigned outputChannels;
  int position;  // integer sums stand for sum * 2^position
  Addend addend;
};

struct MatrixOperands {
  void* dst;
  const void* src;
  const void* weights;
  const void* addend;
};

namespace operations {

BANGCC_API void convolve(const CallOf<Precision>& call, const Convolution& shape,
                         const MatrixOperands& operands);
BANGCC_API void histogram(const Call& call, ElementType dstType, ElementType srcType,
                          const MatrixOperands& operands, unsigned count);
BANGCC_API void integrate(const Call& call, ElementType dstType, ElementType srcType,
                          const MatrixOperands& operands, unsigned count, int position);

}  // namespace operations

constexpr bool isFixedPoint(ElementType type) {
  return type == ElementType::Int4 || type == ElementType::Int8 || type == ElementType::Int16;
}

constexpr int firstArchForProduct(ElementType dst, ElementType src, ElementType weight) {
  return isFixedPoint(src) && isFixedPoint(weight) &&
                 ((only(dst) & floats) != 0 || dst == ElementType::Int16)
             ? (bitsOf(src) < bitsOf(weight) ? from3xx : from2xx)
         : isFloat(src) && isFloat(weight) && dst == ElementType::Float ? from3xx
                                                                        : notImplemented;
}

template <class Dst, class Src, class Weight>
inline void multiply(const CallOf<Precision>& call, Dst* dst, const Src* src, const Weight* weights,
                     const Window& window, unsigned outputChannels, int position = 0,
                     Addend kind = Addend::None, const void* addend = nullptr) {
  need<elementType<Src>(),
       firstArchForProduct(elementType<Dst>(), elementType<Src>(), elementType<Weight>())>();
  operations::convolve(call,
                       {elementType<Dst>(), elementType<Src>(), elementType<Weight>(), window,
                        outputChannels, position, kind},
                       {dst, src, weights, addend});
}

// Only integer inputs come with a position.
#define BANGCC_ON_INTEGERS \
  template <class Dst, class Src, class Weight, Only<!isFloat(elementType<Src>())> = 0>
#define BANGCC_ON_FLOATS \
  template <class Dst, class Src, class Weight, Only<isFloat(elementType<Src>())> = 0>
#define BANGCC_DILATIONS \
  unsigned inWidth = 1, unsigned inHeight = 1, unsigned outWidth = 1, unsigned outHeight = 1
#define BANGCC_DILATED_WINDOW {BANGCC_STRIDED_VALUES, inWidth, inHeight, outWidth, outHeight}

struct Conv {
  Descriptor<Precision> descriptor;
  BANGCC_ON_INTEGERS void operator()(Dst* dst, const Src* src, const Weight* weights,
                                     BANGCC_STRIDED_WINDOW, unsigned outputChannels, int position,
                                     BANGCC_DILATIONS, BANGCC_SITE) const {
    multiply(descriptor.at(site), dst, src, weights, BANGCC_DILATED_WINDOW, outputChannels,
             position);
  }
  BANGCC_ON_INTEGERS void operator()(Dst* dst, const Src* src, const Weight* weights,
                                     const Dst* bias, BANGCC_STRIDED_WINDOW,
                                     unsigned outputChannels, int position, BANGCC_DILATIONS,
                                     BANGCC_SITE) const {
    multiply(descriptor.at(site), dst, src, weights, BANGCC_DILATED_WINDOW, outputChannels,
             position, Addend::Bias, bias);
  }
  BANGCC_ON_FLOATS void operator()(Dst* dst, const Src* src, const Weight* weights,
                                   BANGCC_STRIDED_WINDOW, unsigned outputChannels, BANGCC_DILATIONS,
                                   BANGCC_SITE) const {
    multiply(descriptor.at(site), dst, src, weights, BANGCC_DILATED_WINDOW, outputChannels);
  }
};

struct ConvPartial {
  Descriptor<Precision> descriptor;
  BANGCC_ON_INTEGERS void operator()(Dst* dst, const Src* src, const Weight* weights,
                                     const Dst* partial, BANGCC_STRIDED_WINDOW,
                                     unsigned outputChannels, int position, BANGCC_DILATIONS,
                                     BANGCC_SITE) const {
    multiply(descriptor.at(site), dst, src, weights, BANGCC_DILATED_WINDOW, outputChannels,
             position, Addend::Tensor, partial);
  }
  BANGCC_ON_FLOATS void operator()(Dst* dst, const Src* src, const Weight* weights,
                                   const Dst* partial, BANGCC_STRIDED_WINDOW,
                                   unsigned outputChannels, BANGCC_DILATIONS, BANGCC_SITE) const {
    multiply(descriptor.at(site), dst, src, weights, BANGCC_DILATED_WINDOW, outputChannels, 0,
             Addend::Tensor, partial);
  }
};

// A matrix is an image one pixel wide, and its rows are the pixels.
constexpr Window matrixWindow(unsigned rows, unsigned depth) {
  return Window{depth, rows, 1, 1, 1, 1, 1, 1, 1, 1, 1};
}

struct Mlp {
  Descriptor<Precision> descriptor;
  BANGCC_ON_INTEGERS void operator()(Dst* dst, const Src* src, const Weight* weights,
                                     unsigned height, unsigned width, int position,
                                     BANGCC_SITE) const {
    multiply(descriptor.at(site), dst, src, weights, matrixWindow(1, width), height, position);
  }
  BANGCC_ON_INTEGERS void operator()(Dst* dst, const Src* src, const Dst* bias,
                                     const Weight* weights, unsigned height, unsigned width,
                                     int position, BANGCC_SITE) const {
    multiply(descriptor.at(site), dst, src, weights, matrixWindow(1, width), height, position,
             Addend::Bias, bias);
  }
  BANGCC_ON_FLOATS void operator()(Dst* dst, const Src* src, const Weight* weights, unsigned height,
                                   unsigned width, BANGCC_SITE) const {
    multiply(descriptor.at(site), dst, src, weights, matrixWindow(1, width), height);
  }
};

struct Matmul {
  Descriptor<Precision> descriptor;
  BANGCC_ON_INTEGERS void operator()(Dst* dst, const Src* a, const Weight* b, unsigned m,
                                     unsigned k, unsigned n, int position, BANGCC_SITE) const {
    multiply(descriptor.at(site), dst, a, b, matrixWindow(m, k), n, position);
  }
  BANGCC_ON_INTEGERS void operator()(Dst* dst, const Src* a, const Weight* b, const Dst* c,
                                     unsigned m, unsigned k, unsigned n, int position,
                                     BANGCC_SITE) const {
    need<elementType<Src>(), isFloat(elementType<Dst>()) ? from2xx : notImplemented>();
    multiply(descriptor.at(site), dst, a, b, matrixWindow(m, k), n, position, Addend::Tensor, c);
  }
  BANGCC_ON_FLOATS void operator()(Dst* dst, const Src* a, const Weight* b, unsigned m, unsigned k,
                                   unsigned n, BANGCC_SITE) const {
    need<elementType<Src>(), std::is_same<Src, Weight>::value ? from3xx : notImplemented>();
    multiply(descriptor.at(site), dst, a, b, matrixWindow(m, k), n);
  }
};

#undef BANGCC_DILATED_WINDOW
#undef BANGCC_DILATIONS
#undef BANGCC_ON_FLOATS
#undef BANGCC_ON_INTEGERS

template <class Dst>
using IfHoldsSums = Only<(only(elementType<Dst>()) & (floats | i16 | i32)) != 0>;

struct Histogram {
  Descriptor<> descriptor;
  template <class Dst, class T, IfHoldsSums<Dst> = 0>
  void operator()(Dst* dst, const T* src, const Same<T>* bins, unsigned count, BANGCC_SITE) const {
    operations::histogram(descriptor.at(site), elementType<Dst>(), checked<T>(),
                          {dst, src, bins, nullptr}, count);
  }
};

struct Integral {
  Descriptor<> descriptor;
  template <class Dst, class T, IfHoldsSums<Dst> = 0>
  void operator()(Dst* dst, const T* src, const Same<T>* triangle, unsigned count, int position = 0,
                  BANGCC_SITE) const {
    operations::integrate(descriptor.at(site), elementType<Dst>(), checked<T>(),
                          {dst, src, triangle, nullptr}, count, position);
  }
};

}  // namespace bangcc

#endif
