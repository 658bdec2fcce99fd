// What lets a debugger print a core's buffers and built-in variables by their names.
#ifndef BANGCC_DEBUGGER_H
#define BANGCC_DEBUGGER_H

#include "on_chip.h"
#include "registers.h"

#define BANGCC_SHOW(name, declared) __attribute__((__unused__)) auto& name = BANGCC_AT(declared)

#define BANGCC_BUILTIN(name, Register)                        \
  __attribute__((used)) static thread_local const int& name = \
      ::bangcc::registers[::bangcc::Register];
#include "builtin_variables.def"

// A thread binds all of those when it first uses one.
static inline int bangccShowRegisters() { return taskId; }
#define BANGCC_SHOW_REGISTERS bangccShowRegisters()

#endif
