// Declares every intrinsic of intrinsics.def.
#ifndef BANGCC_INTRINSICS_H
#define BANGCC_INTRINSICS_H

#include "families/all.h"

namespace bangcc {
namespace table {

// An emitted file declares the few that it uses, with BANGCC_DECLARE.
#ifndef BANGCC_EMITTED
#define BANGCC_DESCRIPTOR(name, isAsync, semantics, on2xx, on3xx, on5xx, basis, ...) \
  constexpr __VA_ARGS__ name = {{#name, isAsync, semantics, {on2xx, on3xx, on5xx}}};
#include "intrinsics.def"
#endif

}  // namespace table
}  // namespace bangcc

using namespace ::bangcc::table;

#define BANGCC_DECLARE(object, name, isAsync, number, ...)                 \
  namespace bangcc {                                                       \
  namespace table {                                                        \
  constexpr __VA_ARGS__ object = {                                         \
      {name, isAsync, decltype(object.descriptor.semantics)(number), {}}}; \
  }                                                                        \
  }

// Declares a name that bangcc does not implement, for functions that no kernel can reach.
#define BANGCC_UNIMPLEMENTED(name) \
  template <class... Arguments>    \
  int name(Arguments&&...) {       \
    __builtin_trap();              \
  }

#endif
