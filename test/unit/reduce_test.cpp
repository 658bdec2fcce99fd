#include <numeric>

#include "harness.h"
#include "oracle.h"

namespace {

using namespace oracle;
using harness::nram;

template <class T>
struct Reduce : testing::Test {};
using FloatTypes = testing::Types<half, float>;
TYPED_TEST_SUITE(Reduce, FloatTypes);

constexpr int archs[] = {270, 372, 592};

// The first extreme. NaN is passed over, except a leading one before the 5xx chips.
std::size_t indexOfExtreme(const std::vector<double>& values, bool wantsMax, int arch) {
  std::size_t best = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    const bool replacesNan = arch >= 500 && std::isnan(values[best]) && !std::isnan(values[i]);
    if (replacesNan || (wantsMax ? values[i] > values[best] : values[i] < values[best])) best = i;
  }
  return best;
}

template <class T>
void expectSearch(int arch, bool wantsMax, const std::vector<T>& input) {
  std::vector<double> values(input.size());
  std::ranges::transform(input, values.begin(), [](T value) { return valueOf(value); });
  harness::onCore(arch, [&] {
    T* dst = nram<T>(1);
    const auto count = static_cast<unsigned>(input.size());
    if (arch == 592) {
      wantsMax ? __bang_argmax(dst, nram(0, input), count)
               : __bang_argmin(dst, nram(0, input), count);
    } else {
      wantsMax ? __bang_max(dst, nram(0, input), count) : __bang_min(dst, nram(0, input), count);
    }
    std::uint32_t index = 0;
    std::memcpy(&index, dst + 1, sizeof index);
    ASSERT_EQ(index, indexOfExtreme(values, wantsMax, arch));
    EXPECT_TRUE(same(valueOf(dst[0]), values[index]));
  });
}

TYPED_TEST(Reduce, SearchGivesTheFirstExtremeAndItsIndex) {
  std::mt19937 random(3);
  for (int round = 0; round < 400; ++round) {
    const int arch = archs[round % 3];
    const unsigned count =
        arch == 270 ? 64 * between(1, 9, random) : between(1, round % 5 == 0 ? 4 : 600, random);
    expectSearch(
        arch, round % 2 == 0,
        round % 4 < 2 ? anyValues<TypeParam>(count, random) : tameValues<TypeParam>(count, random));
  }
}

TYPED_TEST(Reduce, ReduceSumAddsEachBlock) {
  constexpr unsigned block = 128 / sizeof(TypeParam);
  std::mt19937 random(4);
  const auto input = tameValues<TypeParam>(5 * block, random);
  for (const int arch : archs) {
    harness::onCore(arch, [&] {
      TypeParam* data = nram(0, input);
      __bang_reduce_sum(data, data, 4 * block);
      for (unsigned i = 0; i < input.size(); ++i) {
        double expected = arch == 270 && i < 4 * block ? 0 : valueOf(input[i]);
        if (i % block == 0 && i < 4 * block) {
          expected = rounded<TypeParam>(std::accumulate(&input[i], &input[i + block], 0.0), false);
        }
        ASSERT_EQ(valueOf(data[i]), expected) << i << " on " << arch;
      }
    });
  }
}

enum class Pooling : std::uint8_t { Sum, Max, Min };

template <class T>
std::vector<double> poolPlainly(Pooling kind, int arch, const bangcc::Window& w,
                                const std::vector<T>& input) {
  std::vector<double> results;
  for (unsigned top = 0; top + w.kernelHeight <= w.height; top += w.strideHeight) {
    for (unsigned left = 0; left + w.kernelWidth <= w.width; left += w.strideWidth) {
      for (unsigned channel = 0; channel < w.channels; ++channel) {
        std::vector<double> seen;
        for (unsigned at = 0; at < w.kernelHeight * w.kernelWidth; ++at) {
          const unsigned pixel =
              ((top + (at / w.kernelWidth)) * w.width) + left + (at % w.kernelWidth);
          seen.push_back(valueOf(input[(pixel * w.channels) + channel]));
        }
        results.push_back(kind == Pooling::Sum
                              ? rounded<T>(std::accumulate(seen.begin(), seen.end(), 0.0), false)
                              : seen[indexOfExtreme(seen, kind == Pooling::Max, arch)]);
      }
    }
  }
  return results;
}

TYPED_TEST(Reduce, PoolingSlidesAnyWindow) {
  using T = TypeParam;
  std::mt19937 random(5);
  for (int round = 0; round < 180; ++round) {
    const int arch = archs[round % 3];
    const auto kind = static_cast<Pooling>(round / 3 % 3);
    bangcc::Window w{};
    w.channels = arch == 270 ? 64 * between(1, 2, random) : between(1, 150, random);
    w.height = between(1, 9, random);
    w.width = between(1, 9, random);
    w.kernelHeight = between(1, w.height, random);
    w.kernelWidth = between(1, w.width, random);
    w.strideHeight = between(1, 3, random);
    w.strideWidth = between(1, 3, random);
    const std::size_t count = std::size_t{w.height} * w.width * w.channels;
    const auto input =
        kind == Pooling::Sum ? tameValues<T>(count, random) : anyValues<T>(count, random);
    const std::vector<double> expected = poolPlainly(kind, arch, w, input);

    harness::onCore(arch, [&] {
      T* src = nram(0, input);
      T* dst = round % 2 == 0 ? src : nram<T>(1);
#define POOL(name)                                                                            \
  name(dst, src, w.channels, w.height, w.width, w.kernelHeight, w.kernelWidth, w.strideWidth, \
       w.strideHeight)
      kind == Pooling::Sum   ? POOL(__bang_sumpool)
      : kind == Pooling::Max ? POOL(__bang_maxpool)
                             : POOL(__bang_minpool);
      for (std::size_t i = 0; i < expected.size(); ++i)
        ASSERT_TRUE(same(valueOf(dst[i]), expected[i])) << "round " << round;
    });
  }
}

TEST(Pooling, StridesDefaultToTheWindow) {
  harness::onCore(372, [] {
    auto* sums = nram<float>(1);
    __bang_sumpool(sums, nram<float>(0, {1, 2, 3, 4, 10, 20, 30, 40}), 1, 2, 4, 1, 2);
    EXPECT_EQ(std::vector(sums, sums + 4), std::vector<float>({3, 7, 30, 70}));
  });
}

}  // namespace
