// Functions that are compiled for each instruction set. One is chosen as the library loads.
#pragma once

namespace bangcc::compute {

template <class Signature>
using Dispatched = Signature* const;

}  // namespace bangcc::compute

// Defines one, where HWY_ONCE is true.
#define BANGCC_DISPATCH(name)                              \
  namespace bangcc::compute {                              \
  HWY_EXPORT(name);                                        \
  const decltype(name) name = &HWY_DYNAMIC_DISPATCH(name); \
  }
