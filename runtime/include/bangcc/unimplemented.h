/* Declares a call of the vendor's libraries that bangcc does not have. Valid C. */
#ifndef BANGCC_UNIMPLEMENTED_H
#define BANGCC_UNIMPLEMENTED_H

#ifdef __cplusplus
#define BANGCC_ANY_ARGUMENTS ...
#else
#define BANGCC_ANY_ARGUMENTS const void *bangccFirst __attribute__((__unused__)), ...
#endif

/* A file that mentions the call still compiles, since its kernels may be all that is wanted. The
 * linker's error then spells out the cause. Hidden visibility gives shared objects that error too;
 * GCC would drop it from a declaration that an assembler label renames. */
#define BANGCC_LINK_ERROR(Result, name)                                                    \
  __attribute__((__visibility__("hidden"))) Result bangcc_does_not_implement_##name(void); \
  extern __inline__ __attribute__((__gnu_inline__, __always_inline__)) Result name(        \
      BANGCC_ANY_ARGUMENTS) {                                                              \
    return bangcc_does_not_implement_##name();                                             \
  }

#endif
