#include "exec/fiber.h"

// Weak, so that a program built with a sanitizer hears of our stacks from an ordinary libcnrt.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
#define BANGCC_IF_LINKED __attribute__((weak, visibility("default")))
BANGCC_IF_LINKED void __sanitizer_start_switch_fiber(void**, const void*, std::size_t);
BANGCC_IF_LINKED void __sanitizer_finish_switch_fiber(void*, const void**, std::size_t*);
BANGCC_IF_LINKED void __asan_unpoison_memory_region(const volatile void*, std::size_t);
BANGCC_IF_LINKED void* __asan_get_current_fake_stack();
BANGCC_IF_LINKED void* __asan_addr_is_in_fake_stack(void*, const void*, void**, void**);
BANGCC_IF_LINKED void* __tsan_get_current_fiber();
BANGCC_IF_LINKED void* __tsan_create_fiber(unsigned);
BANGCC_IF_LINKED void __tsan_destroy_fiber(void*);
BANGCC_IF_LINKED void __tsan_switch_to_fiber(void*, unsigned);
}
// NOLINTEND(readability-identifier-naming)

namespace bangcc {
namespace {

namespace context = boost::context::detail;

constexpr std::size_t guardSize = std::size_t{1} << 20;

bool underAsan() { return __asan_unpoison_memory_region != nullptr; }
bool underTsan() { return __tsan_create_fiber != nullptr; }

}  // namespace

bool Fiber::isUnderSanitizer() { return underAsan() || underTsan(); }

bool Fiber::isInFakeStack(const void* address) {
  return __asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), address, nullptr, nullptr) !=
         nullptr;
}

Fiber::Fiber() : stack_(guardSize + stackSize) { stack_.forbid(0, guardSize); }

Fiber::~Fiber() {
  if (tsanInside_ != nullptr) __tsan_destroy_fiber(tsanInside_);
}

void Fiber::prepare(void (*entry)(void*), void* argument) {
  // The last function never returned, so the sanitizers still believe in its frames.
  if (underAsan() && inside_ != nullptr) {
    __asan_unpoison_memory_region(
        inside_, static_cast<std::size_t>(stack_.end() - static_cast<std::byte*>(inside_)));
  }
  if (underTsan()) {
    if (tsanInside_ != nullptr) __tsan_destroy_fiber(tsanInside_);
    tsanInside_ = __tsan_create_fiber(0);
  }
#ifdef __aarch64__
  floatMode_ = 0;
#endif
  entry_ = entry;
  argument_ = argument;
  inside_ = context::make_fcontext(stack_.end(), stackSize, start);
}

void Fiber::resumeAnnounced() {
  void* fakeStack = nullptr;
  if (underAsan()) __sanitizer_start_switch_fiber(&fakeStack, stack_.end() - stackSize, stackSize);
  if (underTsan()) {
    tsanOutside_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(tsanInside_, 0);
  }
  inside_ = context::jump_fcontext(inside_, this).fctx;
  if (underAsan()) __sanitizer_finish_switch_fiber(fakeStack, nullptr, nullptr);
}

void Fiber::suspendAnnounced() {
  void* fakeStack = nullptr;
  switchOut(&fakeStack);
}

void Fiber::leave() {
  switchOut(nullptr);
  __builtin_trap();
}

void Fiber::start(context::transfer_t from) {
  auto* fiber = static_cast<Fiber*>(from.data);
  fiber->switchedIn(from, nullptr);
  fiber->entry_(fiber->argument_);
}

// When the fiber leaves for good, its fake stack is gone before this returns.
[[gnu::no_sanitize_address]] void Fiber::switchOut(void** fakeStack) {
  if (underAsan()) __sanitizer_start_switch_fiber(fakeStack, outsideStack_, outsideStackSize_);
  if (underTsan()) __tsan_switch_to_fiber(tsanOutside_, 0);
  const context::transfer_t from = context::jump_fcontext(outside_, nullptr);
  switchedIn(from, fakeStack == nullptr ? nullptr : *fakeStack);
}

void Fiber::switchedIn(context::transfer_t from, void* fakeStack) {
  if (underAsan()) __sanitizer_finish_switch_fiber(fakeStack, &outsideStack_, &outsideStackSize_);
  outside_ = from.fctx;
}

}  // namespace bangcc
