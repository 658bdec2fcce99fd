// What the translator puts into device code, unless -fno-sanitize=bang. Those names start with
// __bangcc_, because any other could be a macro of the user's.
#ifndef BANGCC_SANITIZER_H
#define BANGCC_SANITIZER_H

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "counted_loop.h"
#include "families/family.h"
#include "scalar_window.h"

namespace bangcc {

class Frame;

// The running core's device calls.
struct CallStack {
  const Frame* innermost;
  Site nextCall;
};
extern BANGCC_API __thread CallStack callStack __attribute__((tls_model("initial-exec")));

// Lives while a device function runs.
class Frame {
 public:
  BANGCC_HIDDEN explicit Frame(const char* name)
      : function(name), calledAt(callStack.nextCall), outer(callStack.innermost) {
    callStack.innermost = this;
  }
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  // This call may have been an argument of the next.
  BANGCC_HIDDEN ~Frame() { callStack = {outer, calledAt}; }

  const char* const function;
  const Site calledAt;
  const Frame* const outer;
  mutable std::uint32_t origin = 0;  // the library's number for this chain, once it has one
};

// The loads that an access depends on, or null. It points into a graph that the translator lays out
// as one array, at two distances: to the node of the address, and to that of the stored value. Zero
// means none. A node is its number of loads and of source nodes, then the loadNumber of each of its
// own loads, then the distance to each source.
using LoadGraph = const int*;

// For an access that its window does not admit. With a value it also carries the store out, so that
// the value can be compared with another core's. Returns the address to use.
BANGCC_API __attribute__((cold, returns_nonnull)) void* checkScalar(const volatile void* address,
                                                                    const void* value,
                                                                    ScalarAccess access,
                                                                    LoadGraph sources,
                                                                    Site site) noexcept;
BANGCC_API __attribute__((cold)) void reportOverflow(long long left, char operation,
                                                     long long right, unsigned bits,
                                                     Site site) noexcept;
// A pointer variable has got this value.
BANGCC_API void noteCarving(const volatile void* address, const char* name, Site site) noexcept;
// Code that is not instrumented may write here, or anywhere after it if the size is 0.
BANGCC_API void noteEscape(const volatile void* address, std::size_t size) noexcept;
// It may write anywhere in the buffers that this object leads to, through that many pointers.
BANGCC_API void noteEscapeThrough(const volatile void* object, std::size_t size,
                                  unsigned depth) noexcept;

template <class T>
using Unqualified = typename std::remove_cv<typename std::remove_reference<T>::type>::type;

template <class T>
constexpr bool isOneValue() {
  return std::is_scalar<T>::value || isFloat(elementType<Unqualified<T>>());
}

template <class T, unsigned Bits, unsigned Slot>
struct AccessOf {
  static constexpr unsigned bits = Bits | (std::is_volatile<T>::value ? scalarSynchronises : 0) |
                                   (isOneValue<T>() ? 0 : scalarMayHaveGaps);
  static constexpr unsigned window = ScalarAccess{sizeof(T), bits, Slot}.window();

  static BANGCC_HIDDEN bool isAdmitted(const T* place) {
    return window != noWindow &&
           scalarWindows[window].admits(reinterpret_cast<std::uintptr_t>(place), sizeof(T));
  }
  static BANGCC_HIDDEN T* check(T* place, const void* value, LoadGraph sources, Site site) {
    return static_cast<T*>(checkScalar(place, value, {sizeof(T), bits, Slot}, sources, site));
  }
  static constexpr BANGCC_HIDDEN T& to(T& place, LoadGraph sources, bool isChecked, Site site) {
    return __builtin_is_constant_evaluated() || isChecked || isAdmitted(__builtin_addressof(place))
               ? place
               : *check(__builtin_addressof(place), nullptr, sources, site);
  }
};

// NOLINTBEGIN(misc-unconventional-assign-operator): it stands for the place
template <class T, unsigned Slot>
struct PendingStore {
  // As an aggregate, it would compete with the value for `= {}`.
  BANGCC_HIDDEN PendingStore(T* stored, LoadGraph loads, bool wasChecked, Site line)
      : place(stored), sources(loads), isChecked(wasChecked), site(line) {}
  BANGCC_HIDDEN T& operator=(Unqualified<T> value) const {
    using Access = AccessOf<T, scalarWrites, Slot>;
    if (isChecked || Access::isAdmitted(place)) {
      return *static_cast<T*>(
          __builtin_memcpy(static_cast<void*>(const_cast<Unqualified<T>*>(place)),
                           __builtin_addressof(value), sizeof(T)));
    }
    // Or the value would have to be in memory above too.
    alignas(T) char bytes[sizeof(T)];
    return *Access::check(place, __builtin_memcpy(bytes, __builtin_addressof(value), sizeof(T)),
                          sources, site);
  }
  // The class may have an operator of its own for that.
  template <class Other,
            Only<!isOneValue<T>() && !std::is_same<Unqualified<Other>, Unqualified<T>>::value> = 0>
  auto operator=(Other&& value) const
      -> decltype(std::declval<T&>() = static_cast<Other&&>(value)) {
    noteEscape(place, sizeof(T));
    return *place = static_cast<Other&&>(value);
  }

  T* place;
  LoadGraph sources;
  bool isChecked;
  Site site;
};
// NOLINTEND(misc-unconventional-assign-operator)

// The result wraps around, as on the card.
template <char Operation, class T>
BANGCC_HIDDEN T computeChecked(T left, T right, Site site) {
  T result = 0;
  if (overflows<Operation>(left, right, result))
    reportOverflow(left, Operation, right, 8 * sizeof(T), site);
  return result;
}

// 0 for an incomplete type.
template <class T, std::size_t Size = sizeof(T)>
constexpr std::size_t sizeAt(const volatile T* /*object*/) {
  return Size;
}
constexpr std::size_t sizeAt(const volatile void* /*object*/) { return 0; }

// Null for anything but an array or a pointer to an object.
template <class T, Only<!std::is_function<T>::value> = 0>
T* pointerIn(T* pointer, int /*preferred*/) {
  return pointer;
}
template <class T>
const void* pointerIn(const volatile T& /*other*/, long /*fallback*/) {
  return nullptr;
}

template <class T>
void notePartEscapes(T* object, std::size_t offset, std::size_t size) {
  noteEscape(reinterpret_cast<const volatile char*>(object) + offset,
             size == 0 ? sizeAt(object) : size);
}

template <class T, Only<!std::is_array<T>::value> = 0>
void noteValueEscapes(T& value, unsigned depth) {
  noteEscapeThrough(__builtin_addressof(value), sizeAt(__builtin_addressof(value)), depth);
}
template <class T, Only<std::is_array<T>::value> = 0>
void noteValueEscapes(T& array, unsigned depth) {
  const volatile void* const first = array;
  noteValueEscapes(first, depth);
}

}  // namespace bangcc

using __bangcc_frame = bangcc::Frame;

// Precedes a call.
BANGCC_HIDDEN void __bangcc_call(BANGCC_SITE) { bangcc::callStack.nextCall = site; }

// One template serves many types, so each of these leaves alone what it cannot check. A counted
// loop says whether it has checked the access at its start.
template <unsigned Slot, class T>
constexpr BANGCC_HIDDEN T& __bangcc_load(T& place, bangcc::LoadGraph sources = nullptr,
                                         bool isChecked = false, BANGCC_SITE) {
  return bangcc::AccessOf<T, bangcc::scalarReads, Slot>::to(place, sources, isChecked, site);
}
template <unsigned Slot, class T, bangcc::Only<!std::is_reference<T>::value> = 0>
constexpr BANGCC_HIDDEN T&& __bangcc_load(T&& temporary, bangcc::LoadGraph /*sources*/ = nullptr) {
  return static_cast<T&&>(temporary);
}

// For += and the like.
template <unsigned Slot, class T>
constexpr BANGCC_HIDDEN T& __bangcc_update(T& place, bangcc::LoadGraph sources = nullptr,
                                           bool isChecked = false, BANGCC_SITE) {
  return bangcc::AccessOf<T, bangcc::scalarUpdates, Slot>::to(place, sources, isChecked, site);
}

// For a store in a constexpr function.
template <unsigned Slot, class T>
constexpr BANGCC_HIDDEN T& __bangcc_write(T& place, bangcc::LoadGraph sources = nullptr,
                                          bool isChecked = false, BANGCC_SITE) {
  return bangcc::AccessOf<T, bangcc::scalarWrites, Slot>::to(place, sources, isChecked, site);
}

template <unsigned Slot, class T,
          bangcc::Only<std::is_trivially_copyable<bangcc::Unqualified<T>>::value> = 0>
BANGCC_HIDDEN bangcc::PendingStore<T, Slot> __bangcc_store(T& place,
                                                           bangcc::LoadGraph sources = nullptr,
                                                           bool isChecked = false, BANGCC_SITE) {
  return {__builtin_addressof(place), sources, isChecked, site};
}
template <unsigned Slot, class T,
          bangcc::Only<!std::is_trivially_copyable<bangcc::Unqualified<T>>::value> = 0>
T&& __bangcc_store(T&& object, bangcc::LoadGraph /*sources*/ = nullptr) {
  bangcc::notePartEscapes(__builtin_addressof(object), 0, 0);
  return static_cast<T&&>(object);
}

template <class T>
T* __bangcc_atomic_store(T* place, BANGCC_SITE) {
  constexpr unsigned bits = bangcc::scalarWrites | bangcc::scalarSynchronises;
  return bangcc::AccessOf<T, bits, 0>::check(place, nullptr, nullptr, site);
}
template <class T>
T* __bangcc_atomic(T* place, BANGCC_SITE) {
  constexpr unsigned bits = bangcc::scalarUpdates | bangcc::scalarSynchronises;
  return bangcc::AccessOf<T, bits, 0>::check(place, nullptr, nullptr, site);
}

// Signed arithmetic, where the operation is '+', '-' or '*'.
template <char Operation, class T>
constexpr BANGCC_HIDDEN T __bangcc_signed(bangcc::Same<T> left, bangcc::Same<T> right,
                                          bool isChecked = false, BANGCC_SITE) {
  return !__builtin_is_constant_evaluated() && !isChecked
             ? bangcc::computeChecked<Operation>(left, right, site)
         : Operation == '*' ? left * right
         : Operation == '+' ? left + right
                            : left - right;
}
template <char Operation, class T>
BANGCC_HIDDEN T& __bangcc_signed_update(T& left, bangcc::Same<T> right, bool isChecked = false,
                                        BANGCC_SITE) {
  return left = __bangcc_signed<Operation, T>(left, right, isChecked, site);
}

// Makes the compiler find the variable's address here.
template <class T>
BANGCC_HIDDEN void __bangcc_keep(T& variable) {
  __asm__ volatile("" : : "r"(__builtin_addressof(variable)));
}

template <class T>
BANGCC_HIDDEN T* __bangcc_carve(T* pointer, const char* name, BANGCC_SITE) {
  bangcc::noteCarving(pointer, name, site);
  return pointer;
}

// The rest mark memory as defined, because it is about to be written in a way that is not seen.
#define BANGCC_PASS_ON(value, note) \
  (__builtin_is_constant_evaluated() ? void() : note), static_cast<decltype(value)>(value)

// The object, or some of its bytes.
template <class T>
constexpr T&& __bangcc_expose(T&& object, std::size_t offset = 0, std::size_t size = 0) {
  return BANGCC_PASS_ON(
      object,
      bangcc::notePartEscapes(bangcc::pointerIn(__builtin_addressof(object), 0), offset, size));
}

// The same, for what stands before an arrow.
template <class T, bangcc::Only<!std::is_class<bangcc::Unqualified<T>>::value> = 0>
constexpr T&& __bangcc_expose_pointee(T&& pointer, std::size_t offset = 0, std::size_t size = 0) {
  return BANGCC_PASS_ON(pointer,
                        bangcc::notePartEscapes(bangcc::pointerIn(pointer, 0), offset, size));
}
template <class T>
constexpr auto __bangcc_expose_pointee(T&& iterator, std::size_t offset = 0, std::size_t size = 0)
    -> decltype(static_cast<T&&>(iterator).operator->()) {
  return __bangcc_expose_pointee(static_cast<T&&>(iterator).operator->(), offset, size);
}

// That many bytes at the pointer, or the rest of its buffer.
template <class T>
constexpr T&& __bangcc_expose_from(T&& pointer, std::size_t size = 0) {
  return BANGCC_PASS_ON(pointer, bangcc::noteEscape(bangcc::pointerIn(pointer, 0), size));
}

// All of each buffer that the value leads to.
template <class T>
constexpr T&& __bangcc_escape(T&& value, unsigned depth) {
  return BANGCC_PASS_ON(value, bangcc::noteValueEscapes(value, depth));
}
#undef BANGCC_PASS_ON

#endif
