// Timing a case beside its peer, and printing the verdict.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "timing.h"

[[noreturn]] inline void fail(const std::string& what) {
  std::fprintf(stderr, "FAILED: %s\n", what.c_str());
  std::exit(EXIT_FAILURE);
}

inline void require(bool condition, const std::string& what) {
  if (!condition) fail(what);
}

// An element may be off by absolute + relative * |expected|.
template <class Actual, class Expected>
void requireClose(const std::string& name, const std::vector<Actual>& actual,
                  const std::vector<Expected>& expected, double absolute = 0, double relative = 0) {
  require(actual.size() == expected.size(), name + ": the length of the result");
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const auto wanted = static_cast<double>(expected[i]);
    if (!(std::abs(static_cast<double>(actual[i]) - wanted) <=
          absolute + (relative * std::abs(wanted))))
      fail(name + ": element " + std::to_string(i));
  }
}

// The best time of each. They take turns, so that a noisy moment does not favour one. A turn is
// longer than the threads of the one before keep spinning.
inline std::vector<double> bestTimes(const std::vector<std::function<void()>>& runs) {
  std::vector<double> times(runs.size(), HUGE_VAL);
  for (int turn = 0; turn < 2; ++turn) {
    for (std::size_t i = 0; i < runs.size(); ++i)
      times[i] = std::min(times[i], bestTime(runs[i], 150));
  }
  return times;
}

constexpr double noGoal = 0;

// The ratio is the peer's cost over ours, and the goal is the least that it may be.
inline void printRow(const std::string& name, double ours, const char* peerName, double peer,
                     double goal, const char* unit = "ms") {
  std::printf("%-44s %9.4g %-3s  %-16s %9.4g %-3s %7.2fx", name.c_str(), ours, unit, peerName, peer,
              unit, peer / ours);
  if (goal != noGoal) std::printf("  goal %5.2fx  %s", goal, peer / ours >= goal ? "ok" : "SHORT");
  std::printf("\n");
  std::fflush(stdout);
}

inline std::string shapeName(const std::string& name, std::initializer_list<int> sides) {
  std::string text;
  for (const int side : sides) text += (text.empty() ? " " : "x") + std::to_string(side);
  return name + text;
}
