// A chain of elementwise operations, done as one when the expression ends:
//   bang::experimental::fusor<float>(dst, src, count).mul(x).sqrt().add(y);
#ifndef BANGCC_BANG_FUSOR_H
#define BANGCC_BANG_FUSOR_H

#include "bang.h"

namespace bang {
namespace experimental {

template <class T>
class fusor {  // NOLINT(readability-identifier-naming): the vendor's name
 public:
  fusor(T* dst, const T* src, unsigned count, BANGCC_SITE)
      : dst_(dst), src_(src), count_(count), site_(site) {}
  fusor(const fusor&) = delete;
  fusor& operator=(const fusor&) = delete;
  ~fusor() {
    bangcc::operations::chain({"fusor", site_, 0}, bangcc::elementType<T>(), dst_, src_, count_,
                              steps_, stepCount_);
  }

  fusor& add(bangcc::VectorOrScalar<T> operand) { return then(operand.with(bangcc::Op::Add)); }
  fusor& sub(bangcc::VectorOrScalar<T> operand) { return then(operand.with(bangcc::Op::Sub)); }
  fusor& mul(bangcc::VectorOrScalar<T> operand) { return then(operand.with(bangcc::Op::Mul)); }
  fusor& sqrt() {
    static_assert(bangcc::isFloat(bangcc::elementType<T>()), "sqrt needs a floating-point type");
    return then(bangcc::stepOf(bangcc::Op::Sqrt));
  }

 private:
  static_assert((bangcc::only(bangcc::elementType<T>()) & (bangcc::numbers | bangcc::bf16)) != 0,
                "not an element type");

  fusor& then(const bangcc::Step& step) {
    if (stepCount_ < bangcc::mostSteps) steps_[stepCount_] = step;
    ++stepCount_;
    return *this;
  }

  T* dst_;
  const T* src_;
  unsigned count_;
  bangcc::Site site_;
  bangcc::Step steps_[bangcc::mostSteps] = {};
  unsigned stepCount_ = 0;
};

}  // namespace experimental
}  // namespace bang

#endif
