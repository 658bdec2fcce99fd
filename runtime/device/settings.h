// The environment variables that a running program obeys.
#pragma once

#include <cstdint>

namespace bangcc {

enum class InstructionSet : std::uint8_t { Baseline, Avx2, Avx512 };

struct Settings {
  unsigned workers;               // BANGCC_THREADS
  int exitCode;                   // BANGCC_EXITCODE
  InstructionSet instructionSet;  // BANGCC_ISA, an upper limit
};

// Ends the process with a message if a value is not understood.
const Settings& settings();

}  // namespace bangcc
