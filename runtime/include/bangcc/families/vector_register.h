// The vector registers of the 5xx chips, which the manual does not cover. The destination is first,
// and any later operand may be a scalar.
#ifndef BANGCC_FAMILIES_VECTOR_REGISTER_H
#define BANGCC_FAMILIES_VECTOR_REGISTER_H

#include "elementwise.h"
#include "transfer.h"

namespace bangcc {

constexpr unsigned vectorRegisterBytes = 256;

template <class T>
struct VectorRegister {
  static constexpr unsigned length = vectorRegisterBytes / sizeof(T);

  T lanes[length];

  VectorRegister() = default;
  template <class Value, Only<std::is_convertible<Value, T>::value> = 0>
  VectorRegister(Value value) {
    for (T& lane : lanes) lane = static_cast<T>(value);
  }
};

namespace operations {

BANGCC_API void combineRegisters(Op op, ElementType type, void* dst, const void* a, const void* b);

}  // namespace operations

template <class T>
using RegisterOperand = const Same<VectorRegister<T>>&;

struct RegisterMove {
  Descriptor<> descriptor;
  template <class T>
  void operator()(VectorRegister<T>& dst, RegisterOperand<T> src) const {
    checked<T>();
    dst = src;
  }
};

struct RegisterBinary {
  Descriptor<Op> descriptor;
  template <class T>
  void operator()(VectorRegister<T>& dst, RegisterOperand<T> a, RegisterOperand<T> b) const {
    operations::combineRegisters(descriptor.semantics, checked<T>(), dst.lanes, a.lanes, b.lanes);
  }
};

struct RegisterTernary {
  Descriptor<Op> descriptor;
  template <class T>
  void operator()(VectorRegister<T>& dst, RegisterOperand<T> a, RegisterOperand<T> b,
                  RegisterOperand<T> c) const {
    VectorRegister<T> partial;
    RegisterBinary{descriptor}(partial, a, b);
    RegisterBinary{descriptor}(dst, partial, c);
  }
};

struct RegisterIndex {
  Descriptor<> descriptor;
  template <class T>
  void operator()(VectorRegister<T>& dst, Same<T> start, Same<T> step) const {
    checked<T>();
    for (unsigned lane = 0; lane < dst.length; ++lane)
      dst.lanes[lane] = static_cast<T>(start + (static_cast<T>(lane) * step));
  }
};

struct RegisterStore {
  Descriptor<Space> descriptor;
  template <class T>
  void operator()(T* dst, const VectorRegister<T>& src, unsigned count = VectorRegister<T>::length,
                  BANGCC_SITE) const {
    const unsigned stored =
        count < VectorRegister<T>::length ? count : unsigned{VectorRegister<T>::length};
    operations::store(descriptor.at(site), dst, src.lanes,
                      stored * static_cast<unsigned>(sizeOf(checked<T>())));
  }
};

struct RegisterLength {
  Descriptor<> descriptor;
  unsigned operator()() const {
    need<ElementType::Other, from2xx>();
    return vectorRegisterBytes;
  }
};

}  // namespace bangcc

using vv_half = bangcc::VectorRegister<half>;
using vv_float = bangcc::VectorRegister<float>;
using vv_int16 = bangcc::VectorRegister<std::int16_t>;
using vv_uint16 = bangcc::VectorRegister<std::uint16_t>;
using vv_int32 = bangcc::VectorRegister<std::int32_t>;
using vv_uint32 = bangcc::VectorRegister<std::uint32_t>;

#endif
