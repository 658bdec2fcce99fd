// Bit masks as Highway's masks, compiled once for each instruction set.
#if defined(BANGCC_BIT_MASKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BANGCC_BIT_MASKS_INL_H
#undef BANGCC_BIT_MASKS_INL_H
#else
#define BANGCC_BIT_MASKS_INL_H
#endif

#include "compute/bit_masks.h"
#include "compute/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {

template <class D>
HWY_INLINE std::uint64_t bitsOfMask(D d, hn::Mask<D> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

// Calls onVector(first, mask) for each whole vector, and onElement(index, bit) for what is left.
template <class D, class OnVector, class OnElement>
HWY_INLINE void forEachBit(D d, const std::uint8_t* mask, std::size_t count, OnVector onVector,
                           OnElement onElement) {
  constexpr std::size_t lanes = hn::MaxLanes(D());
  std::size_t at = 0;
  for (; at + lanes <= count; at += lanes) {
    std::uint64_t word = 0;
    std::memcpy(&word, mask + (at / 8), maskBytes(lanes));
    if (lanes < 8) word >>= at % 8;
    onVector(at, hn::LoadMaskBits(d, reinterpret_cast<const std::uint8_t*>(&word)));
  }
  for (; at < count; ++at) onElement(at, isSet(mask, at));
}

}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
