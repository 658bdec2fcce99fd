#include "harness.h"
#include "oracle.h"

namespace {

using namespace oracle;

TEST(Half, WidensEveryValue) {
  for (unsigned bits = 0; bits < 65536; ++bits) {
    ASSERT_TRUE(same(static_cast<float>(halfFromBits(bits)), valueOf(halfFromBits(bits)))) << bits;
  }
}

TEST(Half, NarrowsAroundEveryTie) {
  for (unsigned bits = 0; bits < 0x7c00; ++bits) {
    const double tie =
        (valueOf(halfFromBits(bits)) + (bits == 0x7bff ? 65536 : valueOf(halfFromBits(bits + 1)))) /
        2;
    for (const double value :
         {tie, -tie, std::nextafter(tie, 0.0), std::nextafter(tie, HUGE_VAL)}) {
      ASSERT_TRUE(same(valueOf(half(value)), rounded<half>(value, false))) << value;
    }
    for (const float value : {std::nextafter(static_cast<float>(tie), 0.0F),
                              std::nextafter(static_cast<float>(tie), HUGE_VALF)}) {
      ASSERT_TRUE(same(valueOf(half(value)), rounded<half>(value, false))) << value;
    }
  }
}

TEST(Half, OperatorsRoundAsTheChipDoes) {
  std::mt19937 random(1);
  const auto a = anyValues<half>(100000, random);
  const auto b = anyValues<half>(a.size(), random);
  for (const int arch : {270, 372}) {
    harness::onCore(arch, [&] {
      const bool isOld = arch == 270;
      for (std::size_t i = 0; i < a.size(); ++i) {
        const long double x = valueOf(a[i]);
        const long double y = valueOf(b[i]);
        for (const auto& [actual, exact] :
             {std::pair(a[i] + b[i], x + y), std::pair(a[i] - b[i], x - y),
              std::pair(a[i] * b[i], x * y), std::pair(a[i] / b[i], x / y)}) {
          ASSERT_TRUE(same(valueOf(actual), rounded<half>(exact, isOld, isOld)))
              << x << ", " << y << " on " << arch;
        }
      }
    });
  }
}

}  // namespace
