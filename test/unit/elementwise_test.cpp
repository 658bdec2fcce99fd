#include "harness.h"
#include "oracle.h"

namespace {

using namespace oracle;
using harness::nram;

template <class T>
struct Elementwise : testing::Test {};
using FloatTypes = testing::Types<half, float>;
TYPED_TEST_SUITE(Elementwise, FloatTypes);

// The destination is apart from the first source, on it, or a little after its start.
template <class T, class Call, class Exact>
void compare(bool secondIsScalar, Call call, Exact exact) {
  std::mt19937 random(2);
  for (int round = 0; round < 60; ++round) {
    const int arch = round % 2 == 0 ? 270 : 372;
    const unsigned count = arch == 270 ? 64 * between(1, 5, random) : between(1, 300, random);
    const auto a = anyValues<T>(count + 65, random);
    const auto b = anyValues<T>(count, random);
    harness::onCore(arch, [&] {
      T* source = nram(0, a);
      T* dst = round % 3 == 0 ? nram(2, a) : source + (round % 3 == 1 ? 0 : 64);
      const double after = valueOf(dst[count]);
      call(dst, source, nram(1, b), count);
      for (unsigned i = 0; i < count; ++i) {
        const double expected =
            rounded<T>(exact(valueOf(a[i]), valueOf(b[secondIsScalar ? 0 : i])), arch == 270);
        ASSERT_TRUE(same(valueOf(dst[i]), expected)) << "round " << round << ", element " << i;
      }
      EXPECT_TRUE(same(valueOf(dst[count]), after));
    });
  }
}

#define COMPARE_FORMS(name, Exact)                                                                 \
  using T = TypeParam;                                                                             \
  compare<T>(false, [](T* dst, T* a, T* b, unsigned count) { name(dst, a, b, count); }, Exact());  \
  compare<T>(                                                                                      \
      true, [](T* dst, T* a, T* b, unsigned count) { name##_const(dst, a, *b, count); }, Exact()); \
  compare<T>(                                                                                      \
      true, [](T* dst, T* a, T* b, unsigned count) { name##_scalar(dst, a, *b, count); }, Exact())

TYPED_TEST(Elementwise, Add) { COMPARE_FORMS(__bang_add, std::plus<>); }
TYPED_TEST(Elementwise, Sub) { COMPARE_FORMS(__bang_sub, std::minus<>); }
TYPED_TEST(Elementwise, Mul) { COMPARE_FORMS(__bang_mul, std::multiplies<>); }

TYPED_TEST(Elementwise, WriteZeroCountsElements) {
  harness::onCore(372, [] {
    TypeParam* data = nram(0, std::vector<TypeParam>(9, 1));
    __bang_write_zero(data + 1, 7);
    EXPECT_EQ(std::vector<float>(data, data + 9), std::vector<float>({1, 0, 0, 0, 0, 0, 0, 0, 1}));
  });
}

}  // namespace
