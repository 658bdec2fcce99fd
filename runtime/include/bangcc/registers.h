// What the running core can read about itself. All are zero on the host.
#ifndef BANGCC_REGISTERS_H
#define BANGCC_REGISTERS_H

#include <cstdint>

#include "site.h"

// No value below changes during a function call of the user's, so programs see constants and the
// compiler keeps them out of loops. Only libcnrt writes them.
#ifdef BANGCC_BUILDING_RUNTIME
#define BANGCC_SET_BY_RUNTIME
#else
#define BANGCC_SET_BY_RUNTIME const
#endif

namespace bangcc {

enum Register : std::uint8_t {
#define BANGCC_BUILTIN(name, Register) Register,
#include "builtin_variables.def"
  Saturates,
  TruncatesHalf,
  RegisterCount
};

extern BANGCC_API __thread BANGCC_SET_BY_RUNTIME int registers[RegisterCount]
    __attribute__((tls_model("initial-exec")));

// Whether scalar code may use the processor's half conversions.
extern BANGCC_API BANGCC_SET_BY_RUNTIME bool hasHalfInstructions;

__attribute__((always_inline)) inline int read(Register which) { return registers[which]; }

inline bool onDevice() { return read(TaskDim) != 0; }

// Precedes each volatile access: a core that spins on a flag must let the others run.
BANGCC_API void poll(Site site = Site::here());

}  // namespace bangcc

#endif
