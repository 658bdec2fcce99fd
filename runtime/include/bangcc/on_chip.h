// Variables in NRAM, WRAM, SRAM, LDRAM and GDRAM, as libcnrt sees them.
//
// The user's declaration stays, but only to give the type and the initial value. The variable that
// a core works on is found through a Variable declared next to it.
#ifndef BANGCC_ON_CHIP_H
#define BANGCC_ON_CHIP_H

#include <cstddef>

#include "site.h"
#include "space.h"

namespace bangcc {

struct Variable {
  Space space;
  const char* name;
  Site site;
  std::size_t size;
  std::size_t alignment;
  const volatile void* initialValue;  // what each task finds there at first, or null
  std::size_t elementSize;
  bool isSanitized;  // every store to it is seen
};

// The running core's copy. It never moves during a task, so the compiler may reuse the answer.
BANGCC_API __attribute__((const, returns_nonnull)) void* addressOf(
    const Variable& variable) noexcept;

// Runs each time that control passes a declaration with an initialiser.
BANGCC_API void initialise(const Variable& variable, const volatile void* value) noexcept;

// The same for an object that is about to be constructed there. Returns its address.
BANGCC_API __attribute__((returns_nonnull)) void* prepareToConstruct(
    const Variable& variable) noexcept;

// Makes a __mlu_device__ or __mlu_const__ variable part of GDRAM while it lives.
class BANGCC_API GdramVariable {
 public:
  GdramVariable(const volatile void* address, std::size_t size, const char* name, Site site,
                bool isConstant);
  GdramVariable(const GdramVariable&) = delete;
  GdramVariable& operator=(const GdramVariable&) = delete;
  ~GdramVariable();

 private:
  const volatile void* address_;
};

}  // namespace bangcc

#endif
