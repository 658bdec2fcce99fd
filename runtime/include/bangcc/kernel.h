// Kernels and launches, as libcnrt sees them.
//
// A kernel stays one function. Called by the host, its first statement queues a launch and returns;
// the runtime then calls it again on each core, where it runs on into the user's code.
#ifndef BANGCC_KERNEL_H
#define BANGCC_KERNEL_H

#include <cstddef>
#include <type_traits>

#include "../cnrt.h"
#include "registers.h"
#include "site.h"

namespace bangcc {

// What a translated file was built for.
struct Module {
  int arch;
  unsigned wramLanes;
  const char* directory;  // what relative source paths start from
  unsigned interface;     // a hash of these headers, as the translator had them
  bool isSanitized;
  bool recovers;         // a race and the like is only a warning
  const bool* isLoaded;  // its static initialisers have run
};

struct KernelSource {
  const char* name;
  Site site;
  const Module* module;
  Site scalarLoop;  // one that the profile cannot count; its file is null if there is none
};

struct Parameter {
  std::size_t size;
  std::size_t alignment;
};

struct Kernel {
  KernelSource source;
  void (*run)(void* const* arguments);
  const Parameter* parameters;
  std::size_t parameterCount;
};

// The operands of <<<>>>, waiting for the kernel call in the same expression.
class BANGCC_API Launch {
 public:
  Launch(cnrtDim3_t dim, cnrtFunctionType_t type, cnrtQueue_t queue, Site site = Site::here());
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  // Queues the kernel with the innermost waiting operands.
  static void enqueue(const Kernel& kernel, void* const* arguments);

 private:
  cnrtDim3_t dim_;
  cnrtFunctionType_t type_;
  cnrtQueue_t queue_;
  Site site_;
  Launch* outer_;
};

// Lets cnrtInvokeKernel find a kernel by an address of it, while this lives.
class BANGCC_API KernelAddress {
 public:
  KernelAddress(const void* address, const Kernel& kernel);
  // Another name for a kernel, which may register later.
  KernelAddress(const void* address, const void* sameAs);
  KernelAddress(const KernelAddress&) = delete;
  KernelAddress& operator=(const KernelAddress&) = delete;
  ~KernelAddress();

 private:
  const void* address_;
};

// Records which return statement a core took, for barrier reports.
BANGCC_API void returning(Site site = Site::here());

// std::index_sequence is missing under -std=c++11.
template <std::size_t Count, std::size_t... Index>
struct Unpack : Unpack<Count - 1, Count - 1, Index...> {};
template <std::size_t... Index>
struct Unpack<0, Index...> {
  template <class... Parameters>
  static void call(void (*entry)(Parameters...), __attribute__((unused)) void* const* arguments) {
    entry(*static_cast<Parameters*>(arguments[Index])...);
  }
};

template <class Source, class Function, Function* Entry>
struct KernelThunk;

template <class Source, class... Parameters, void (*Entry)(Parameters...)>
struct KernelThunk<Source, void(Parameters...), Entry> {
  static void run(void* const* arguments) { Unpack<sizeof...(Parameters)>::call(Entry, arguments); }

  static const Kernel& kernel() {
    static const Parameter parameters[] = {{sizeof(Parameters), alignof(Parameters)}..., {0, 1}};
    static const Kernel description = {Source::bangccDescribe(), run, parameters,
                                       sizeof...(Parameters)};
    return description;
  }

  static const KernelAddress registration;

  __attribute__((noinline)) static void bangccEnqueue(Parameters... values) {
    static_cast<void>(&registration);  // instantiates it
    void* const arguments[] = {__builtin_addressof(values)..., nullptr};
    Launch::enqueue(kernel(), arguments);
  }
};

template <class Source, class... Parameters, void (*Entry)(Parameters...)>
const KernelAddress KernelThunk<Source, void(Parameters...), Entry>::registration(
    reinterpret_cast<const void*>(Entry), kernel());

}  // namespace bangcc

#ifdef __BANGCC_PARSE__
// Clang checks the operands of <<<>>> against this.
extern "C" int cudaConfigureCall(cnrtDim3_t dim, cnrtFunctionType_t type, cnrtQueue_t queue);
#endif

#endif
