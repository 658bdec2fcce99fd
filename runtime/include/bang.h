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
#include "bangcc/half.h"
#include "bangcc/intrinsics.h"
#include "bangcc/kernel.h"
#include "bangcc/on_chip.h"
#include "bangcc/registers.h"
#include "bangcc/scalar_math.h"
#include "cnrt.h"
#include "mlu.h"

#if defined(BANGCC_SANITIZE) && defined(BANGCC_EMITTED)
#include "bangcc/sanitizer.h"
#endif
#if defined(BANGCC_FOR_DEBUGGER) && defined(BANGCC_EMITTED)
#include "bangcc/debugger.h"
#endif

#define taskIdX (::bangcc::read(::bangcc::TaskIdX))
#define taskIdY (::bangcc::read(::bangcc::TaskIdY))
#define taskIdZ (::bangcc::read(::bangcc::TaskIdZ))
#define taskId (::bangcc::read(::bangcc::TaskId))
#define taskDimX (::bangcc::read(::bangcc::TaskDimX))
#define taskDimY (::bangcc::read(::bangcc::TaskDimY))
#define taskDimZ (::bangcc::read(::bangcc::TaskDimZ))
#define taskDim (::bangcc::read(::bangcc::TaskDim))
#define clusterId (::bangcc::read(::bangcc::ClusterId))
#define clusterDim (::bangcc::read(::bangcc::ClusterDim))
#define coreId (::bangcc::read(::bangcc::CoreId))
#define coreDim (::bangcc::read(::bangcc::CoreDim))

#endif
