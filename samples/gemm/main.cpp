// Runs each GEMM step and checks it against plain loops.
#include <algorithm>

#include "../sample.h"
#include "gemm.h"

namespace {

using sample::DeviceArray;

struct Shape {
  std::size_t m;
  std::size_t k;
  std::size_t n;
};

std::vector<float> widen(const std::vector<uint16_t>& halves) {
  std::vector<float> values(halves.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    CNRT_CHECK(cnrtConvertHalfToFloat(&values[i], halves[i]));
  return values;
}

std::vector<uint16_t> randomHalves(std::size_t count, unsigned seed) {
  std::vector<uint16_t> halves;
  for (const float value : sample::randomValues<float>(count, 1, seed)) {
    CNRT_CHECK(cnrtConvertFloatToHalf(&halves.emplace_back(), value));
  }
  return halves;
}

double unrounded(double value) { return value; }

// An MLU270 cuts the result of each scalar operation down to a half: 11 bits, none below 2^-24.
double truncatedToHalf(double value) {
  const double unit = std::ldexp(1.0, std::max(std::ilogb(value), -14) - 10);
  return std::trunc(value / unit) * unit;
}

template <class T>
std::vector<double> multiply(Shape shape, const std::vector<T>& a, const std::vector<T>& b,
                             bool isTransposed, double scale, double (*round)(double) = unrounded) {
  std::vector<double> c;
  for (std::size_t row = 0; row < shape.m; ++row) {
    for (std::size_t column = 0; column < shape.n; ++column) {
      double sum = 0;
      for (std::size_t i = 0; i < shape.k; ++i) {
        const double right = b[isTransposed ? (column * shape.k) + i : (i * shape.n) + column];
        sum = round(sum + round(a[(row * shape.k) + i] * right));
      }
      c.push_back(sum * scale);
    }
  }
  return c;
}

bool check(const char* name, void (*launch)(const HalfGemm&, cnrtQueue_t), Shape shape,
           double (*round)(double), double tolerance) {
  const std::vector<uint16_t> a = randomHalves(shape.m * shape.k, 1);
  const std::vector<uint16_t> b = randomHalves(shape.k * shape.n, 2);
  const DeviceArray<uint16_t> deviceA(a);
  const DeviceArray<uint16_t> deviceB(b);
  const DeviceArray<uint16_t> deviceC(shape.m * shape.n);
  const sample::Queue queue;
  launch({deviceC.get(), deviceA.get(), deviceB.get(), static_cast<int>(shape.m),
          static_cast<int>(shape.k), static_cast<int>(shape.n)},
         queue.get());
  queue.sync();
  return sample::verify(name, widen(deviceC.read()),
                        multiply(shape, widen(a), widen(b), false, 1, round), tolerance, tolerance);
}

bool check(const char* name, void (*launch)(const ByteGemm&, cnrtQueue_t), Shape shape) {
  constexpr int position = -8;
  const auto a = sample::randomValues<int8_t>(shape.m * shape.k, 127.9F, 1);
  const auto b = sample::randomValues<int8_t>(shape.n * shape.k, 127.9F, 2);
  const DeviceArray<int8_t> deviceA(a);
  const DeviceArray<int8_t> deviceB(b);
  const DeviceArray<uint16_t> deviceC(shape.m * shape.n);
  const sample::Queue queue;
  launch({deviceC.get(), deviceA.get(), deviceB.get(), static_cast<int>(shape.m),
          static_cast<int>(shape.k), static_cast<int>(shape.n), position},
         queue.get());
  queue.sync();
  return sample::verify(name, widen(deviceC.read()),
                        multiply(shape, a, b, true, std::ldexp(1.0, position)), 0,
                        sample::halfRounding);
}

}  // namespace

int main() {
  // 37 tiles do not divide evenly among 16 cores, or 4 clusters.
  const Shape wide = {50, 192, std::size_t{37} * 256};
  bool passed = check("step 1, scalar in GDRAM", launchStep1, {96, 128, 80}, truncatedToHalf, 0);
  passed &= check("step 2, scalar in NRAM", launchStep2, {96, 128, 80}, unrounded, 0.015);
  passed &= check("step 3, conv", launchStep3, wide);
  passed &= check("step 4, 16 cores", launchStep4, wide);
  passed &= check("step 5, through SRAM", launchStep5, wide);
  passed &= check("step 6, pipelined", launchStep6, wide);
  passed &= check("padded, 250 x 250 x 150", launchPadded, {250, 250, 150});
  return passed ? 0 : 1;
}
