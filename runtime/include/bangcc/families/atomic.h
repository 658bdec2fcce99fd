// Atomic updates of GDRAM. The semantics are the Op that combines the old value with the operand.
#ifndef BANGCC_FAMILIES_ATOMIC_H
#define BANGCC_FAMILIES_ATOMIC_H

#include "elementwise.h"
#include "family.h"

namespace bangcc {

struct AtomicUpdate {
  ElementType type;
  void* const* old;  // points to the argument that receives the old values, if the call has one
  void* target;
  Step operand;
  unsigned count;
  // If not null, only elements that equal this are updated.
  const std::uint64_t* expected;
};

// The pieces of the old values, the target and the operand.
struct AtomicPieces {
  Pieces old;
  Pieces target;
  Pieces operand;
};

namespace operations {

BANGCC_API void atomic(const Call& call, const AtomicUpdate& update,
                       const AtomicPieces* pieces = nullptr);
// Element i is offsets[i] bytes after the target.
BANGCC_API void atomicScattered(const Call& call, const AtomicUpdate& update,
                                ElementType offsetType, const void* offsets,
                                const void* const* mask);

}  // namespace operations

#define BANGCC_REPEATS unsigned count, unsigned segnum1, unsigned segnum2
#define BANGCC_STRIDES(name) int name##Stride0, int name##Stride1
#define BANGCC_PIECES(name) {name##Stride0, segnum1, name##Stride1, segnum2}

template <int FirstArch, class T>
inline void updateAtomically(const CallOf<Op>& call, void* const* old, T* target, Step operand,
                             unsigned count, const AtomicPieces* pieces = nullptr) {
  operations::atomic(
      call, {checked<T, FirstArch>(), old, target, operand.with(call.semantics), count, nullptr},
      pieces);
}

template <class T>
inline void compareAndSwap(const Call& call, void* const* old, T* target, T expected, T desired) {
  const std::uint64_t bits = bitsOfScalar(expected);
  operations::atomic(call, {checked<T>(), old, target, scalarStep(Op::Replace, desired), 1, &bits});
}

// The vendor declares the base const, although these calls write through it.
template <class T, class Offset>
inline void updateScattered(const CallOf<Op>& call, void* old, const T* base, const Offset* offsets,
                            const T* operand, const void* const* mask, unsigned count,
                            const T* expected = nullptr) {
  const std::uint64_t bits = expected == nullptr ? 0 : bitsOfScalar(*expected);
  operations::atomicScattered(
      call,
      {checked<T>(), &old, const_cast<T*>(base), vectorStep(call.semantics, operand), count,
       expected == nullptr ? nullptr : &bits},
      elementType<Offset>(), offsets, mask);
}

struct Atomic {
  Descriptor<Op> descriptor;
  template <class T>
  void operator()(void* old, T* target, VectorOrScalar<Same<T>> operand, unsigned count = 1,
                  BANGCC_SITE) const {
    updateAtomically<from2xx>(descriptor.at(site), &old, target, operand.step, count);
  }
  template <class T>
  void operator()(void* old, T* target, const Same<T>* operand, BANGCC_REPEATS, BANGCC_STRIDES(old),
                  BANGCC_STRIDES(target), BANGCC_STRIDES(operand), BANGCC_SITE) const {
    const AtomicPieces pieces = {BANGCC_PIECES(old), BANGCC_PIECES(target), BANGCC_PIECES(operand)};
    updateAtomically<from5xx>(descriptor.at(site), &old, target, vectorStep({}, operand), count,
                              &pieces);
  }
};

struct AtomicReduce {
  Descriptor<Op> descriptor;
  template <class T>
  void operator()(T* target, VectorOrScalar<Same<T>> operand, unsigned count = 1,
                  BANGCC_SITE) const {
    updateAtomically<from3xx>(descriptor.at(site), nullptr, target, operand.step, count);
  }
  template <class T>
  void operator()(T* target, const Same<T>* operand, BANGCC_REPEATS, BANGCC_STRIDES(target),
                  BANGCC_STRIDES(operand), BANGCC_SITE) const {
    const AtomicPieces pieces = {{}, BANGCC_PIECES(target), BANGCC_PIECES(operand)};
    updateAtomically<from5xx>(descriptor.at(site), nullptr, target, vectorStep({}, operand), count,
                              &pieces);
  }
};

#undef BANGCC_PIECES
#undef BANGCC_STRIDES
#undef BANGCC_REPEATS

struct AtomicSwapIf {
  Descriptor<> descriptor;
  template <class T>
  void operator()(void* old, T* target, Same<T> expected, Same<T> desired, BANGCC_SITE) const {
    compareAndSwap(descriptor.at(site), &old, target, expected, desired);
  }
};

struct AtomicReduceSwapIf {
  Descriptor<> descriptor;
  template <class T>
  void operator()(T* target, Same<T> expected, Same<T> desired, BANGCC_SITE) const {
    compareAndSwap(descriptor.at(site), nullptr, target, expected, desired);
  }
};

struct AtomicScattered {
  Descriptor<Op> descriptor;
  template <class T, class Offset, Only<std::is_integral<Offset>::value> = 0>
  void operator()(void* old, const T* base, const Offset* offsets, const Same<T>* operand,
                  unsigned count, BANGCC_SITE) const {
    updateScattered(descriptor.at(site), old, base, offsets, operand, nullptr, count);
  }
  template <class T, class Offset, Only<std::is_integral<Offset>::value> = 0>
  void operator()(void* old, const T* base, const Offset* offsets, const Same<T>* operand,
                  const void* mask, unsigned count, BANGCC_SITE) const {
    updateScattered(descriptor.at(site), old, base, offsets, operand, &mask, count);
  }
};

struct AtomicScatteredSwapIf {
  Descriptor<Op> descriptor;
  template <class T, class Offset, Only<std::is_integral<Offset>::value> = 0>
  void operator()(void* old, const T* base, const Offset* offsets, const Same<T>* desired,
                  Same<T> expected, unsigned count, BANGCC_SITE) const {
    updateScattered(descriptor.at(site), old, base, offsets, desired, nullptr, count, &expected);
  }
  template <class T, class Offset, Only<std::is_integral<Offset>::value> = 0>
  void operator()(void* old, const T* base, const Offset* offsets, const Same<T>* desired,
                  const void* mask, Same<T> expected, unsigned count, BANGCC_SITE) const {
    updateScattered(descriptor.at(site), old, base, offsets, desired, &mask, count, &expected);
  }
};

}  // namespace bangcc

#endif
