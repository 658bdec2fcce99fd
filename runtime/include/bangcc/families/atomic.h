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

struct Atomic {
  Descriptor<Op> descriptor;
  template <class T>
  void operator()(void* old, T* target, VectorOrScalar<Same<T>> operand, unsigned count = 1,
                  BANGCC_SITE) const {
    operations::atomic(descriptor.at(site), {checked<T>(), &old, target,
                                             operand.with(descriptor.semantics), count, nullptr});
  }
  template <class T>
  void operator()(void* old, T* target, const Same<T>* operand, unsigned count, unsigned segnum1,
                  unsigned segnum2, int oldStride0, int oldStride1, int targetStride0,
                  int targetStride1, int operandStride0, int operandStride1, BANGCC_SITE) const {
    const AtomicPieces pieces = {{oldStride0, segnum1, oldStride1, segnum2},
                                 {targetStride0, segnum1, targetStride1, segnum2},
                                 {operandStride0, segnum1, operandStride1, segnum2}};
    operations::atomic(descriptor.at(site),
                       {checked<T, from5xx>(), &old, target,
                        vectorStep(descriptor.semantics, operand), count, nullptr},
                       &pieces);
  }
};

struct AtomicReduce {
  Descriptor<Op> descriptor;
  template <class T>
  void operator()(T* target, VectorOrScalar<Same<T>> operand, unsigned count = 1,
                  BANGCC_SITE) const {
    operations::atomic(descriptor.at(site), {checked<T, from3xx>(), nullptr, target,
                                             operand.with(descriptor.semantics), count, nullptr});
  }
  template <class T>
  void operator()(T* target, const Same<T>* operand, unsigned count, unsigned segnum1,
                  unsigned segnum2, int targetStride0, int targetStride1, int operandStride0,
                  int operandStride1, BANGCC_SITE) const {
    const AtomicPieces pieces = {{},
                                 {targetStride0, segnum1, targetStride1, segnum2},
                                 {operandStride0, segnum1, operandStride1, segnum2}};
    operations::atomic(descriptor.at(site),
                       {checked<T, from5xx>(), nullptr, target,
                        vectorStep(descriptor.semantics, operand), count, nullptr},
                       &pieces);
  }
};

struct AtomicSwapIf {
  Descriptor<> descriptor;
  template <class T>
  void operator()(void* old, T* target, Same<T> expected, Same<T> desired, BANGCC_SITE) const {
    const std::uint64_t bits = bitsOfScalar(expected);
    operations::atomic(descriptor.at(site),
                       {checked<T>(), &old, target, scalarStep(Op::Replace, desired), 1, &bits});
  }
};

struct AtomicReduceSwapIf {
  Descriptor<> descriptor;
  template <class T>
  void operator()(T* target, Same<T> expected, Same<T> desired, BANGCC_SITE) const {
    const std::uint64_t bits = bitsOfScalar(expected);
    operations::atomic(descriptor.at(site),
                       {checked<T>(), nullptr, target, scalarStep(Op::Replace, desired), 1, &bits});
  }
};

// The vendor declares the base const, although these calls write through it.
struct AtomicScattered {
  Descriptor<Op> descriptor;
  template <class T, class Offset, Only<std::is_integral<Offset>::value> = 0>
  void operator()(void* old, const T* base, const Offset* offsets, const Same<T>* operand,
                  unsigned count, BANGCC_SITE) const {
    operations::atomicScattered(descriptor.at(site),
                                {checked<T>(), &old, const_cast<T*>(base),
                                 vectorStep(descriptor.semantics, operand), count, nullptr},
                                elementType<Offset>(), offsets, nullptr);
  }
  template <class T, class Offset, Only<std::is_integral<Offset>::value> = 0>
  void operator()(void* old, const T* base, const Offset* offsets, const Same<T>* operand,
                  const void* mask, unsigned count, BANGCC_SITE) const {
    operations::atomicScattered(descriptor.at(site),
                                {checked<T>(), &old, const_cast<T*>(base),
                                 vectorStep(descriptor.semantics, operand), count, nullptr},
                                elementType<Offset>(), offsets, &mask);
  }
};

struct AtomicScatteredSwapIf {
  Descriptor<> descriptor;
  template <class T, class Offset, Only<std::is_integral<Offset>::value> = 0>
  void operator()(void* old, const T* base, const Offset* offsets, const Same<T>* desired,
                  Same<T> expected, unsigned count, BANGCC_SITE) const {
    const std::uint64_t bits = bitsOfScalar(expected);
    operations::atomicScattered(
        descriptor.at(site),
        {checked<T>(), &old, const_cast<T*>(base), vectorStep(Op::Replace, desired), count, &bits},
        elementType<Offset>(), offsets, nullptr);
  }
  template <class T, class Offset, Only<std::is_integral<Offset>::value> = 0>
  void operator()(void* old, const T* base, const Offset* offsets, const Same<T>* desired,
                  const void* mask, Same<T> expected, unsigned count, BANGCC_SITE) const {
    const std::uint64_t bits = bitsOfScalar(expected);
    operations::atomicScattered(
        descriptor.at(site),
        {checked<T>(), &old, const_cast<T*>(base), vectorStep(Op::Replace, desired), count, &bits},
        elementType<Offset>(), offsets, &mask);
  }
};

}  // namespace bangcc

#endif
