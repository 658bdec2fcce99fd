// The environment variables that a running program obeys.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace bangcc {

enum class InstructionSet : std::uint8_t { Baseline, Avx2, Avx512 };

struct Settings {
  unsigned workers;                                      // BANGCC_THREADS
  int exitCode;                                          // BANGCC_EXITCODE
  InstructionSet instructionSet;                         // BANGCC_ISA, an upper limit
  std::optional<std::uint64_t> seed;                     // BANGCC_SEED
  std::optional<std::chrono::duration<double>> timeout;  // BANGCC_TIMEOUT
  std::string suppressions;                              // BANGCC_SUPPRESSIONS
  std::string profile;                                   // BANGCC_PROFILE
  std::string report;                                    // BANGCC_REPORT
  bool warningsFail;                                     // BANGCC_WERROR
  bool findsNonfinite;                                   // BANGCC_CHECKS
  bool findsLeaks;
  bool findsFilterLayout;
  bool usesCardClock;  // BANGCC_CLOCK
};

// Ends the process with a message if a value is not understood.
const Settings& settings();

// Replaces each %p in a path.
std::string withProcessId(std::string path);

[[noreturn]] void rejectSetting(const std::string& message);

}  // namespace bangcc
