// The library side of the intrinsics: one function for each family of intrinsics.def.
#ifndef BANGCC_OPERATIONS_H
#define BANGCC_OPERATIONS_H

#include <cstdint>

#include "chips.h"
#include "element_type.h"
#include "site.h"

namespace bangcc {

constexpr int direction(Space from, Space to) {
  return (static_cast<int>(from) * 8) + static_cast<int>(to);
}

}  // namespace bangcc

#define BANGCC_DIRECTIONS_FROM(NAME, from)                          \
  NAME##2GDRAM = ::bangcc::direction(from, ::bangcc::Space::Gdram), \
  NAME##2LDRAM = ::bangcc::direction(from, ::bangcc::Space::Ldram), \
  NAME##2SRAM = ::bangcc::direction(from, ::bangcc::Space::Sram),   \
  NAME##2NRAM = ::bangcc::direction(from, ::bangcc::Space::Nram)

enum mluMemcpyDirection_t : int {  // NOLINT(performance-enum-size): an int in the vendor's ABI
  BANGCC_DIRECTIONS_FROM(GDRAM, ::bangcc::Space::Gdram),
  BANGCC_DIRECTIONS_FROM(LDRAM, ::bangcc::Space::Ldram),
  BANGCC_DIRECTIONS_FROM(SRAM, ::bangcc::Space::Sram),
  BANGCC_DIRECTIONS_FROM(NRAM, ::bangcc::Space::Nram),
  BANGCC_DIRECTIONS_FROM(WRAM, ::bangcc::Space::Wram),
  GDRAM2WRAM = ::bangcc::direction(::bangcc::Space::Gdram, ::bangcc::Space::Wram),
  LDRAM2WRAM = ::bangcc::direction(::bangcc::Space::Ldram, ::bangcc::Space::Wram),
  SRAM2WRAM = ::bangcc::direction(::bangcc::Space::Sram, ::bangcc::Space::Wram),
  NRAM2WRAM = ::bangcc::direction(::bangcc::Space::Nram, ::bangcc::Space::Wram),
};

#undef BANGCC_DIRECTIONS_FROM

namespace bangcc {

enum class BinaryOp : std::uint8_t { Add, Sub, Mul };
enum class ReduceOp : std::uint8_t { Sum, Max, Min };
enum class BarrierKind : std::uint8_t { Cluster, ClusterCompute, Job, JobCompute, JobMemory };

// The extra arguments of a 2D copy.
struct Segments {
  unsigned dstStride;
  int srcStride;
  unsigned repeats;
};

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
};

struct Convolution {
  ElementType dstType;
  ElementType srcType;
  ElementType weightType;
  Window window;
  unsigned outputChannels;
  int position;  // the integer sums stand for sum * 2^position
};

namespace operations {

// Segments is null for a 1D copy.
BANGCC_API void copy(const Call& call, void* dst, const void* src, unsigned size,
                     mluMemcpyDirection_t direction, const Segments* segments);
BANGCC_API void zero(const Call& call, ElementType type, void* dst, unsigned count);
BANGCC_API void binary(const Call& call, BinaryOp op, ElementType type, void* dst, const void* a,
                       const void* b, unsigned count);
BANGCC_API void binaryWithScalar(const Call& call, BinaryOp op, ElementType type, void* dst,
                                 const void* a, const void* scalar, unsigned count);
BANGCC_API void search(const Call& call, ReduceOp op, ElementType type, void* dst, const void* src,
                       unsigned count);
BANGCC_API void sumBlocks(const Call& call, ElementType type, void* dst, const void* src,
                          unsigned count);
BANGCC_API void pool(const Call& call, ReduceOp op, ElementType type, void* dst, const void* src,
                     const Window& window);
BANGCC_API void transpose(const Call& call, ElementType type, void* dst, const void* src,
                          unsigned height, unsigned width);
// Bias points to the bias argument, or is null where the call has none.
BANGCC_API void convolve(const Call& call, const Convolution& shape, void* dst, const void* src,
                         const void* weights, const void* const* bias);
BANGCC_API void barrier(const Call& call, BarrierKind kind);
BANGCC_API void drainPipelines(const Call& call);

}  // namespace operations
}  // namespace bangcc

#endif
