// Qualifiers and integer type names. Old host code includes this too, so it also works without
// bangcc, where the qualifiers mean nothing.
#ifndef BANGCC_MLU_H
#define BANGCC_MLU_H

#include <stdint.h>

#define BANG_VERSION 300

typedef int8_t fix8;
typedef int8_t int8;
typedef int16_t int16;

#ifdef __BANGCC_PARSE__
// Editors lack the translator's attributes.
#if __has_attribute(bangcc_kernel)
#define __mlu_global__ __attribute__((bangcc_kernel, bangcc_kernel_target))
#else
#define __mlu_global__ __attribute__((global))
#endif
#define __mlu_device__ __attribute__((bangcc_device))
#define __mlu_func__ __attribute__((bangcc_device, bangcc_inline))
#define __mlu_host__ __attribute__((bangcc_host))
#define __mlu_const__ __attribute__((bangcc_device))
#define __nram__ __attribute__((bangcc_nram))
#define __wram__ __attribute__((bangcc_wram))
#define __mlu_shared__ __attribute__((bangcc_sram))
#define __ldram__ __attribute__((bangcc_ldram))
#else
// Translation has spelled out what the qualifiers mean; they stay for the reader.
#define __mlu_global__
#define __mlu_device__ __attribute__((__unused__))
#define __mlu_func__ __attribute__((__unused__))
#define __mlu_host__
#define __mlu_const__ __attribute__((__unused__))
#define __nram__ __attribute__((__unused__))
#define __wram__ __attribute__((__unused__))
#define __mlu_shared__ __attribute__((__unused__))
#define __ldram__ __attribute__((__unused__))
#endif

#define __mlu_entry__ __mlu_global__
#define __mlu_vector__ __mlu_func__
#define __mlu_builtin__

// Marks where the translator wrote out a macro call, in order to edit what it expands to.
#define BANGCC_EXPANDED(...) __VA_ARGS__
// Expands its argument, and leaves nothing.
#define BANGCC_DISCARD(argument) BANGCC_IGNORE(argument)
#define BANGCC_IGNORE(argument)

#endif
