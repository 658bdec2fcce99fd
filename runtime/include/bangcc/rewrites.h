// What the translator writes into a program.
//
// The program's own macros are in force there. So each name that the translator or a macro below
// spells is a keyword, or begins with two underscores or with the project's name.
#ifndef BANGCC_REWRITES_H
#define BANGCC_REWRITES_H

#include <new>
#include <type_traits>

#include "families/control.h"
#include "kernel.h"
#include "on_chip.h"

// Kernels and launches.

using BangccLaunch = bangcc::Launch;
using BangccKernelSource = bangcc::KernelSource;
using BangccKernelAddress = bangcc::KernelAddress;

// Only named in decltype: the type of a kernel with these parameters.
template <class... Parameters>
std::enable_if<true, void(Parameters...)> __bangcc_signature(Parameters...);
template <class Source, class Signature, typename Signature::type* Entry>
using BangccThunk = bangcc::KernelThunk<Source, typename Signature::type, Entry>;

BANGCC_INLINE bool __bangcc_on_device() { return bangcc::onDevice(); }
BANGCC_INLINE void __bangcc_returning(BANGCC_SITE) { bangcc::returning(site); }

// The first statement of a kernel. The last argument is the kernel itself.
#define BANGCC_KERNEL(name, loopFile, loopLine, parameters, ...)                  \
  struct BangccSource {                                                           \
    static BangccKernelSource bangccDescribe() {                                  \
      return {name, {__FILE__, __LINE__}, &::bangccModule, {loopFile, loopLine}}; \
    }                                                                             \
  };                                                                              \
  if (!__bangcc_on_device())                                                      \
  return BangccThunk<BangccSource, decltype(__bangcc_signature parameters),       \
                     &__VA_ARGS__>::bangccEnqueue parameters

// Exports a function under one more symbol. It is weak, so a function of the host's own wins.
#define BANGCC_SYMBOL(symbol, alias, parameters, ...)                                          \
  __attribute__((__weak__, __visibility__("default"))) alias##Result alias parameters __asm__( \
      symbol);                                                                                 \
  alias##Result alias parameters { return __VA_ARGS__; }
template <class T>
using BangccType = T;
#define BANGCC_KERNEL_ALIAS(alias, ...)                                            \
  static const BangccKernelAddress alias##_address(reinterpret_cast<void*>(alias), \
                                                   reinterpret_cast<void*>(__VA_ARGS__))

#define BANGCC_KERNEL_TABLE(signatures, ...)                                            \
  extern "C" __attribute__((__visibility__("default"))) const char bangccSignatures[] = \
      signatures;                                                                       \
  extern "C" __attribute__((__visibility__("default")))                                 \
  const void* const bangccKernels[] = {__VA_ARGS__};

// cncc registers a file's kernels after the file's own static initialisers have run.
#define BANGCC_END_OF_FILE \
  __attribute__((__unused__)) static const bool bangccLoading = (bangccIsLoaded = true);

// Linkage. The tag is a hash of the file, which becomes part of the symbol.

#define BANGCC_FILE_LOCAL __attribute__((__abi_tag__(BANGCC_FILE_TAG)))
#define BANGCC_INLINED __attribute__((__always_inline__))

// Variables.

using BangccVariable = bangcc::Variable;
using BangccGdramVariable = bangcc::GdramVariable;

template <class T>
constexpr BangccVariable __bangcc_variable(int space, const char* name, bangcc::Site site,
                                           std::size_t alignment,
                                           const volatile void* initialValue) {
#ifdef BANGCC_SANITIZE
  constexpr bool isSanitized = true;
#else
  constexpr bool isSanitized = false;
#endif
  return {static_cast<bangcc::Space>(space),
          name,
          site,
          sizeof(T),
          alignment,
          initialValue,
          sizeof(typename std::remove_all_extents<T>::type),
          isSanitized};
}

BANGCC_HIDDEN void* __bangcc_address(const BangccVariable& variable) {
  return bangcc::addressOf(variable);
}
BANGCC_INLINE void __bangcc_initialise(const BangccVariable& variable, const volatile void* value) {
  bangcc::initialise(variable, value);
}

// An instantiation for a plain type leaves the memory undefined.
template <class T>
BANGCC_INLINE void* __bangcc_place_for(const BangccVariable& variable, bool hasInitialiser) {
  return hasInitialiser || !std::is_trivially_default_constructible<T>::value
             ? bangcc::prepareToConstruct(variable)
             : bangcc::addressOf(variable);
}

// Destroys an on-chip object at the end of its scope.
template <class T>
struct BangccLifetime {
  T& bangccObject;

  ~BangccLifetime() { destroy(bangccObject); }
  template <class Element, std::size_t Count>
  static void destroy(Element (&array)[Count]) {
    for (std::size_t index = Count; index-- != 0;) destroy(array[index]);
  }
  template <class Object>
  static void destroy(Object& object) {
    object.~Object();
  }
};

template <class T>
struct BangccHolder {
  T bangccValue;
};

#define BANGCC_NRAM 0
#define BANGCC_WRAM 1
#define BANGCC_SRAM 2
#define BANGCC_LDRAM 3

// The name is a variable's, or the type's of an object that is constructed in place.
#define BANGCC_VARIABLE(space, name, text, line, initialValue)                              \
  __attribute__((__unused__)) const BangccVariable name##_bangcc =                          \
      __bangcc_variable<__typeof__(name)>(space, text, {__FILE__, line}, __alignof__(name), \
                                          initialValue)
#define BANGCC_FORWARD(name) extern const BangccVariable name##_bangcc
#define BANGCC_AT(name) (*static_cast<__typeof__(name)*>(__bangcc_address(name##_bangcc)))
#define BANGCC_INITIALISE(name) __bangcc_initialise(name##_bangcc, __builtin_addressof(name))

#define BANGCC_CONSTRUCT(name, hasInitialiser) \
  ::new (__bangcc_place_for<name>(name##_bangcc, hasInitialiser)) name
#define BANGCC_DESTROY(name) const BangccLifetime<name> name##_bangccLifetime = {BANGCC_AT(name)}
// Such an object, for sizeof and decltype.
#define BANGCC_UNEVALUATED(name) static_cast<BangccHolder<name>*>(nullptr)->bangccValue

template <class T>
constexpr bool __bangcc_is_const() {
  return std::is_const<T>::value;
}
#define BANGCC_GDRAM_VARIABLE(name)                                                              \
  static const BangccGdramVariable name##_bangcc(__builtin_addressof(name), sizeof(name), #name, \
                                                 {__FILE__, __LINE__},                           \
                                                 __bangcc_is_const<decltype(name)>())

// Statements that mean something else on the device.

BANGCC_INLINE void __bangcc_poll(BANGCC_SITE) { bangcc::poll(site); }
BANGCC_INLINE void __bangcc_lack(const char* reason, BANGCC_SITE) { bangcc::lack(reason, site); }
[[noreturn]] BANGCC_INLINE void __bangcc_exit(int status, BANGCC_SITE) {
  bangcc::exitKernel(status, site);
}
[[noreturn]] BANGCC_INLINE void __bangcc_abort(BANGCC_SITE) { bangcc::abortKernel(site); }

#endif
