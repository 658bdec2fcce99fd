// What the translator puts into device code under -fsanitize=bang.
#ifndef BANGCC_SANITIZER_H
#define BANGCC_SANITIZER_H

#include <cstddef>
#include <cstdint>
#include <initializer_list>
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

// Precedes a call.
inline void calling(BANGCC_SITE) { callStack.nextCall = site; }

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

// The lines whose loads a stored value is computed from.
using Lines = std::initializer_list<int>;

// Returns the address to use, which differs only where the memory core has no memory.
BANGCC_API __attribute__((returns_nonnull)) void* checkScalar(const volatile void* address,
                                                              std::size_t size, unsigned access,
                                                              Site site) noexcept;
// Carries the store out too, so that its value can be compared with another core's.
BANGCC_API __attribute__((returns_nonnull)) void* storeScalar(const volatile void* address,
                                                              const void* value, std::size_t size,
                                                              unsigned access, Site site) noexcept;
BANGCC_API void checkStoredValue(const volatile void* address, Lines sources, Site site) noexcept;
// Code that is not instrumented may write here, or anywhere after it if the size is 0.
BANGCC_API void noteEscape(const volatile void* address, std::size_t size) noexcept;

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

// One template serves many types, so each of these leaves alone what it cannot check.
template <class T>
constexpr BANGCC_INLINE T& loaded(T& place, BANGCC_SITE) {
  return accessed<scalarReads>(place, site);
}
template <class T, Only<!std::is_reference<T>::value> = 0>
constexpr T&& loaded(T&& temporary) {
  return static_cast<T&&>(temporary);
}

// For += and the like, and for any store in a constexpr function.
template <unsigned Access = scalarReads | scalarWrites, class T>
constexpr BANGCC_INLINE T& updated(T& place, Lines sources = {}, BANGCC_SITE) {
  return __builtin_is_constant_evaluated() || sources.size() == 0
             ? accessed<Access>(place, site)
             : (checkStoredValue(__builtin_addressof(place), sources, site),
                accessed<Access>(place, site));
}

// NOLINTBEGIN(misc-unconventional-assign-operator): it stands for the place
template <class T>
class PendingStore {
 public:
  PendingStore(T* place, Lines sources, Site site)
      : place_(place), sources_(sources), site_(site) {}

  BANGCC_INLINE T& operator=(Unqualified<T> value) const {
    if (sources_.size() != 0) checkStoredValue(place_, sources_, site_);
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
  Lines sources_;
  Site site_;
};
// NOLINTEND(misc-unconventional-assign-operator)

template <class T, Only<std::is_trivially_copyable<Unqualified<T>>::value> = 0>
BANGCC_INLINE PendingStore<T> stored(T& place, Lines sources = {}, BANGCC_SITE) {
  return {__builtin_addressof(place), sources, site};
}
template <class T, Only<!std::is_trivially_copyable<Unqualified<T>>::value> = 0>
T&& stored(T&& object, Lines /*sources*/ = {}) {
  return static_cast<T&&>(object);
}

template <class T>
T* atomically(T* place, BANGCC_SITE) {
  return &accessed < scalarReads | scalarWrites | scalarSynchronises > (*place, site);
}

template <class T>
T* escaping(T* pointer) {
  noteEscape(pointer, 0);
  return pointer;
}
template <class T>
T&& exposed(T&& object) {
  noteEscape(__builtin_addressof(object), sizeof object);
  return static_cast<T&&>(object);
}

}  // namespace bangcc

#endif
