#include <limits>

#include "harness.h"
#include "numbers.h"
#include "oracle.h"

namespace {

using namespace oracle;
using harness::nram;

template <class Dst, class Src, class Weight>
struct Problem {
  int arch;
  bangcc::Window w;
  unsigned filters;
  int position;
  std::vector<Src> input = {};
  std::vector<Weight> weights = {};  // [filter][row][column][channel]
  std::vector<Dst> bias = {};

  unsigned area() const { return w.kernelHeight * w.kernelWidth; }

  std::vector<double> expected() const {
    std::vector<double> results;
    for (unsigned top = 0; top + ((w.kernelHeight - 1) * w.dilationHeight) < w.height;
         top += w.strideHeight) {
      for (unsigned left = 0; left + ((w.kernelWidth - 1) * w.dilationWidth) < w.width;
           left += w.strideWidth) {
        for (unsigned filter = 0; filter < filters; ++filter) {
          const long double scaled =
              std::ldexp(static_cast<long double>(dot(top, left, filter)), position);
          results.push_back(
              rounded<Dst>(bias.empty() ? scaled : scaled + valueOf(bias[filter]), arch < 300));
        }
      }
    }
    return results;
  }

  std::int64_t dot(unsigned top, unsigned left, unsigned filter) const {
    std::int64_t sum = 0;
    for (unsigned at = 0; at < area(); ++at) {
      const unsigned pixel = ((top + (at / w.kernelWidth * w.dilationHeight)) * w.width) + left +
                             (at % w.kernelWidth * w.dilationWidth);
      for (unsigned channel = 0; channel < w.channels; ++channel) {
        sum += std::int64_t{input[(pixel * w.channels) + channel]} *
               weights[(((filter * area()) + at) * w.channels) + channel];
      }
    }
    return sum;
  }

  // Each filter goes where the card looks for it, by a strided copy.
  void loadWeights() const {
    const std::size_t lanes = arch < 300 ? 64 : 16;
    const std::size_t laneBytes = bangcc::findChip(arch)->wramKib * 1024 / lanes;
    const std::size_t multiple = sizeof(Src) + sizeof(Weight) == 2 ? 64 : 32;
    const std::size_t rowBytes = (w.channels + multiple - 1) / multiple * multiple * sizeof(Weight);
    const std::size_t filterBytes = (area() * rowBytes + lanes - 1) / lanes * lanes;
    const auto size = static_cast<unsigned>(w.channels * sizeof(Weight));
    const std::size_t length = std::size_t{area()} * w.channels;
    for (std::size_t n = 0; n < filters; ++n) {
      const std::size_t offset =
          lanes == 64 ? (n % 64 * laneBytes) + (n / 64 * filterBytes)
                      : (n % 64 / 4 * laneBytes) + (((4 * (n / 64)) + (n % 4)) * filterBytes);
      const Weight* filter =
          nram(3, std::vector(weights.data() + (n * length), weights.data() + ((n + 1) * length)));
      __memcpy(static_cast<char*>(harness::wram(arch)) + offset, filter, size, NRAM2WRAM,
               static_cast<unsigned>(rowBytes), static_cast<int>(size), area() - 1);
    }
  }

  void check() const {
    const std::vector<double> results = expected();
    harness::onCore(arch, [&] {
      loadWeights();
      const auto* wram = static_cast<Weight*>(harness::wram(arch));
      Dst* dst = nram(1, std::vector<Dst>(results.size() + 1, 7));
#define SHAPE                                                                                  \
  w.channels, w.height, w.width, w.kernelHeight, w.kernelWidth, w.strideWidth, w.strideHeight, \
      filters, position, w.dilationWidth, w.dilationHeight
      bias.empty() ? __bang_conv(dst, nram(0, input), wram, SHAPE)
                   : __bang_conv(dst, nram(0, input), wram, nram(2, bias), SHAPE);
      for (std::size_t i = 0; i < results.size(); ++i)
        ASSERT_EQ(valueOf(dst[i]), results[i]) << "element " << i;
      EXPECT_EQ(valueOf(dst[results.size()]), 7);
    });
  }
};

template <class P>
struct Conv : testing::Test {};
using Problems = testing::Types<
    Problem<half, std::int8_t, std::int8_t>, Problem<float, std::int8_t, std::int8_t>,
    Problem<half, std::int16_t, std::int8_t>, Problem<float, std::int8_t, std::int16_t>,
    Problem<half, std::int16_t, std::int16_t>, Problem<float, std::int16_t, std::int16_t>>;
TYPED_TEST_SUITE(Conv, Problems);

template <class T>
void fillRandomly(std::vector<T>& values, std::size_t count, std::mt19937& random) {
  values = std::is_integral_v<T> ? anyValues<T>(count, random) : tameValues<T>(count, random);
}

TYPED_TEST(Conv, AnyWindowStrideAndDilation) {
  std::mt19937 random(9);
  for (int round = 0; round < 40; ++round) {
    SCOPED_TRACE(round);
    const bool isOld = round % 2 == 0;
    TypeParam problem{isOld ? 270 : 372,
                      {},
                      isOld ? 64 * between(1, 2, random) : between(1, 128, random),
                      -static_cast<int>(between(0, 24, random))};
    bangcc::Window& w = problem.w;
    w.channels = isOld ? 64 * between(1, 2, random) : between(1, 100, random);
    for (unsigned* side : {&w.kernelHeight, &w.kernelWidth, &w.strideWidth, &w.strideHeight,
                           &w.dilationWidth, &w.dilationHeight}) {
      *side = between(1, 3, random);
    }
    w.height = ((w.kernelHeight - 1) * w.dilationHeight) + between(1, 9, random);
    w.width = ((w.kernelWidth - 1) * w.dilationWidth) + between(1, 9, random);
    fillRandomly(problem.input, std::size_t{w.height} * w.width * w.channels, random);
    fillRandomly(problem.weights, std::size_t{problem.filters} * problem.area() * w.channels,
                 random);
    if (round % 4 >= 2) fillRandomly(problem.bias, problem.filters, random);
    problem.check();
  }
}

// These are summed without a panel.
TYPED_TEST(Conv, OneOrTwoPixels) {
  std::mt19937 random(25);
  for (unsigned round = 0; round < 24; ++round) {
    SCOPED_TRACE(round);
    const unsigned side = between(1, 3, random);
    const unsigned dilation = between(1, 2, random);
    const unsigned span = ((side - 1) * dilation) + 1;
    const unsigned channels = round % 3 == 0 ? 64 * between(1, 5, random) : between(1, 300, random);
    TypeParam problem{
        372,
        {channels, span, span + (round % 2), side, side, 1, 1, dilation, dilation, 1, 1},
        between(1, 128, random),
        -20};
    fillRandomly(problem.input, std::size_t{span} * problem.w.width * channels, random);
    fillRandomly(problem.weights, std::size_t{problem.filters} * problem.area() * channels, random);
    if (round % 4 >= 2) fillRandomly(problem.bias, problem.filters, random);
    problem.check();
  }
}

TYPED_TEST(Conv, ManyLongWindows) {
  std::mt19937 random(10);
  TypeParam problem{372, {128, 18, 17, 3, 3, 1, 1, 1, 1, 1, 1}, 70, -20};
  fillRandomly(problem.input, std::size_t{18} * 17 * 128, random);
  fillRandomly(problem.weights, std::size_t{70} * 9 * 128, random);
  problem.check();
}

TYPED_TEST(Conv, ExtremeInputsStayExact) {
  TypeParam problem{372, {4096, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1}, 3, -28};
  using Src = std::numeric_limits<typename decltype(problem.input)::value_type>;
  using Weight = std::numeric_limits<typename decltype(problem.weights)::value_type>;
  for (const auto value : {Src::min(), Src::max()})
    problem.input.insert(problem.input.end(), 4096, value);
  for (const auto value : {Weight::min(), Weight::max(), decltype(Weight::min()){-1}}) {
    problem.weights.insert(problem.weights.end(), 4096, value);
  }
  problem.check();
}

// The sum 2^25 + 2^14 + 1 is just above a tie of half, and rounds to that tie as a float.
TEST(ConvRounding, HappensOnce) {
  Problem<half, std::int8_t, std::int8_t> problem{
      372, {2050, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, 1, -20};
  problem.input.assign(2050, -128);
  problem.input.back() = 1;
  problem.weights = problem.input;
  ASSERT_EQ(problem.expected(), std::vector{32.03125});
  problem.check();
}

// Small whole numbers, whose sums are exact. The padding of the filters is NaN.
template <class T>
void checkFloatWindows(std::mt19937& random) {
  const unsigned channels = between(1, 40, random);
  const unsigned filters = between(1, 64, random);
  const unsigned stride = between(1, 2, random);
  const unsigned dilation = between(1, 2, random);
  Problem<float, int, int> problem{
      592, {channels, 7, 9, 2, 3, stride, 1, dilation, 1, 1, 1}, filters, 0};
  for (auto [values, count] :
       {std::pair(&problem.input, 7 * 9 * channels), {&problem.weights, filters * 6 * channels}}) {
    std::generate_n(std::back_inserter(*values), count, [&] { return between(0, 99, random); });
  }
  const unsigned padded = ((channels * sizeof(T)) + 63) / 64 * 64 / sizeof(T);
  std::vector<T> weights(std::size_t{64} * 6 * padded, static_cast<T>(NAN));
  for (std::size_t i = 0; i < problem.weights.size(); ++i)
    weights[(i / channels * padded) + (i % channels)] = static_cast<T>(problem.weights[i]);
  const std::vector<double> expected = problem.expected();
  harness::onCore(592, [&] {
    auto* wram = static_cast<T*>(harness::wram(592));
    __memcpy(wram, nram(2, weights), weights.size() * sizeof(T), NRAM2WRAM);
    auto* dst = nram<float>(1);
    __bang_conv(dst, nram(0, std::vector<T>(problem.input.begin(), problem.input.end())), wram,
                channels, 7, 9, 2, 3, stride, 1, filters, dilation, 1);
    ASSERT_EQ(std::vector<double>(dst, dst + expected.size()), expected);
  });
}

TEST(FloatConv, SkipsThePaddingOfFilters) {
  std::mt19937 random(26);
  for (int round = 0; round < 10; ++round) {
    checkFloatWindows<float>(random);
    checkFloatWindows<half>(random);
    checkFloatWindows<bfloat16_t>(random);
  }
}

constexpr unsigned filterCount = 64;

// The operands of a product of rows x depth by 64 x depth, with the weights laid out by
// reshape_filter.
template <class T>
struct Product {
  static constexpr ElementType type = bangcc::elementType<T>();
  static constexpr unsigned rows = 5;
  static constexpr unsigned depth = 256;

  std::vector<T> a;
  std::vector<T> b;
  std::vector<float> addend;

  explicit Product(std::mt19937& random) : addend(tameValues<float>(rows * filterCount, random)) {
    for (auto [values, count] : {std::pair(&a, rows * depth), std::pair(&b, filterCount * depth)}) {
      if constexpr (bangcc::isFloat(type)) {
        *values = tameValues<T>(count, random);
      } else {
        *values = anyValues<T>(bangcc::bytesOf(count, type) / sizeof(T), random);
      }
    }
  }

  T* weights(int arch) const {
    const auto bytes = static_cast<unsigned>(b.size() * sizeof(T));
    auto* ordered = nram<std::int8_t>(2);
    __bang_reshape_filter(ordered, reinterpret_cast<std::int8_t*>(nram(3, b)), filterCount, 1, 1,
                          bytes / filterCount);
    __memcpy(harness::wram(arch), ordered, bytes, NRAM2WRAM);
    return static_cast<T*>(harness::wram(arch));
  }

  // Floats are summed as floats, in an order of the runtime's choice.
  void expect(const float* dst, unsigned rowCount, bool adds, ElementType readAs = type) const {
    for (unsigned i = 0; i < rowCount * filterCount; ++i) {
      Number sum = 0;
      Number magnitude = 0;
      for (unsigned k = 0; k < depth; ++k) {
        const Number term = elementAt(readAs, a.data(), (i / filterCount * depth) + k) *
                            elementAt(readAs, b.data(), (i % filterCount * depth) + k);
        sum += bangcc::isFloat(type) ? term : term / 8;
        magnitude += bangcc::isFloat(type) ? std::abs(term) : 0;
      }
      ASSERT_NEAR(dst[i], static_cast<float>(sum + (adds ? addend[i] : 0)), magnitude * 1e-6) << i;
    }
  }
};

template <class T, class... Position>
void compareProducts(int arch, Position... position) {
  std::mt19937 random(19);
  Product<T> p(random);
  harness::onCore(arch, [&] {
    const T* w = p.weights(arch);
    const T* a = nram(0, p.a);
    auto* dst = nram<float>(1);
    __bang_matmul(dst, a, w, p.rows, p.depth, filterCount, position...);
    p.expect(dst, p.rows, false);
    __bang_mlp(dst, a, w, filterCount, p.depth, position...);
    p.expect(dst, 1, false);
    __bang_conv_partial(dst, a, w, nram(1, p.addend), p.depth, p.rows, 1, 1, 1, 1, 1, filterCount,
                        position...);
    p.expect(dst, p.rows, true);
    if constexpr (sizeof...(position) == 1) {
      __bang_matmul(dst, a, w, nram(2, p.addend), p.rows, p.depth, filterCount, position...);
      p.expect(dst, p.rows, true);
      __bang_mlp(dst, a, nram(2, p.addend), w, filterCount, p.depth, position...);
      p.expect(dst, 1, true);
    }
  });
}

TEST(Product, EveryTypeInBothLaneLayouts) {
  for (const int arch : harness::archs) {
    compareProducts<int4x2_t>(arch, -3);
    compareProducts<std::int8_t>(arch, -3);
    compareProducts<std::int16_t>(arch, -3);
  }
  compareProducts<half>(372);
  compareProducts<float>(372);
  compareProducts<bfloat16_t>(592);
}

TEST(Product, Tf32DropsTheLowBits) {
  std::mt19937 random(20);
  Product<float> p(random);
  for (float& value : p.a) value /= 3;
  harness::onCore(592, [&] {
    const float* w = p.weights(592);
    auto* dst = nram<float>(1);
    __bang_conv_tf32(dst, nram(0, p.a), w, p.depth, p.rows, 1, 1, 1, 1, 1, filterCount);
    p.expect(dst, p.rows, false, ElementType::Tf32);
    __bang_conv_partial_tf32(dst, nram(0, p.a), w, nram(2, p.addend), p.depth, p.rows, 1, 1, 1, 1,
                             1, filterCount);
    p.expect(dst, p.rows, true, ElementType::Tf32);
  });
}

template <class T, class Sum>
void expectHistogramAndIntegral() {
  std::mt19937 random(21);
  std::vector<int> wholes(320);
  std::ranges::generate(wholes, [&] { return between(0, 70, random); });
  const auto asElement = [](int whole) { return static_cast<T>(static_cast<float>(whole)); };
  std::vector<T> input(wholes.size());
  std::ranges::transform(wholes, input.begin(), asElement);
  harness::onCore(372, [&] {
    auto* w = static_cast<T*>(harness::wram(372));
    auto* rows = nram<T>(2);
    auto* dst = nram<Sum>(1);
    for (int i = 0; i < 64 * 32; ++i) rows[i] = asElement(i / 32);
    __memcpy(w, rows, 4096, NRAM2WRAM);
    __bang_histogram(dst, nram(0, input), w, input.size());
    for (int bin = 0; bin < 64; ++bin) ASSERT_EQ(dst[bin], std::ranges::count(wholes, bin));

    for (int i = 0; i < 64 * 32; ++i) rows[i] = asElement(i % 32 <= i / 32 ? 1 : 0);
    __memcpy(w, rows, 4096, NRAM2WRAM);
    __bang_integral(dst, nram(0, input), w, input.size());
    int sum = 0;
    for (std::size_t i = 0; i < input.size(); ++i) ASSERT_EQ(dst[i], sum += wholes[i]);
  });
}

TEST(Product, HistogramAndIntegral) {
  expectHistogramAndIntegral<std::int16_t, std::int32_t>();
  expectHistogramAndIntegral<bfloat16_t, float>();
}

}  // namespace
