// The running core's registers, and the symbols by which programs read the built-in variables.
#include "bangcc/registers.h"

namespace bangcc {

__thread int registers[RegisterCount];

}  // namespace bangcc

// Each names one element, so that a switch of cores sets them all with one copy.
__asm__(".set .Loffset, 0\n"
#define BANGCC_BUILTIN(name, Register)                 \
  ".globl bangcc" #Register "\n.type bangcc" #Register \
  ", %tls_object\n"                                    \
  ".set bangcc" #Register                              \
  ", _ZN6bangcc9registersE + .Loffset\n"               \
  ".size bangcc" #Register ", 4\n.set .Loffset, .Loffset + 4\n"
#include "bangcc/builtin_variables.def"
);
