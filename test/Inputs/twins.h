// Runs a kernel as it is wrong and then as it is mended, each time on fresh zeros.
#pragma once

#include "launch.h"

#define TWINS(kernel, tasks, type)                                                        \
  for (const bool isMended : {false, true}) {                                             \
    fprintf(stderr, "%s %s\n", isMended ? "mended" : "wrong", #kernel);                   \
    RUN(kernel, (cnrtDim3_t{tasks, 1, 1}), cnrtFuncType##type, zeroedOnDevice<int>(4096), \
        isMended);                                                                        \
  }
