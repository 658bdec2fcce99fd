// Runs the given steps, from 3 to 6, at the size that was timed on a card. See docs/tuning.md.
#include <algorithm>
#include <cstdio>
#include <map>
#include <string>

#include "../sample.h"
#include "gemm.h"

int main(int argc, char** argv) {
  constexpr int m = 256;
  constexpr int k = 256;
  constexpr int n = 327680;
  const std::map<std::string, void (*)(const ByteGemm&, cnrtQueue_t)> steps = {
      {"3", launchStep3}, {"4", launchStep4}, {"5", launchStep5}, {"6", launchStep6}};
  if (argc == 1 || std::any_of(argv + 1, argv + argc,
                               [&](const char* step) { return steps.count(step) == 0; })) {
    std::fputs("usage: gemm_full_size STEP..., where a step is 3, 4, 5 or 6\n", stderr);
    return 2;
  }
  const sample::DeviceArray<int8_t> a(std::vector<int8_t>(std::size_t{m} * k, 1));
  const sample::DeviceArray<int8_t> b(std::vector<int8_t>(std::size_t{n} * k, 1));
  const sample::DeviceArray<uint16_t> c(std::size_t{m} * n);
  const sample::Queue queue;
  for (int index = 1; index < argc; ++index)
    steps.at(argv[index])({c.get(), a.get(), b.get(), m, k, n, -8}, queue.get());
  queue.sync();
}
