#include "support/settings.h"

#include <fmt/core.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <ranges>
#include <string_view>

namespace bangcc {
namespace {

constexpr int maxWorkers = 1024;
// A thread's stack and heap, and the memories of a cluster.
constexpr rlim_t addressesPerWorker = rlim_t{256} << 20;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

[[noreturn]] void reject(const char* name, std::string_view expected) {
  rejectSetting(fmt::format("{} is '{}', but must be {}", name, environment(name), expected));
}

template <class T>
std::optional<T> number(const char* name, T least, T most) {
  const std::string_view text = environment(name);
  if (text.empty()) return std::nullopt;
  T value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || !(value >= least && value <= most)) {
    reject(name, fmt::format("a {}number from {} to {}", std::is_integral_v<T> ? "whole " : "",
                             least, most));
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

bool usesCardClock() {
  const std::string_view text = environment("BANGCC_CLOCK");
  if (!text.empty() && text != "host" && text != "card") reject("BANGCC_CLOCK", "host or card");
  return text == "card";
}

bool asksForCheck(std::string_view name) {
  bool isAsked = false;
  for (const auto part : std::views::split(environment("BANGCC_CHECKS"), ',')) {
    const std::string_view word(part);
    if (word != "nonfinite" && word != "leak" && word != "filter-layout")
      reject("BANGCC_CHECKS", "nonfinite, leak or filter-layout, with commas between");
    isAsked = isAsked || word == name;
  }
  return isAsked;
}

int usableProcessors() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : maxWorkers;
}

int defaultWorkers() {
  rlimit addresses = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &addresses);
  // Half is left for the program's data.
  return static_cast<int>(
      std::clamp<rlim_t>(addresses.rlim_cur / 2 / addressesPerWorker, 1, usableProcessors()));
}

}  // namespace

void rejectSetting(const std::string& message) {
  fmt::print(stderr, "bangcc: error: {}\n", message);
  std::_Exit(EXIT_FAILURE);
}

std::string withProcessId(std::string path) {
  for (std::size_t at = 0; (at = path.find("%p", at)) != std::string::npos;)
    path.replace(at, 2, std::to_string(getpid()));
  return path;
}

const Settings& settings() {
  // Never destroyed, since kernels can outlast exit.
  static const Settings* const values = [] {
    const auto seed = number<std::uint64_t>("BANGCC_SEED", 0, UINT64_MAX);
    const int workers = number("BANGCC_THREADS", 1, maxWorkers).value_or(defaultWorkers());
    const double timeout = number("BANGCC_TIMEOUT", 0.0, 1e9).value_or(0);
    // Only one worker's order can be repeated.
    return new Settings{.workers = seed ? 1 : static_cast<unsigned>(workers),
                        .exitCode = number("BANGCC_EXITCODE", 0, 255).value_or(1),
                        .instructionSet = instructionSet(),
                        .seed = seed,
                        .timeout = timeout == 0
                                       ? std::nullopt
                                       : std::optional(std::chrono::duration<double>(timeout)),
                        .suppressions = std::string(environment("BANGCC_SUPPRESSIONS")),
                        .profile = std::string(environment("BANGCC_PROFILE")),
                        .report = std::string(environment("BANGCC_REPORT")),
                        .warningsFail = number("BANGCC_WERROR", 0, 1) == 1,
                        .findsNonfinite = asksForCheck("nonfinite"),
                        .findsLeaks = asksForCheck("leak"),
                        .findsFilterLayout = asksForCheck("filter-layout"),
                        .usesCardClock = usesCardClock()};
  }();
  return *values;
}

}  // namespace bangcc
