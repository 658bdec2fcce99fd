// Where the processor has protection keys, host code cannot touch what cnrtMalloc returns.
#pragma once

#include <boost/core/noncopyable.hpp>

#include "support/bytes.h"

namespace bangcc {

// Whether the next allocation should be whole pages, so that it can be protected.
bool canProtect();
// False if the system refuses. What it has taken must be unprotected before it is freed.
bool protect(Bytes pages);
void unprotect(Bytes pages);
// For a process whose host code may use any device memory, as PyTorch's operators do.
void stopProtecting();

// Sets the calling thread's right to protected memory. A signal handler starts without it.
void allowDeviceMemory(bool isAllowed);

// The thread has that right while this lives.
class DeviceMemoryAccess : boost::noncopyable {
 public:
  DeviceMemoryAccess();
  ~DeviceMemoryAccess() { allowDeviceMemory(wasAllowed_); }

 private:
  bool wasAllowed_;
};

}  // namespace bangcc
