#ifndef BANGCC_SITE_H
#define BANGCC_SITE_H

// Marks what libcnrt exports.
#define BANGCC_API __attribute__((visibility("default")))

// Without this, a name such as step would mean the C library's in a shared object.
#define BANGCC_OWN_SYMBOL __attribute__((__visibility__("protected")))

namespace bangcc {

// A line of the user's source.
struct Site {
  const char* file;
  int line;

  // As a default argument, this is the line of the call.
  static constexpr Site here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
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
