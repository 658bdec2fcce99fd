// What the translator puts into device code under -fsanitize=bang. Those names start with
// __bangcc_, because any other could be a macro of the user's.
#ifndef BANGCC_SANITIZER_H
#define BANGCC_SANITIZER_H

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "families/family.h"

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
  explicit Frame(const char* name)
      : function(name), calledAt(callStack.nextCall), outer(callStack.innermost) {
    callStack.innermost = this;
  }
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  // This call may have been an argument of the next.
  ~Frame() { callStack = {outer, calledAt}; }

  const char* const function;
  const Site calledAt;
  const Frame* const outer;
  mutable std::uint32_t origin = 0;  // the library's number for this chain, once it has one
};

// The bits of a ScalarAccess.
constexpr unsigned scalarReads = 1;
constexpr unsigned scalarWrites = 2;
constexpr unsigned scalarSynchronises = 4;  // volatile or atomic
constexpr unsigned scalarMayHaveGaps = 8;   // a whole object, with padding or unused members

// The loads that a stored value is computed from, or null: a node in a graph that the translator
// lays out as one array. A node is its number of lines and of source nodes, then the lines of its
// own loads, then the distance to each source.
using LoadGraph = const int*;

// Returns the address to use, which differs only where the memory core has no memory.
BANGCC_API __attribute__((returns_nonnull)) void* checkScalar(const volatile void* address,
                                                              std::size_t size, unsigned access,
                                                              Site site) noexcept;
// Carries the store out too, so that its value can be compared with another core's.
BANGCC_API __attribute__((returns_nonnull)) void* storeScalar(const volatile void* address,
                                                              const void* value, std::size_t size,
                                                              unsigned access, Site site) noexcept;
BANGCC_API void checkStoredValue(const volatile void* address, LoadGraph sources,
                                 Site site) noexcept;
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

template <class T>
constexpr unsigned accessBitsOf() {
  return (std::is_volatile<T>::value ? scalarSynchronises : 0) |
         (isOneValue<T>() ? 0 : scalarMayHaveGaps);
}

template <unsigned Access, class T>
constexpr BANGCC_INLINE T& accessed(T& place, Site site) {
  return __builtin_is_constant_evaluated()
             ? place
             : *static_cast<T*>(checkScalar(__builtin_addressof(place), sizeof(T),
                                            Access | accessBitsOf<T>(), site));
}

template <unsigned Access, class T>
constexpr BANGCC_INLINE T& updated(T& place, LoadGraph sources, Site site) {
  return __builtin_is_constant_evaluated() || sources == nullptr
             ? accessed<Access>(place, site)
             : (checkStoredValue(__builtin_addressof(place), sources, site),
                accessed<Access>(place, site));
}

// NOLINTBEGIN(misc-unconventional-assign-operator): it stands for the place
template <class T>
class PendingStore {
 public:
  PendingStore(T* place, LoadGraph sources, Site site)
      : place_(place), sources_(sources), site_(site) {}

  BANGCC_INLINE T& operator=(Unqualified<T> value) const {
    if (sources_ != nullptr) checkStoredValue(place_, sources_, site_);
    return *static_cast<T*>(storeScalar(place_, __builtin_addressof(value), sizeof(T),
                                        scalarWrites | accessBitsOf<T>(), site_));
  }
  // The class may have an operator of its own for that.
  template <class Other,
            Only<!isOneValue<T>() && !std::is_same<Unqualified<Other>, Unqualified<T>>::value> = 0>
  auto operator=(Other&& value) const
      -> decltype(std::declval<T&>() = static_cast<Other&&>(value)) {
    noteEscape(place_, sizeof(T));
    return *place_ = static_cast<Other&&>(value);
  }

 private:
  T* place_;
  LoadGraph sources_;
  Site site_;
};
// NOLINTEND(misc-unconventional-assign-operator)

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
inline void __bangcc_call(BANGCC_SITE) { bangcc::callStack.nextCall = site; }

// One template serves many types, so each of these leaves alone what it cannot check.
template <class T>
constexpr BANGCC_INLINE T& __bangcc_load(T& place, BANGCC_SITE) {
  return bangcc::accessed<bangcc::scalarReads>(place, site);
}
template <class T, bangcc::Only<!std::is_reference<T>::value> = 0>
constexpr T&& __bangcc_load(T&& temporary) {
  return static_cast<T&&>(temporary);
}

// For += and the like.
template <class T>
constexpr BANGCC_INLINE T& __bangcc_update(T& place, bangcc::LoadGraph sources = nullptr,
                                           BANGCC_SITE) {
  return bangcc::updated < bangcc::scalarReads | bangcc::scalarWrites > (place, sources, site);
}

// For a store in a constexpr function.
template <class T>
constexpr BANGCC_INLINE T& __bangcc_write(T& place, bangcc::LoadGraph sources = nullptr,
                                          BANGCC_SITE) {
  return bangcc::updated<bangcc::scalarWrites>(place, sources, site);
}

template <class T, bangcc::Only<std::is_trivially_copyable<bangcc::Unqualified<T>>::value> = 0>
BANGCC_INLINE bangcc::PendingStore<T> __bangcc_store(T& place, bangcc::LoadGraph sources = nullptr,
                                                     BANGCC_SITE) {
  return {__builtin_addressof(place), sources, site};
}
template <class T, bangcc::Only<!std::is_trivially_copyable<bangcc::Unqualified<T>>::value> = 0>
T&& __bangcc_store(T&& object, bangcc::LoadGraph /*sources*/ = nullptr) {
  bangcc::notePartEscapes(__builtin_addressof(object), 0, 0);
  return static_cast<T&&>(object);
}

template <class T>
T* __bangcc_atomic_store(T* place, BANGCC_SITE) {
  constexpr unsigned access = bangcc::scalarWrites | bangcc::scalarSynchronises;
  return &bangcc::accessed<access>(*place, site);
}
template <class T>
T* __bangcc_atomic(T* place, BANGCC_SITE) {
  constexpr unsigned access =
      bangcc::scalarReads | bangcc::scalarWrites | bangcc::scalarSynchronises;
  return &bangcc::accessed<access>(*place, site);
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
