#include "compute/kernels.h"

#include <array>
#include <string_view>

#include "compute/scalar_meanings.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

// Only the maths library has 64-bit integers.
constexpr bool takes64Bits(Op op) { return op <= Op::Rem; }

// NOLINTBEGIN(readability-identifier-naming): pasted from the table's domains
template <class T, Op Which>
constexpr bool inAny = sizeof(T) < 8 || takes64Bits(Which);
template <class T, Op>
constexpr bool inReal = std::is_same_v<T, float>;
template <class T, Op>
constexpr bool inWhole = std::is_integral_v<T> && sizeof(T) < 8;
template <class T, Op>
constexpr bool inBits = std::is_unsigned_v<T> && sizeof(T) < 8;
// NOLINTEND(readability-identifier-naming)

#define BANGCC_LOOP(name, domain, meaning)                                                  \
  template <class T>                                                                        \
  struct name {                                                                             \
    static void loop(void* dst, const void* first, const void* second, std::size_t count) { \
      BANGCC_INDEPENDENT for (std::size_t i = 0; i < count; ++i) {                          \
        [[maybe_unused]] const T a = static_cast<const T*>(first)[i];                       \
        [[maybe_unused]] const T b = static_cast<const T*>(second)[i];                      \
        static_cast<T*>(dst)[i] = static_cast<T>(meaning);                                  \
      }                                                                                     \
    }                                                                                       \
    static constexpr Kernel kernel() {                                                      \
      if constexpr (in##domain<T, Op::name>) return loop;                                   \
      return nullptr;                                                                       \
    }                                                                                       \
  };
#define BANGCC_LOOP_Any BANGCC_LOOP
#define BANGCC_LOOP_Real BANGCC_LOOP
#define BANGCC_LOOP_Whole BANGCC_LOOP
#define BANGCC_LOOP_Bits BANGCC_LOOP
#define BANGCC_LOOP_Wide(name, domain, meaning)          \
  template <class T>                                     \
  struct name {                                          \
    static constexpr Kernel kernel() { return nullptr; } \
  };
#define BANGCC_OP(name, domain, meaning) BANGCC_LOOP_##domain(name, domain, meaning)
#include "bangcc/element_ops.def"

template <class T>
constexpr std::array kernelsOn = {
#define BANGCC_OP(name, domain, meaning) name<T>::kernel(),
#include "bangcc/element_ops.def"
};

Kernel kernelFor(Op op, ElementType type) {
  // In the order of ElementType.
  static constexpr std::array integers = {kernelsOn<std::int8_t>,  kernelsOn<std::uint8_t>,
                                          kernelsOn<std::int16_t>, kernelsOn<std::uint16_t>,
                                          kernelsOn<std::int32_t>, kernelsOn<std::uint32_t>,
                                          kernelsOn<std::int64_t>, kernelsOn<std::uint64_t>};
  const auto index = static_cast<std::size_t>(op);
  if (type != ElementType::Float) return integers[static_cast<std::size_t>(type)][index];
  return kernelsOn<float>[index] != nullptr ? kernelsOn<float>[index] : mathKernelFor(op);
}

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bangcc::compute {

HWY_EXPORT(kernelFor);

Kernel kernelFor(Op op, ElementType type) { return HWY_DYNAMIC_DISPATCH(kernelFor)(op, type); }

bool worksOnBits(Op op) {
  static constexpr std::array onBits = {
#define BANGCC_OP(name, domain, meaning) std::string_view(#domain) == "Bits",
#include "bangcc/element_ops.def"
  };
  return onBits[static_cast<std::size_t>(op)];
}

}  // namespace bangcc::compute
#endif
