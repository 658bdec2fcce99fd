// The class of bang_fusor.h. It is read with bang.h, before the program can define a macro.
#ifndef BANGCC_FUSOR_H
#define BANGCC_FUSOR_H

#include "families/elementwise.h"

namespace bangcc {

template <class T>
class Fusor {
 public:
  Fusor(T* dst, const T* src, unsigned count, BANGCC_SITE)
      : dst_(dst), src_(src), count_(count), site_(site) {}
  Fusor(const Fusor&) = delete;
  Fusor& operator=(const Fusor&) = delete;
  ~Fusor() {
    operations::chain({"fusor", site_, false}, elementType<T>(), dst_, src_, count_, steps_,
                      stepCount_);
  }

  Fusor& add(VectorOrScalar<T> operand) { return then(operand.with(Op::Add)); }
  Fusor& sub(VectorOrScalar<T> operand) { return then(operand.with(Op::Sub)); }
  Fusor& mul(VectorOrScalar<T> operand) { return then(operand.with(Op::Mul)); }
  Fusor& sqrt() {
    static_assert(isFloat(elementType<T>()), "sqrt needs a floating-point type");
    return then(stepOf(Op::Sqrt));
  }

 private:
  static_assert((only(elementType<T>()) & (numbers | bf16)) != 0, "not an element type");

  Fusor& then(const Step& step) {
    if (stepCount_ < maxSteps) steps_[stepCount_] = step;
    ++stepCount_;
    return *this;
  }

  T* dst_;
  const T* src_;
  unsigned count_;
  Site site_;
  Step steps_[maxSteps] = {};
  unsigned stepCount_ = 0;
};

}  // namespace bangcc

template <class T>
using BangccFusor = bangcc::Fusor<T>;

#endif
