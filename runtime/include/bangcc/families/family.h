// What the families of intrinsics share.
//
// An intrinsic is a constant object: a descriptor from intrinsics.def. Its class, the family, has
// the overloads, which add the source line and call the library. Every compile parses all of them,
// and an object costs a fraction of what a function with a body would.
#ifndef BANGCC_FAMILIES_FAMILY_H
#define BANGCC_FAMILIES_FAMILY_H

#include <cstdint>
#include <type_traits>

#include "../element_type.h"
#include "../site.h"
#include "../space.h"

#define BANGCC_SITE ::bangcc::Site site = ::bangcc::Site::here()

namespace bangcc {

// The first __BANG_ARCH__ of each generation.
constexpr int from2xx = 220;
constexpr int from3xx = 372;
constexpr int from5xx = 592;
constexpr int notImplemented = 1000;

// Among the types for 2xx: of those chips, only the MLU220 has it.
constexpr TypeSet only220 = 1U << 31;

// The element types that each generation adds to an intrinsic.
struct Availability {
  TypeSet on2xx;
  TypeSet on3xx;
  TypeSet on5xx;

  constexpr TypeSet on(int arch) const {
    return ((on2xx & only220) == 0 || arch == 220 ? on2xx & ~only220 : none) |
           (arch >= from3xx ? on3xx : none) | (arch >= from5xx ? on5xx : none);
  }
};

// For a family whose intrinsics all do the same.
enum NoSemantics : std::uint8_t { noSemantics };

template <class Semantics>
struct CallOf : Call {
  constexpr CallOf(Call call, Semantics semantics) : Call(call), semantics(semantics) {}

  Semantics semantics;
};

// A line of intrinsics.def. The translator reads the members by their order.
template <class Semantics = NoSemantics>
struct Descriptor {
  const char* name;
  bool isAsync;
  Semantics semantics;
  Availability types;

  constexpr CallOf<Semantics> at(Site site) const { return {{name, site, isAsync}, semantics}; }
};

// Does nothing. The translator rejects a kernel that can reach one, unless the descriptor has the
// type for the target, and the target is no older than the first that has this overload.
template <ElementType Type, int FirstArch>
__attribute__((always_inline)) inline void need() {}

template <class T, int FirstArch = from2xx>
__attribute__((always_inline)) inline ElementType checked() {
  need<elementType<T>(), FirstArch>();
  return elementType<T>();
}

// Keeps a parameter out of deduction, so that arguments convert as they do for plain overloads.
template <class T>
using Same = typename std::enable_if<true, T>::type;
template <bool Condition>
using Only = typename std::enable_if<Condition, int>::type;

// A scalar argument as the library takes it.
template <class T>
inline std::uint64_t bitsOfScalar(T value) {
  std::uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return bits;
}

// Where the pieces of a 2D or 3D operand lie. Counts are repeats after the first.
struct Pieces {
  int stride;
  unsigned repeats;
  int rowStride;
  unsigned rowRepeats;
};

}  // namespace bangcc

#endif
