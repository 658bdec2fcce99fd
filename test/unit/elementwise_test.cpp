#include <numbers>

#include "harness.h"
#include "oracle.h"
#include "semantics.h"

namespace {

using namespace bangcc;
using namespace oracle;
using harness::forIntrinsics;
using harness::nram;

struct Operands {
  void* dst;
  void* a;
  void* b;
  unsigned count;
  unsigned period;
};

template <class T>
T* as(void* data) {
  return static_cast<T*>(data);
}

enum class Second : std::uint8_t { Vector, Scalar, Cycle };

struct Form {
  std::string_view name;
  int arch;
  ElementType type;
  Second second;
  ElementType dstType = type;
  bool mayOverlap = dstType == type;
  bool isAligned = arch < 300;
};

// The destination is apart from the first source, on it, or a little before it.
void compare(Form form, const std::function<void(const Operands&)>& call) {
  SCOPED_TRACE(testing::Message() << form.name << " on " << form.arch << ", type "
                                  << static_cast<int>(form.type));
  std::mt19937 random(2);
  const ElementType given = form.type;
  for (const char* bitwise : {"band", "bor", "bxor"}) {
    if (form.name.find(bitwise) != std::string_view::npos)
      form.type = form.dstType = integerOfSize(sizeOf(given), true);
  }
  const Semantics semantics(form.name, form.dstType, form.arch);
  harness::onCore(form.arch, [&] {
    for (int round = 0; round < 6; ++round) {
      const unsigned unit = form.isAligned ? 128 : 1;
      const unsigned period = unit * between(1, (round == 5 ? 1500 : 140) / unit, random);
      const unsigned count = period * between(1, 3, random);
      const Bytes a = anyElements(given, (2 * count) + 130, random);
      const Bytes b = anyElements(given, count, random);
      std::uint8_t* source = nram(0, a) + 64;
      std::ranges::copy(a, source);
      std::uint8_t* dst =
          round % 3 == 0 || !form.mayOverlap ? nram(2, a) : source - (round % 3 == 1 ? 0 : 64);
      const std::uint8_t after = dst[count * sizeOf(form.dstType)];
      call({dst, source, nram(1, b), count, period});
      for (unsigned i = 0; i < count; ++i) {
        const unsigned partner = form.second == Second::Vector  ? i
                                 : form.second == Second::Cycle ? i % period
                                                                : 0;
        ASSERT_TRUE(semantics.gives(elementAt(form.dstType, dst, i),
                                    elementAt(form.type, a.data(), i),
                                    elementAt(form.type, b.data(), partner)));
      }
      ASSERT_EQ(dst[count * sizeOf(form.dstType)], after);
    }
  });
}

// In the arguments, x has the operands, and A, B and DST are their typed pointers.
#define COMPARE(second, ...)                                          \
  compare({intrinsic.name(), arch, elementType<T>(), Second::second}, \
          [&](const Operands& x) { intrinsic(__VA_ARGS__); })
#define DST as<T>(x.dst)
#define A as<T>(x.a)
#define B as<T>(x.b)
#define EACH [&]<class T>(const auto& intrinsic, int arch, T)

TEST(Elementwise, OneVector) {
  forIntrinsics<Unary, ALL_TYPES>(EACH { COMPARE(Vector, DST, A, x.count); });
  forIntrinsics<UnaryApart, float>(EACH {
    compare({intrinsic.name(), arch, ElementType::Float, Second::Vector, ElementType::Float, false},
            [&](const Operands& x) { intrinsic(DST, A, x.count); });
  });
  forIntrinsics<Squaring, FLOAT_TYPES>(EACH { COMPARE(Vector, DST, A, x.count); });
}

TEST(Elementwise, TwoVectors) {
  forIntrinsics<Binary, ALL_TYPES, LONG_TYPES>(EACH { COMPARE(Vector, DST, A, B, x.count); });
  forIntrinsics<Maximum, FLOAT_TYPES>(EACH {
    if (arch > 500) COMPARE(Vector, DST, A, B, x.count);
  });
}

TEST(Elementwise, WithAScalar) {
  forIntrinsics<WithScalar, ALL_TYPES, LONG_TYPES>(EACH { COMPARE(Scalar, DST, A, *B, x.count); });
}

TEST(Elementwise, WithACycle) {
  forIntrinsics<Cyclic, ALL_TYPES, LONG_TYPES>(
      EACH { COMPARE(Cycle, DST, A, B, x.count, x.period); });
}

TEST(Elementwise, Division) {
  forIntrinsics<Division, ALL_TYPES>(EACH {
    compare({.name = intrinsic.name(),
             .arch = arch,
             .type = elementType<T>(),
             .second = Second::Vector,
             .mayOverlap = false,
             .isAligned = true},
            [&](const Operands& x) { intrinsic(DST, A, B, nram<T>(3), x.count); });
    if (arch < 500) return;
    COMPARE(Vector, DST, A, B, x.count);
    COMPARE(Scalar, DST, A, *B, x.count);
  });
}

TEST(Elementwise, Shifts) {
  // A negative count is a very large one.
  forIntrinsics<Shift, std::uint8_t, std::uint16_t, std::uint32_t>(
      EACH { COMPARE(Scalar, DST, A, *B, x.count); });
  harness::onCore(592, [] {
    auto* data = nram<std::int16_t>(0, {-32768, 256});
    __bang_sra(data, data, 4, 1);
    __bang_srl(data + 1, data, 4, 1);
    EXPECT_EQ(std::vector(data, data + 2), std::vector<std::int16_t>({-2048, 0xf80}));
  });
}

template <class T>
using Wide =
    std::conditional_t<sizeof(T) == 1,
                       std::conditional_t<std::is_signed_v<T>, std::int16_t, std::uint16_t>,
                       std::conditional_t<std::is_signed_v<T>, std::int32_t, std::uint32_t>>;
#define COMPARE_WIDE(second, ...)                                                             \
  compare({intrinsic.name(), arch, elementType<T>(), Second::second, elementType<Wide<T>>()}, \
          [&](const Operands& x) { intrinsic(as<Wide<T>>(x.dst), __VA_ARGS__); })

TEST(Elementwise, WideningProducts) {
  forIntrinsics<Squaring, NARROW_TYPES>(EACH { COMPARE_WIDE(Vector, A, x.count); });
  forIntrinsics<Widening, NARROW_TYPES>(EACH { COMPARE_WIDE(Vector, A, B, x.count); });
  forIntrinsics<WideningWithScalar, NARROW_TYPES>(EACH { COMPARE_WIDE(Scalar, A, *B, x.count); });
  forIntrinsics<WideningCyclic, NARROW_TYPES>(
      EACH { COMPARE_WIDE(Cycle, A, B, x.count, x.period); });
}

template <class T>
void compareMathsLibrary() {
  constexpr int arch = 592;
  const auto eachElement = [](std::string_view name, const std::function<T(T, T)>& function) {
    compare({name, arch, elementType<T>(), Second::Vector}, [&](const Operands& x) {
      for (unsigned i = 0; i < x.count; ++i) DST[i] = function(A[i], B[i]);
    });
  };
  for (const auto& intrinsic : harness::intrinsicsOf<MathOfOne<T>>()) {
    intrinsic.name().starts_with("__cn_scalar")
        ? eachElement(intrinsic.name(), [&](T a, T) { return intrinsic(a); })
        : COMPARE(Vector, x.count, DST, A);
  }
  for (const auto& intrinsic : harness::intrinsicsOf<MathOfTwo<T>>()) {
    if (intrinsic.name().starts_with("__cn_scalar")) {
      eachElement(intrinsic.name(), intrinsic);
    } else {
      COMPARE(Vector, x.count, DST, A, B);
      COMPARE(Scalar, x.count, DST, A, *B);
    }
  }
}

TEST(Elementwise, MathsLibrary) {
  compareMathsLibrary<half>();
  compareMathsLibrary<float>();
  compareMathsLibrary<std::int32_t>();
  compareMathsLibrary<std::uint32_t>();
  compareMathsLibrary<std::int64_t>();
  compareMathsLibrary<std::uint64_t>();
}

// Each value fills a vector, since one rare lane can send its neighbours another way.
TEST(Elementwise, MathsLibraryAtItsEdges) {
  std::vector<float> edges = {NAN};
  for (const float size :
       {0.0F,  FLT_TRUE_MIN, 1e-20F,     9e-4F, 1.1e-3F, 0.3F,    0.5F, 0.99999994F,
        1.0F,  1.0000001F,   1.5707964F, 2.0F,  3.0F,    3.9F,    4.1F, 88.0F,
        90.0F, 4e4F,         1e8F,       2e8F,  FLT_MAX, INFINITY})
    edges.insert(edges.end(), {size, -size});
  harness::onCore(592, [&] {
    auto* result = nram<float>(2);
    for (const auto& intrinsic : harness::intrinsicsOf<MathOfOne<float>>()) {
      const Semantics semantics(intrinsic.name(), ElementType::Float, 592);
      for (const float a : edges) {
        intrinsic(16, result, nram(0, std::vector(16, a)));
        ASSERT_TRUE(semantics.gives(result[15], a, 0));
      }
    }
    for (const auto& intrinsic : harness::intrinsicsOf<MathOfTwo<float>>()) {
      const Semantics semantics(intrinsic.name(), ElementType::Float, 592);
      for (const float a : edges) {
        for (const float b : edges) {
          intrinsic(16, result, nram(0, std::vector(16, a)), b);
          ASSERT_TRUE(semantics.gives(result[15], a, b));
        }
      }
    }
  });
}

TEST(Elementwise, LongChainsRoundOnce) {
  std::mt19937 random(28);
  constexpr unsigned period = 37;
  constexpr unsigned count = period * 61;
  const auto a = tameValues<half>(count, random);
  const auto b = tameValues<half>(count, random);
  harness::onCore(372, [&] {
    half* data = nram(0, a);
    const half* other = nram(1, b);
    const Step steps[] = {cycleStep(Op::Mul, other, period), vectorStep(Op::Sub, other),
                          stepOf(Op::Abs), scalarStep(Op::Add, half(0.25))};
    operations::chain({"chain", Site::here(), 0}, ElementType::Half, data, data, count, steps, 4);
    for (unsigned i = 0; i < count; ++i) {
      const double exact =
          std::abs((valueOf(a[i]) * valueOf(b[i % period])) - valueOf(b[i])) + 0.25;
      ASSERT_EQ(valueOf(data[i]), rounded<half>(exact, false)) << i;
    }
  });
}

TEST(Elementwise, FusionDoesTwoStepsInOrder) {
  const std::pair<mluFusionOpCode, double (*)(double, double, double)> codes[] = {
#define CODE(name, result)                                             \
  {                                                                    \
    FUSION_##name, [](double a, double b, double c) { return result; } \
  }
      CODE(FMA, (a * b) + c), CODE(FMS, (a * b) - c), CODE(FAM, (a + b) * c),
      CODE(FSM, (a - b) * c), CODE(FAA, a + b + c),   CODE(FAS, a + b - c),
      CODE(FSS, a - b - c),   CODE(FSA, a - b + c)};
  std::mt19937 random(11);
  forIntrinsics<Fusion, half, float, std::int32_t>(EACH {
    for (const auto& [code, semantics] : codes) {
      const unsigned period = between(1, 1100, random);
      const unsigned count = period * between(1, 4, random);
      const auto a = tameValues<T>(count, random);
      const auto b = tameValues<T>(period, random);
      harness::onCore(arch, [&, code = code, semantics = semantics] {
        T* dst = nram<T>(2);
        T* same = nram(0, a);
        intrinsic(code, dst, same, 3, nram(1, b), count, period);
        intrinsic(code, same, same, b[0], T(5), count);
        const auto fitted = [](double exact) {
          return std::is_integral_v<T> ? exact : rounded<T>(exact, false);
        };
        for (unsigned i = 0; i < count; ++i) {
          ASSERT_EQ(static_cast<double>(dst[i]), fitted(semantics(a[i], 3, b[i % period])));
          ASSERT_EQ(static_cast<double>(same[i]), fitted(semantics(a[i], b[0], 5)));
        }
      });
    }
  });
}

TEST(Elementwise, ClampsAndSingleBits) {
  harness::onCore(372, [] {
    auto* data = nram<std::int32_t>(0, {-5, 3, 9, -1, 0});
    __bang_relun(data, data, 3, 6);
    __bang_set0in32(data + 3, data + 3, 31, 1);
    __bang_set1in32(data + 4, data + 4, 4, 1);
    EXPECT_EQ(std::vector(data, data + 5), std::vector({0, 3, 6, INT32_MAX, 16}));
  });
}

TEST(Elementwise, RowsScaleByTheirOwnFactor) {
  harness::onCore(592, [] {
    auto* data = nram<float>(0, {1, 2, 3, 4, 5, 6});
    auto* factors = nram<float>(1, {10, -1});
    auto* result = nram<float>(2);
    auto* wram = static_cast<float*>(harness::wram(592));
    __bang_expand_channel_mul(result, factors, wram, data, 2, 3);
    __bang_expand_channel_mul_add(result + 6, factors, wram, data, data, 2, 3);
    EXPECT_EQ(std::vector(result, result + 12),
              std::vector<float>({10, 20, 30, -4, -5, -6, 11, 22, 33, 0, 0, 0}));
  });
}

TEST(Elementwise, LongRowsOfHalvesAreScaledAndAddedWithOneRounding) {
  harness::onCore(592, [] {
    constexpr unsigned rows = 5;
    constexpr unsigned width = 37;
    std::mt19937 random(1);
    auto* data = nram<half>(0);
    std::generate_n(data, rows * width * 3, [&] { return half((random() % 4096) / 64.F); });
    const half* factors = data + (rows * width);
    const half* addend = data + (2 * rows * width);
    auto* result = nram<half>(1);
    __bang_expand_channel_mul_add(result, factors, static_cast<half*>(harness::wram(592)), data,
                                  addend, rows, width);
    const auto at = [](const half* vector, unsigned index) {
      return elementAt(ElementType::Half, vector, index);
    };
    for (unsigned i = 0; i < rows * width; ++i) {
      const Number exact = (at(data, i) * at(factors, i / width)) + at(addend, i);
      ASSERT_EQ(at(result, i), roundTo(ElementType::Half, exact, Rounding::NearestEven, false))
          << i;
    }
  });
}

// The function that an activation's name says, and inputs that are clear of every cut-off.
struct Curve {
  const char* word;
  Number (*function)(Number);
  float least;
  float most;
};
#define CURVE(word, result, least, most) \
  {word, [](Number x) -> Number { return result; }, least, most}
constexpr Curve curves[] = {
    CURVE("exp", std::exp(x), -7, 0),
    CURVE("log", std::log(x), 0.01F, 6e4F),
    CURVE("recip", 1 / x, 1, 1e4F),
    CURVE("rsqrt", 1 / std::sqrt(x), 0.01F, 6e4F),
    CURVE("sqrt", std::sqrt(x), 0, 6e4F),
    CURVE("sin", std::sin(x), -6, 6),
    CURVE("cos", std::cos(x), -6, 6),
    CURVE("tanh", std::tanh(x), -7, 7),
    CURVE("sigmoid", 1 / (1 + std::exp(-x)), -7, 7),
    CURVE("softplus", std::log1p(std::exp(x)), -7, 7),
    CURVE("pow2", std::exp2(x), -14, 15),
    CURVE("gelu",
          x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + (0.044715 * x * x * x)))),
          -3.8F, 20)};

template <class T>
void compareCurve(std::string_view name, int arch, const std::function<void(T*, unsigned)>& call) {
  const Curve& curve = *std::ranges::find_if(
      curves, [&](const Curve& known) { return name.find(known.word) != name.npos; });
  std::mt19937 random(12);
  std::vector<T> inputs(arch < 300 ? 1280 : 1237);
  for (T& input : inputs) {
    const float value = std::uniform_real_distribution(curve.least, curve.most)(random);
    input = name.ends_with("pow2") ? std::round(value) : value;
  }
  harness::onCore(arch, [&] {
    T* data = nram(0, inputs);
    call(data, static_cast<unsigned>(inputs.size()));
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Number input = elementAt(elementType<T>(), inputs.data(), i);
      const Number expected = curve.function(input);
      ASSERT_LE(std::abs(elementAt(elementType<T>(), data, i) - expected),
                lastPlace(elementType<T>(), expected))
          << name << " of " << input;
    }
  });
}

TEST(Activation, IsExactWithinItsRange) {
  forIntrinsics<Active, FLOAT_TYPES>(EACH {
    compareCurve<T>(intrinsic.name(), arch,
                    [&](T* data, unsigned count) { intrinsic(data, data, count); });
  });
  forIntrinsics<Taylor, half, float>(EACH {
    compareCurve<T>(intrinsic.name(), arch, [&](T* data, unsigned count) {
      std::copy_n(data, count, nram<T>(3));
      intrinsic(data, nram<T>(3), nram<T>(1), static_cast<const T*>(nram<T>(2)), count);
    });
  });
}

TEST(Elementwise, ExponentialFromUnderflowToOverflow) {
  const Semantics semantics("exp", ElementType::Float, 592);
  harness::onCore(592, [&] {
    constexpr int count = 30000;
    auto* inputs = nram<float>(0);
    auto* results = nram<float>(1);
    for (int i = 0; i < count; ++i) inputs[i] = -106 + (197.0F * i / count);
    __cn_vector_exp_f32(count, results, inputs);
    for (int i = 0; i < count; ++i) ASSERT_TRUE(semantics.gives(results[i], inputs[i], 0));
  });
}

TEST(Activation, HasTheManualsCutOffs) {
  harness::onCore(372, [] {
    auto* data = nram<float>(0, {-8, 8, -8, -INFINITY, -4, NAN});
    __bang_active_sigmoid(data, data, 2);
    __bang_active_exp(data + 2, data + 2, 2);
    __bang_active_gelu(data + 4, data + 4, 2);
    EXPECT_EQ(std::vector(data, data + 5),
              std::vector<float>({0, 1, 0x1p-24F, 0x1p-24F, -0x1p-24F}));
    EXPECT_TRUE(std::isnan(data[5]));
  });
}

TEST(VectorRegister, ComputesOnEveryLane) {
  harness::onCore(592, [] {
    ASSERT_EQ(__vv_get_length(), 256);
    vv_uint32 index;
    vv_uint32 value;
    vv_uint32 high;
    __vv_index(index, 5, 3);
    __vv_move(value, 0x9e3779b9U);
    __vv_mulh(high, index, value);
    __vv_mul(value, index, value);
    __vv_add(index, index, 1);
    __vv_trixor(value, value, high, index);
    __vv_xor(value, value, 0xffU);
    auto* result = nram(0, std::vector<std::uint32_t>(64, 7));
    __vv_store(result, value, 63);
    for (std::uint64_t lane = 0; lane < 63; ++lane) {
      const std::uint64_t product = (5 + (3 * lane)) * 0x9e3779b9U;
      ASSERT_EQ(result[lane],
                static_cast<std::uint32_t>(product ^ (product >> 32) ^ (6 + (3 * lane)) ^ 0xff));
    }
    EXPECT_EQ(result[63], 7);
  });
}

}  // namespace
