// The BANG C language: qualifiers, built-in variables, half and the intrinsics.
// bangcc includes this before every .mlu file.
#ifndef BANGCC_BANG_H
#define BANGCC_BANG_H

#ifndef __BANG__
#error "bang.h is for .mlu files: compile this file with bangcc, or include cnrt.h for host code"
#endif

#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "bangcc/assembly.h"
#include "bangcc/fusor.h"
#include "bangcc/half.h"
#include "bangcc/intrinsics.h"
#include "bangcc/kernel.h"
#include "bangcc/on_chip.h"
#include "bangcc/registers.h"
#include "bangcc/scalar_math.h"
#include "cnrt.h"
#include "mlu.h"

#ifdef BANGCC_EMITTED
#include "bangcc/half_rewrites.h"
#include "bangcc/rewrites.h"
#ifdef BANGCC_SANITIZE
#include "bangcc/sanitizer.h"
#endif
#endif

// libcnrt gives these names to the running core's registers.
#if defined(BANGCC_FOR_DEBUGGER) && defined(BANGCC_EMITTED)
#include "bangcc/debugger.h"
#else
#define BANGCC_BUILTIN(name, Register)                                  \
  extern BANGCC_API __thread const int name __asm__("bangcc" #Register) \
      __attribute__((tls_model("initial-exec")));
#include "bangcc/builtin_variables.def"
#endif

#endif
