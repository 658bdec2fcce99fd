// Flags as Highway's masks, compiled once for each instruction set.
#if defined(BANGCC_FLAGS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BANGCC_FLAGS_INL_H
#undef BANGCC_FLAGS_INL_H
#else
#define BANGCC_FLAGS_INL_H
#endif

#include "compute/flags.h"
#include "compute/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {

template <class D>
HWY_INLINE std::uint64_t flagsOf(D d, hn::Mask<D> mask) {
  std::uint64_t flags = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&flags));
  return flags;
}

// Calls onVector(first, mask) for each whole vector, and onElement(index, flag) for what is left.
template <class D, class OnVector, class OnElement>
HWY_INLINE void forEachFlag(D d, const std::uint8_t* flags, std::size_t count, OnVector onVector,
                            OnElement onElement) {
  constexpr std::size_t lanes = hn::MaxLanes(D());
  std::size_t at = 0;
  for (; at + lanes <= count; at += lanes) {
    std::uint64_t word = 0;
    std::memcpy(&word, flags + (at / 8), flagBytes(lanes));
    if (lanes < 8) word >>= at % 8;
    onVector(at, hn::LoadMaskBits(d, reinterpret_cast<const std::uint8_t*>(&word)));
  }
  for (; at < count; ++at) onElement(at, isFlagged(flags, at));
}

}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
