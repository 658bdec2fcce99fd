// What lets a debugger print a core's buffers and built-in variables by their names.
#ifndef BANGCC_DEBUGGER_H
#define BANGCC_DEBUGGER_H

#include "on_chip.h"
#include "registers.h"

#define BANGCC_SHOW(name, declared) __attribute__((unused)) auto& name = BANGCC_AT(declared)

#define BANGCC_REGISTER(name, Register)                       \
  __attribute__((used)) static thread_local const int& name = \
      ::bangcc::registers[::bangcc::Register];
#define BANGCC_AXES(name, Register)     \
  BANGCC_REGISTER(name, Register)       \
  BANGCC_REGISTER(name##X, Register##X) \
  BANGCC_REGISTER(name##Y, Register##Y) BANGCC_REGISTER(name##Z, Register##Z)
BANGCC_AXES(taskId, TaskId)
BANGCC_AXES(taskDim, TaskDim)
BANGCC_REGISTER(clusterId, ClusterId)
BANGCC_REGISTER(clusterDim, ClusterDim)
BANGCC_REGISTER(coreId, CoreId)
BANGCC_REGISTER(coreDim, CoreDim)
#undef BANGCC_AXES
#undef BANGCC_REGISTER

// A thread binds all of those when it first uses one.
static inline int bangccShowRegisters() { return taskId; }
#define BANGCC_SHOW_REGISTERS bangccShowRegisters()

#endif
