#include "compute/series.h"

#include "compute/element_size.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/series.cpp"
#include <hwy/foreach_target.h>

#include "compute/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

void countUp(ElementType type, void* dst, std::size_t count) {
  if (!isFloat(type)) {
    withElementOfSize(sizeOf(type), [=]<class T>(T next) HWY_ATTR {
      BANGCC_INDEPENDENT for (std::size_t i = 0; i < count; ++i) static_cast<T*>(dst)[i] = next++;
    });
    return;
  }
  withFloatType(type, [=]<class T>(T) BANGCC_LAMBDA {
    const Floats d;
    const hn::RebindToSigned<Floats> words;
    auto next = hn::Iota(words, 0);
    forEachVector(d, count, [&](std::size_t at, std::size_t lanes) BANGCC_LAMBDA {
      store(d, hn::ConvertTo(d, next), static_cast<T*>(dst) + at, lanes);
      next = hn::Add(next, hn::Set(words, floatLanes));
    });
  });
}

// Each of several states jumps over the others, by a power of the multiplier.
void drawRandom(std::minstd_rand& generator, std::uint16_t* dst, std::size_t count) {
  constexpr std::size_t streams = 64;
  constexpr std::uint64_t modulus = std::minstd_rand::modulus;
  static constexpr auto powers = [] {
    std::array<std::uint32_t, streams + 1> all = {1};
    for (std::size_t i = 0; i < streams; ++i)
      all[i + 1] = all[i] * std::uint64_t{std::minstd_rand::multiplier} % modulus;
    return all;
  }();
  // The modulus is 2^31 - 1.
  const auto times = [](std::uint64_t a, std::uint64_t b) BANGCC_LAMBDA {
    const auto sum = static_cast<std::uint32_t>((a * b & modulus) + (a * b >> 31));
    return std::min<std::uint32_t>(sum, sum - modulus);
  };
  auto state = static_cast<std::uint32_t>(generator());
  std::uint32_t last = state;
  for (std::size_t first = 0; first < count; first += streams) {
    BANGCC_INDEPENDENT for (std::size_t i = 0; i < streams; ++i) dst[first + i] =
        static_cast<std::uint16_t>(times(state, powers[i]) >> 8);
    last = times(state, powers[streams - 1]);
    state = times(state, powers[streams]);
  }
  generator.seed(last);
}

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
BANGCC_DISPATCH(countUp)
BANGCC_DISPATCH(drawRandom)
#endif
