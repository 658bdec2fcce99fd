// A line of intrinsics.def that would find no loop to run does not compile.
#include <algorithm>

#include "bangcc/families/all.h"
#include "compute/indexed.h"
#include "compute/operations.h"

namespace bangcc {
namespace {

template <class Family>
constexpr TypeSet typeInSignature = none;
template <class T>
constexpr TypeSet typeInSignature<MathOfOne<T>> = only(elementType<T>());
template <class T>
constexpr TypeSet typeInSignature<MathOfTwo<T>> = only(elementType<T>());

template <class Family, class Semantics>
constexpr bool hasLoop(Semantics op, TypeSet listed) {
  if constexpr (std::is_same_v<Semantics, Op>) {
    if (std::is_same_v<Family, AtomicScattered> && std::ranges::count(compute::updateOps, op) == 0)
      return false;
    const TypeSet types = listed == fixed ? typeInSignature<Family> : listed & ~only220;
    return (types & ~compute::typesOf(op)) == 0;
  }
  return true;
}

#define BANGCC_DESCRIPTOR(name, isAsync, op, on2xx, on3xx, on5xx, basis, ...) \
  static_assert(hasLoop<__VA_ARGS__>(op, (on2xx) | (on3xx) | (on5xx)),        \
                #name " has no loop: see typesOf in operations.h, and updateOps");
#include "bangcc/intrinsics.def"

}  // namespace
}  // namespace bangcc
