#include "device/settings.h"

#include <fmt/core.h>
#include <sched.h>

#include <charconv>
#include <cstdlib>
#include <string_view>

namespace bangcc {
namespace {

constexpr int maxWorkers = 1024;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

[[noreturn]] void reject(const char* name, std::string_view expected) {
  fmt::print(stderr, "bangcc: error: {} is '{}', but must be {}\n", name, environment(name),
             expected);
  std::_Exit(EXIT_FAILURE);
}

int number(const char* name, int least, int most, int unset) {
  const std::string_view text = environment(name);
  if (text.empty()) return unset;
  int value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value < least || value > most) {
    reject(name, fmt::format("a whole number from {} to {}", least, most));
  }
  return value;
}

InstructionSet instructionSet() {
  const std::string_view text = environment("BANGCC_ISA");
  if (text.empty() || text == "avx512") return InstructionSet::Avx512;
  if (text == "avx2") return InstructionSet::Avx2;
  if (text == "baseline") return InstructionSet::Baseline;
  reject("BANGCC_ISA", "avx512, avx2 or baseline");
}

int usableProcessors() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : maxWorkers;
}

}  // namespace

const Settings& settings() {
  static const Settings values = {
      .workers = static_cast<unsigned>(number("BANGCC_THREADS", 1, maxWorkers, usableProcessors())),
      .exitCode = number("BANGCC_EXITCODE", 0, 255, 1),
      .instructionSet = instructionSet()};
  return values;
}

}  // namespace bangcc
