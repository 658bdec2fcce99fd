#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>
#include <cstdint>

#include <boost/core/noncopyable.hpp>
#include "support/bytes.h"
#include "support/mapping.h"

namespace bangcc {

// A stack to run one function after another on. A function can be left unfinished, without
// unwinding, which is how a fault stops a kernel; boost::context::fiber does not allow that.
class Fiber : boost::noncopyable {
 public:
  static constexpr std::size_t stackSize = std::size_t{8} << 20;

  // Whether the program has ASan or TSan.
  static bool isUnderSanitizer();

  Fiber();
  ~Fiber();

  // The next resume starts entry(argument), which must end in leave.
  void prepare(void (*entry)(void*), void* argument);
  // From outside: runs the fiber until it suspends or leaves.
  // Both are inline, because every return that follows a switch is mispredicted.
  __attribute__((always_inline)) void resume() {
    swapFloatMode();
    if (isAnnounced_) {
      resumeAnnounced();
    } else {
      inside_ = boost::context::detail::jump_fcontext(inside_, this).fctx;
    }
    swapFloatMode();
  }
  // From inside.
  __attribute__((always_inline)) void suspend() {
    if (isAnnounced_) return suspendAnnounced();
    outside_ = boost::context::detail::jump_fcontext(outside_, nullptr).fctx;
  }
  [[noreturn]] void leave();
  Bytes stack() const { return {stack_.begin(), stack_.end()}; }
  // Whether it is the address of a local variable, or of the guard below them.
  bool holds(const void* address) const {
    return stack_.contains(address) || (outsideStack_ != nullptr && isInFakeStack(address));
  }

 private:
  static bool isInFakeStack(const void* address);
  static void start(boost::context::detail::transfer_t from);
  // A kernel may change its own rounding. On x86-64 the switch of stacks already keeps that apart.
  __attribute__((always_inline)) void swapFloatMode() {
#ifdef __aarch64__
    std::uint64_t present = 0;
    asm volatile("mrs %0, fpcr" : "=r"(present));
    if (present != floatMode_) asm volatile("msr fpcr, %0" : : "r"(floatMode_));
    floatMode_ = present;
#endif
  }
  void resumeAnnounced();
  void suspendAnnounced();
  void switchOut(void** fakeStack);
  void switchedIn(boost::context::detail::transfer_t from, void* fakeStack);

  Mapping stack_;
  void (*entry_)(void*) = nullptr;
  void* argument_ = nullptr;
  boost::context::detail::fcontext_t inside_ = nullptr;
  boost::context::detail::fcontext_t outside_ = nullptr;
#ifdef __aarch64__
  std::uint64_t floatMode_ = 0;  // of the side that is not running
#endif

  // For the sanitizers.
  const bool isAnnounced_ = isUnderSanitizer();
  const void* outsideStack_ = nullptr;
  std::size_t outsideStackSize_ = 0;
  void* tsanInside_ = nullptr;
  void* tsanOutside_ = nullptr;
};

}  // namespace bangcc
