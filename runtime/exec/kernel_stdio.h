#pragma once

#include <array>
#include <clocale>

namespace bangcc {

// While it lives, this thread prints as the card does: in the C locale.
class KernelStdio {
 public:
  KernelStdio();
  KernelStdio(const KernelStdio&) = delete;
  KernelStdio& operator=(const KernelStdio&) = delete;
  ~KernelStdio();

  // A kernel that crashes inside printf leaves its stream locked.
  void unlockStreams() const;

 private:
  locale_t hostLocale_;
  std::array<int, 2> hostLockDepths_;  // of stdout and stderr
};

}  // namespace bangcc
