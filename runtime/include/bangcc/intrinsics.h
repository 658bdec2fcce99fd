// The intrinsics as programs call them: thin wrappers that add the name and the source line.
// Every compile parses this, so the work is in the library.
#ifndef BANGCC_INTRINSICS_H
#define BANGCC_INTRINSICS_H

#include <cstdio>

#include "element_type.h"
#include "operations.h"
#include "registers.h"
#include "site.h"

namespace bangcc {

// Keeps a parameter out of deduction, so that arguments convert as they do for plain overloads.
template <class T>
using Same = typename std::enable_if<true, T>::type;

template <class Dst, class Src, class Weight>
constexpr int firstArchForConv() {
  return (types::floats & only(elementType<Dst>())) == 0 ||
                 ((only(elementType<Src>()) | only(elementType<Weight>())) &
                  ~(only(ElementType::Int8) | only(ElementType::Int16))) != 0
             ? notImplemented
         : sizeof(Src) < sizeof(Weight) ? from3xx
                                        : from2xx;
}

template <class Dst, class Src, class Weight>
inline void convolve(Site site, Dst* dst, const Src* src, const Weight* weights,
                     const void* const* bias, const Window& window, unsigned outputChannels,
                     int position) {
  requireArch<firstArchForConv<Dst, Src, Weight>()>();
  operations::convolve({"__bang_conv", site},
                       {elementType<Dst>(), elementType<Src>(), elementType<Weight>(), window,
                        outputChannels, position},
                       dst, src, weights, bias);
}

}  // namespace bangcc

#define BANGCC_SITE ::bangcc::Site site = ::bangcc::Site::here()

// Defines one overload on elements of type T, which calls operations::function.
#define BANGCC_TYPED(name, availability, parameters, function, ...)    \
  template <class T>                                                   \
  inline void name parameters {                                        \
    constexpr ::bangcc::ElementType type = ::bangcc::elementType<T>(); \
    ::bangcc::requireArch<availability.firstArch(type)>();             \
    ::bangcc::operations::function({#name, site}, __VA_ARGS__);        \
  }

#define BANGCC_BINARY(name, op, availability)                                          \
  BANGCC_TYPED(name, availability,                                                     \
               (T * dst, const ::bangcc::Same<T>* src0, const ::bangcc::Same<T>* src1, \
                unsigned count, BANGCC_SITE),                                          \
               binary, ::bangcc::BinaryOp::op, type, dst, src0, src1, count)

#define BANGCC_SCALAR(name, op, availability)                                                   \
  BANGCC_TYPED(name, availability,                                                              \
               (T * dst, const ::bangcc::Same<T>* src, ::bangcc::Same<T> value, unsigned count, \
                BANGCC_SITE),                                                                   \
               binaryWithScalar, ::bangcc::BinaryOp::op, type, dst, src, &value, count)

#define BANGCC_SEARCH(name, op, availability)                                                \
  BANGCC_TYPED(name, availability,                                                           \
               (T * dst, const ::bangcc::Same<T>* src, unsigned count, BANGCC_SITE), search, \
               ::bangcc::ReduceOp::op, type, dst, src, count)

#define BANGCC_SUM_BLOCKS(name, op, availability)                                               \
  BANGCC_TYPED(name, availability,                                                              \
               (T * dst, const ::bangcc::Same<T>* src, unsigned count, BANGCC_SITE), sumBlocks, \
               type, dst, src, count)

#define BANGCC_TRANSPOSE(name, op, availability)                                             \
  BANGCC_TYPED(                                                                              \
      name, availability,                                                                    \
      (T * dst, const ::bangcc::Same<T>* src, unsigned height, unsigned width, BANGCC_SITE), \
      transpose, type, dst, src, height, width)

#define BANGCC_ZERO(name, op, availability) \
  BANGCC_TYPED(name, availability, (T * dst, unsigned count, BANGCC_SITE), zero, type, dst, count)

#define BANGCC_WINDOW_PARAMETERS \
  unsigned channels, unsigned height, unsigned width, unsigned kernelHeight, unsigned kernelWidth
#define BANGCC_WINDOW_ARGUMENTS channels, height, width, kernelHeight, kernelWidth

#define BANGCC_POOL(name, op, availability)                                                    \
  BANGCC_TYPED(name, availability,                                                             \
               (T * dst, const ::bangcc::Same<T>* src, BANGCC_WINDOW_PARAMETERS, BANGCC_SITE), \
               pool, ::bangcc::ReduceOp::op, type, dst, src,                                   \
               {BANGCC_WINDOW_ARGUMENTS, kernelWidth, kernelHeight, 1, 1})                     \
  BANGCC_TYPED(name, availability,                                                             \
               (T * dst, const ::bangcc::Same<T>* src, BANGCC_WINDOW_PARAMETERS,               \
                unsigned strideWidth, unsigned strideHeight, BANGCC_SITE),                     \
               pool, ::bangcc::ReduceOp::op, type, dst, src,                                   \
               {BANGCC_WINDOW_ARGUMENTS, strideWidth, strideHeight, 1, 1})

#define BANGCC_COPY_PARAMETERS \
  void *dst, const void *src, unsigned size, mluMemcpyDirection_t direction

#define BANGCC_COPY(name, op, availability)                                                    \
  inline void name(BANGCC_COPY_PARAMETERS, BANGCC_SITE) {                                      \
    ::bangcc::operations::copy({#name, site}, dst, src, size, direction, nullptr);             \
  }                                                                                            \
  inline void name(BANGCC_COPY_PARAMETERS, unsigned dstStride, int srcStride, unsigned segnum, \
                   BANGCC_SITE) {                                                              \
    const ::bangcc::Segments segments = {dstStride, srcStride, segnum};                        \
    ::bangcc::operations::copy({#name, site}, dst, src, size, direction, &segments);           \
  }

#define BANGCC_BARRIER(name, kind, availability)                               \
  inline void name(BANGCC_SITE) {                                              \
    ::bangcc::operations::barrier({#name, site}, ::bangcc::BarrierKind::kind); \
  }

#define BANGCC_DRAIN(name, op, availability) \
  inline void name(BANGCC_SITE) { ::bangcc::operations::drainPipelines({#name, site}); }

#define BANGCC_INTRINSIC(name, family, op, on2xx, on3xx, on5xx)                           \
  BANGCC_##family(name, op,                                                               \
                  (::bangcc::Availability{::bangcc::types::on2xx, ::bangcc::types::on3xx, \
                                          ::bangcc::types::on5xx}))
#include "intrinsics.def"

template <class Dst, class Src, class Weight>
inline void __bang_conv(Dst* dst, const Src* src, const Weight* weights, BANGCC_WINDOW_PARAMETERS,
                        unsigned strideWidth, unsigned strideHeight, unsigned outputChannels,
                        int position, unsigned dilationWidth = 1, unsigned dilationHeight = 1,
                        BANGCC_SITE) {
  ::bangcc::convolve(
      site, dst, src, weights, nullptr,
      {BANGCC_WINDOW_ARGUMENTS, strideWidth, strideHeight, dilationWidth, dilationHeight},
      outputChannels, position);
}

template <class Dst, class Src, class Weight>
inline void __bang_conv(Dst* dst, const Src* src, const Weight* weights, const Dst* bias,
                        BANGCC_WINDOW_PARAMETERS, unsigned strideWidth, unsigned strideHeight,
                        unsigned outputChannels, int position, unsigned dilationWidth = 1,
                        unsigned dilationHeight = 1, BANGCC_SITE) {
  const void* const untypedBias = bias;
  ::bangcc::convolve(
      site, dst, src, weights, &untypedBias,
      {BANGCC_WINDOW_ARGUMENTS, strideWidth, strideHeight, dilationWidth, dilationHeight},
      outputChannels, position);
}

inline void __sync_io_move_compute(bool = true, bool = true, bool = true, bool = true, bool = true,
                                   bool = true, BANGCC_SITE) {
  ::bangcc::operations::drainPipelines({"__sync_io_move_compute", site});
}

inline bool __is_mpu() { return ::bangcc::read(::bangcc::CoreId) == ::bangcc::memoryCoreId; }
inline bool __is_ipu() { return !__is_mpu(); }

// No format attribute: the card's printf takes what compilers warn about, such as a size_t for %d.
BANGCC_API int __bang_printf(const char* format, ...);

// Declares a name that bangcc does not implement, for functions that no kernel can reach.
#define BANGCC_UNIMPLEMENTED(name) \
  template <class... Arguments>    \
  int name(Arguments&&...) {       \
    __builtin_trap();              \
  }

#endif
