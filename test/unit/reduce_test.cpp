#include <numeric>

#include "harness.h"
#include "numbers.h"
#include "oracle.h"

namespace {

using namespace oracle;
using harness::forIntrinsics;
using harness::nram;

template <class T>
struct Reduce : testing::Test {};
using FloatTypes = testing::Types<half, float>;
TYPED_TEST_SUITE(Reduce, FloatTypes);

bool has(std::string_view name, std::string_view word) {
  return name.find(word) != std::string_view::npos;
}

// The first extreme. NaN is passed over, except by nan_ forms, and a leading one before 5xx.
std::size_t indexOfExtreme(std::string_view name, int arch, const std::vector<Number>& values) {
  const auto firstNan =
      std::ranges::find_if(values, [](Number value) { return std::isnan(value); });
  if (has(name, "nan_") && firstNan != values.end()) return firstNan - values.begin();
  std::size_t best = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    const bool replacesNan = arch >= 500 && std::isnan(values[best]) && !std::isnan(values[i]);
    if (replacesNan || (has(name, "max") ? values[i] > values[best] : values[i] < values[best]))
      best = i;
  }
  return best;
}

void compareSearch(std::string_view name, int arch, ElementType type,
                   const std::function<void(void*, void*, unsigned)>& call) {
  std::mt19937 random(3);
  harness::onCore(arch, [&] {
    for (int round = 0; round < 40; ++round) {
      const unsigned count =
          arch == 270 ? 64 * between(1, 9, random) : between(1, round % 2 == 0 ? 12 : 600, random);
      const Bytes input = anyElements(type, count, random);
      std::vector<Number> values;
      for (unsigned i = 0; i < count; ++i) {
        const Number value = elementAt(type, input.data(), i);
        values.push_back(has(name, "fabs") ? std::abs(value) : value);
      }
      auto* dst = nram<std::uint8_t>(round % 3 == 0 ? 0 : 1);
      call(dst, nram(0, input), count);
      const std::size_t index = indexOfExtreme(name, arch, values);
      ASSERT_EQ(elementAt(ElementType::Uint32, dst + bangcc::sizeOf(type), 0), index)
          << name << " on " << arch;
      ASSERT_TRUE(same(elementAt(type, dst, 0), values[index]));
    }
  });
}

TEST(Search, GivesTheFirstExtremeAndItsIndex) {
  forIntrinsics<bangcc::Search, FLOAT_TYPES>([]<class T>(const auto& intrinsic, int arch, T) {
    compareSearch(intrinsic.name(), arch, bangcc::elementType<T>(),
                  [&](void* dst, void* src, unsigned count) {
      intrinsic(static_cast<T*>(dst), static_cast<T*>(src), count);
    });
  });
}

TYPED_TEST(Reduce, SumReturnsTheTotal) {
  std::mt19937 random(15);
  harness::onCore(592, [&] {
    for (unsigned count = 1; count < 3000; count += 1 + count / 2) {
      const auto input = tameValues<TypeParam>(count, random);
      ASSERT_EQ(valueOf(__bang_sum(nram(0, input), count)),
                rounded<TypeParam>(std::accumulate(input.begin(), input.end(), 0.0), false));
    }
  });
}

TYPED_TEST(Reduce, ReduceSumAddsEachBlock) {
  constexpr unsigned block = 128 / sizeof(TypeParam);
  std::mt19937 random(4);
  const auto input = tameValues<TypeParam>(5 * block, random);
  for (const int arch : harness::archs) {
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

using bangcc::Window;

Window anyWindow(int arch, bool dilates, std::mt19937& random) {
  Window w{};
  w.channels = arch == 270 ? 64 * between(1, 2, random) : between(1, 70, random);
  for (unsigned* side : {&w.kernelHeight, &w.kernelWidth, &w.strideHeight, &w.strideWidth})
    *side = between(1, 3, random);
  for (unsigned* side : {&w.dilationHeight, &w.dilationWidth})
    *side = dilates ? between(1, 2, random) : 1;
  w.height = ((w.kernelHeight - 1) * w.dilationHeight) + between(1, 5, random);
  w.width = ((w.kernelWidth - 1) * w.dilationWidth) + between(1, 5, random);
  return w;
}

// For each output element, the input elements under its window.
std::vector<std::vector<unsigned>> placesOf(const Window& w) {
  std::vector<std::vector<unsigned>> all;
  for (unsigned top = 0; top + ((w.kernelHeight - 1) * w.dilationHeight) < w.height;
       top += w.strideHeight) {
    for (unsigned left = 0; left + ((w.kernelWidth - 1) * w.dilationWidth) < w.width;
         left += w.strideWidth) {
      for (unsigned channel = 0; channel < w.channels; ++channel) {
        std::vector<unsigned>& places = all.emplace_back();
        for (unsigned at = 0; at < w.kernelHeight * w.kernelWidth; ++at) {
          const unsigned pixel = ((top + (at / w.kernelWidth * w.dilationHeight)) * w.width) +
                                 left + (at % w.kernelWidth * w.dilationWidth);
          places.push_back((pixel * w.channels) + channel);
        }
      }
    }
  }
  return all;
}

constexpr unsigned indexOffset = 65536;

Number sumInTwoHalves(const std::vector<Number>& terms) {
  Number sums[] = {-0.0L, -0.0L};
  for (std::size_t i = 0; i < terms.size(); ++i)
    sums[i % 2] = roundTo(ElementType::Half, sums[i % 2] + terms[i], Rounding::NearestEven, false);
  return sums[0] + sums[1];
}

template <class T>
void comparePooling(std::string_view name, int arch,
                    const std::function<void(void*, T*, const Window&)>& call) {
  constexpr ElementType type = bangcc::elementType<T>();
  const bool adds = has(name, "sum") || has(name, "avg");
  std::mt19937 random(5);
  harness::onCore(arch, [&] {
    for (int round = 0; round < 12; ++round) {
      SCOPED_TRACE(testing::Message() << name << " on " << arch << ", round " << round);
      const Window w = anyWindow(arch, arch > 300, random);
      const std::size_t count = std::size_t{w.height} * w.width * w.channels;
      const auto input = adds ? tameValues<T>(count, random) : anyValues<T>(count, random);
      auto* dst = nram<std::uint8_t>(round % 2);
      call(dst, nram(0, input), w);
      std::size_t at = 0;
      for (const std::vector<unsigned>& places : placesOf(w)) {
        std::vector<Number> seen(places.size());
        std::ranges::transform(places, seen.begin(), [&](unsigned place) {
          return elementAt(type, input.data(), place);
        });
        const std::size_t best = indexOfExtreme(name, arch, seen);
        const Number sum = has(name, "sum") && type == ElementType::Half && arch == 372
                               ? sumInTwoHalves(seen)
                               : std::accumulate(seen.begin(), seen.end(), 0.0L) /
                                     (has(name, "avg") ? seen.size() : 1);
        if (has(name, "index")) {
          ASSERT_EQ(elementAt(bangcc::integerOfSize(sizeof(T), true),
                              dst + (has(name, "value") ? indexOffset : 0), at),
                    best);
        }
        if (!has(name, "pool_index")) {
          ASSERT_TRUE(same(elementAt(type, dst, at),
                           adds ? roundTo(type, sum, Rounding::NearestEven, false) : seen[best]));
        }
        ++at;
      }
    }
  });
}

#define WINDOW \
  w.channels, w.height, w.width, w.kernelHeight, w.kernelWidth, w.strideWidth, w.strideHeight
#define DILATIONS w.dilationHeight, w.dilationWidth, 1, 1
template <class T>
using IndexOf = std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint32_t>;

TEST(Pooling, SlidesAnyWindow) {
  forIntrinsics<bangcc::Pool, FLOAT_TYPES>([]<class T>(const auto& intrinsic, int arch, T) {
    comparePooling<T>(intrinsic.name(), arch, [&](void* dst, T* src, const Window& w) {
      arch < 300 ? intrinsic(static_cast<T*>(dst), src, WINDOW)
                 : intrinsic(static_cast<T*>(dst), src, WINDOW, DILATIONS);
    });
  });
  forIntrinsics<bangcc::PoolIndex, FLOAT_TYPES>([]<class T>(const auto& intrinsic, int arch, T) {
    comparePooling<T>(intrinsic.name(), arch, [&](void* dst, T* src, const Window& w) {
      intrinsic(static_cast<IndexOf<T>*>(dst), src, WINDOW, DILATIONS);
    });
  });
  forIntrinsics<bangcc::PoolValueAndIndex, FLOAT_TYPES>(
      []<class T>(const auto& intrinsic, int arch, T) {
    comparePooling<T>(intrinsic.name(), arch, [&](void* dst, T* src, const Window& w) {
      intrinsic(static_cast<T*>(dst), src, WINDOW, indexOffset, DILATIONS);
    });
  });
}

TEST(Pooling, GradientsSpreadOverTheWindow) {
  std::mt19937 random(16);
  harness::onCore(372, [&] {
    for (int round = 0; round < 80; ++round) {
      const Window w = anyWindow(372, false, random);
      const unsigned area = w.kernelHeight * w.kernelWidth;
      const auto windows = placesOf(w);
      const int kind = round % 4;
      const mluPoolBPOverlap overlap = round % 8 < 4 && kind != 3 ? OVERLAP_ACC : OVERLAP_COVER;
      const auto gradient = tameValues<float>(windows.size(), random);
      auto expected = tameValues<float>(std::size_t{w.height} * w.width * w.channels, random);
      std::vector<std::uint32_t> mask(windows.size(), between(0, area - 1, random));
      if (kind == 2) std::ranges::generate(mask, [&] { return between(0, area - 1, random); });

      float* dst = nram(1, expected);
      if (kind == 0) __bang_sumpool_bp(dst, nram(0, gradient), WINDOW, overlap);
      if (kind == 1) __bang_avgpool_bp(dst, nram(0, gradient), WINDOW, overlap);
      if (kind == 2) __bang_maxpool_bp(dst, nram(0, gradient), nram(2, mask), WINDOW, overlap);
      if (kind == 3) __bang_unpool(dst, nram(0, gradient), WINDOW, mask[0]);
      for (std::size_t i = 0; i < windows.size(); ++i) {
        for (unsigned at = 0; at < area; ++at) {
          const float share = kind >= 2 && at != mask[i] ? 0 : gradient[i] / (kind == 1 ? area : 1);
          expected[windows[i][at]] =
              share + (overlap == OVERLAP_ACC ? expected[windows[i][at]] : 0);
        }
      }
      ASSERT_EQ(std::vector(dst, dst + expected.size()), expected) << "round " << round;
    }
  });
}

TEST(Pooling, StridesDefaultToTheWindow) {
  harness::onCore(372, [] {
    auto* sums = nram<float>(1);
    __bang_sumpool(sums, nram<float>(0, {1, 2, 3, 4, 10, 20, 30, 40}), 1, 2, 4, 1, 2);
    EXPECT_EQ(std::vector(sums, sums + 4), std::vector<float>({3, 7, 30, 70}));
  });
}

}  // namespace
