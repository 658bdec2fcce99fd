#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>

#include "device/mapping.h"

namespace bangcc {

// A stack to run one function after another on. A function can be left unfinished, without
// unwinding, which is how a fault stops a kernel; boost::context::fiber does not allow that.
class Fiber {
 public:
  Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  // The next resume starts entry(argument), which must end in leave.
  void prepare(void (*entry)(void*), void* argument);
  // From outside: runs the fiber until it suspends or leaves.
  void resume();
  // From inside.
  void suspend();
  [[noreturn]] void leave();

 private:
  static void start(boost::context::detail::transfer_t from);
  void switchOut(void** fakeStack);
  void switchedIn(boost::context::detail::transfer_t from, void* fakeStack);

  Mapping stack_;
  void (*entry_)(void*) = nullptr;
  void* argument_ = nullptr;
  boost::context::detail::fcontext_t inside_ = nullptr;
  boost::context::detail::fcontext_t outside_ = nullptr;

  // For the sanitizers.
  const void* outsideStack_ = nullptr;
  std::size_t outsideStackSize_ = 0;
  void* tsanInside_ = nullptr;
  void* tsanOutside_ = nullptr;
};

}  // namespace bangcc
