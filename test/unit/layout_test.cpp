#include "harness.h"
#include "oracle.h"

namespace {

using namespace oracle;
using harness::forIntrinsics;
using harness::nram;

#define WIDTHS std::int8_t, std::uint16_t, std::int32_t

// Where the element at (y, x) ends up.
unsigned placeAfter(std::string_view name, unsigned height, unsigned width, unsigned y,
                    unsigned x) {
  if (name.ends_with("transpose")) return (x * height) + y;
  if (name.ends_with("mirror")) return (y * width) + width - 1 - x;
  if (name.ends_with("rotate90")) return (x * height) + height - 1 - y;
  if (name.ends_with("rotate180")) return ((height - 1 - y) * width) + width - 1 - x;
  return ((width - 1 - x) * height) + y;
}

TEST(Layout, MatricesOfAnyShape) {
  std::mt19937 random(8);
  forIntrinsics<bangcc::Rearrange, WIDTHS>([&]<class T>(const auto& intrinsic, int arch, T) {
    harness::onCore(arch, [&] {
      for (int round = 0; round < (arch < 300 ? 1 : 40); ++round) {
        const unsigned height = arch < 300 ? 128 : between(1, round % 2 == 0 ? 20 : 150, random);
        const unsigned width = arch < 300 ? 128 : between(1, round % 3 == 0 ? 20 : 150, random);
        const auto input = anyValues<T>((height * width) + 1, random);
        T* dst = nram(1, input);
        intrinsic(dst, nram(0, input), height, width);
        for (unsigned i = 0; i < height * width; ++i)
          ASSERT_EQ(dst[placeAfter(intrinsic.name(), height, width, i / width, i % width)],
                    input[i])
              << intrinsic.name();
        ASSERT_EQ(dst[input.size() - 1], input.back());
      }
    });
  });
}

TEST(Layout, ChannelsMoveInsideAndBack) {
  std::mt19937 random(22);
  const auto planes = anyValues<std::int32_t>(2 * 32 * 48, random);
  harness::onCore(270, [&] {
    auto* pixels = nram<std::int32_t>(1);
    auto* back = nram<std::int32_t>(2);
    __bang_reshape_nchw2nhwc(pixels, nram(0, planes), 2, 6, 8, 32);
    __bang_reshape_nhwc2nchw(back, pixels, 2, 6, 8, 32);
    for (unsigned i = 0; i < planes.size(); ++i)
      ASSERT_EQ(pixels[(i / 1536 * 1536) + (i % 48 * 32) + (i / 48 % 32)], planes[i]);
    EXPECT_EQ(std::vector(back, back + planes.size()), planes);
  });
}

TEST(Layout, PaddingSurroundsTheImage) {
  std::mt19937 random(23);
  harness::onCore(592, [&] {
    for (int round = 0; round < 50; ++round) {
      const auto side = [&](unsigned least) { return between(least, 5, random); };
      const unsigned channels = side(1), height = side(1), width = side(1), top = side(0),
                     left = side(0);
      const bool isEven = round % 2 == 0;
      const unsigned bottom = isEven ? top : side(0), right = isEven ? left : side(0);
      const auto image = anyValues<std::int16_t>(channels * height * width, random);
      std::vector<std::int16_t> expected(
          (top + height + bottom) * (left + width + right) * channels, isEven ? 0 : -3);
      for (unsigned y = 0; y < height; ++y)
        std::copy_n(&image[y * width * channels], width * channels,
                    &expected[(((top + y) * (left + width + right)) + left) * channels]);
      auto* dst = nram<std::int16_t>(1);
      isEven
          ? __bang_pad(dst, nram(0, image), channels, height, width, top, left)
          : __bang_pad(dst, nram(0, image), channels, height, width, top, bottom, left, right, -3);
      ASSERT_EQ(std::vector(dst, dst + expected.size()), expected);
    }
  });
}

}  // namespace
