#ifndef BANGCC_SITE_H
#define BANGCC_SITE_H

// Marks what libcnrt exports.
#define BANGCC_API __attribute__((visibility("default")))

// Without this, a name such as step would mean the C library's in a shared object.
#define BANGCC_OWN_SYMBOL __attribute__((__visibility__("protected")))

// A debugger does not step into it.
#ifdef __clang__
#define BANGCC_HIDDEN __attribute__((__always_inline__, __nodebug__)) inline
#else
#define BANGCC_HIDDEN __attribute__((__always_inline__, __artificial__)) inline
#endif

namespace bangcc {

// A line of the user's source.
struct Site {
  const char* file;
  int line;

  // As a default argument, this is the line of the call.
  static constexpr BANGCC_HIDDEN Site here(const char* file = __builtin_FILE(),
                                           int line = __builtin_LINE()) {
    return Site{file, line};
  }
};

// A call of an intrinsic, as reports name it.
struct Call {
  const char* name;
  Site site;
  bool isAsync;
};

}  // namespace bangcc

#endif
