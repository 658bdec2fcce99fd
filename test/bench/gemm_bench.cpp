// Times the GEMM sample's steps beside OpenBLAS, in one run, with the default checks on.
#include <cblas.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <functional>
#include <string>
#include <string_view>

#include "../../samples/sample.h"
#include "gemm.h"
#include "timing.h"

namespace {

using sample::DeviceArray;

std::size_t hashOf(const std::vector<uint16_t>& halves) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(halves.data()), 2 * halves.size()});
}

double timeOpenBlas(int m, int k, int n) {
  const auto a = sample::randomValues<float>(static_cast<std::size_t>(m) * k, 1, 1);
  const auto b = sample::randomValues<float>(static_cast<std::size_t>(n) * k, 1, 2);
  std::vector<float> c(static_cast<std::size_t>(m) * n);
  return bestTime([&] {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, m, n, k, 1, a.data(), k, b.data(), k, 0,
                c.data(), n);
  });
}

void compareWithOpenBlas(int m, int k, int n) {
  const double peer = timeOpenBlas(m, k, n);
  fmt::print("m={} k={} n={}\n  OpenBLAS sgemm {:9.3f} ms\n", m, k, n, peer);

  const DeviceArray<int8_t> a(
      sample::randomValues<int8_t>(static_cast<std::size_t>(m) * k, 127.9F, 1));
  const DeviceArray<int8_t> b(
      sample::randomValues<int8_t>(static_cast<std::size_t>(n) * k, 127.9F, 2));
  const sample::Queue queue;
  const auto time = [&](const char* name, void (*launch)(const ByteGemm&, cnrtQueue_t)) {
    const DeviceArray<uint16_t> c(static_cast<std::size_t>(m) * n);
    const double ours = bestTime([&] {
      launch({c.get(), a.get(), b.get(), m, k, n, -8}, queue.get());
      queue.sync();
    });
    fmt::print("  {:14} {:9.3f} ms  {:5.2f}x  result {:016x}\n", name, ours, peer / ours,
               hashOf(c.read()));
  };
  if (k % 64 == 0 && n % 256 == 0) {
    time("step 3", launchStep3);
    time("step 4", launchStep4);
    time("step 5", launchStep5);
    time("step 6", launchStep6);
  }
  time("padded", launchPadded);
}

double timeStep2() {
  constexpr int side = 256;
  std::vector<uint16_t> halves;
  for (const float value : sample::randomValues<float>(std::size_t{side} * side, 1, 1)) {
    CNRT_CHECK(cnrtConvertFloatToHalf(&halves.emplace_back(), value));
  }
  const DeviceArray<uint16_t> input(halves);
  const DeviceArray<uint16_t> c(halves.size());
  const sample::Queue queue;
  return bestTime([&] {
    launchStep2({c.get(), input.get(), input.get(), side, side, side}, queue.get());
    queue.sync();
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 2) {
    const double hardware = std::stod(argv[1]);
    const double software = timeStep2();
    fmt::print(
        "step 2, 256 cubed: {:.0f} ms, {:.2f} of the {:.0f} ms with software half conversion\n",
        hardware, hardware / software, software);
    return 0;
  }

  fmt::print("OpenBLAS kernel {}, {} threads\n", openblas_get_corename(),
             openblas_get_num_threads());
  compareWithOpenBlas(256, 256, 327680);
  compareWithOpenBlas(100, 192, 25600);
  compareWithOpenBlas(250, 250, 150);

  // The instruction set is chosen as a process starts.
  const std::string hardware = std::to_string(timeStep2());
  std::fflush(stdout);
  setenv("BANGCC_ISA", "baseline", 1);
  execl("/proc/self/exe", argv[0], hardware.c_str(), nullptr);
  return 1;
}
