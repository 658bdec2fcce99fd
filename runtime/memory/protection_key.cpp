#include "memory/protection_key.h"

#include <sys/mman.h>

#include <atomic>

namespace bangcc {
namespace {

// Each takes two of the 65,530 mappings that Linux lets a process have.
constexpr int maxProtected = 4096;

// Negative without keys. Threads that exist already are denied a new key too.
const int protectionKey = pkey_alloc(0, PKEY_DISABLE_ACCESS);
std::atomic<int> protectedCount = 0;

}  // namespace

bool canProtect() { return protectionKey >= 0 && protectedCount < maxProtected; }

bool protect(Bytes pages) {
  if (pkey_mprotect(pages.begin, pages.size(), PROT_READ | PROT_WRITE, protectionKey) != 0) {
    pkey_mprotect(pages.begin, pages.size(), PROT_READ | PROT_WRITE, 0);
    return false;
  }
  ++protectedCount;
  return true;
}

void unprotect(Bytes pages) {
  pkey_mprotect(pages.begin, pages.size(), PROT_READ | PROT_WRITE, 0);
  --protectedCount;
}

void stopProtecting() { protectedCount += 2 * maxProtected; }

void allowDeviceMemory(bool isAllowed) {
  if (protectionKey >= 0) pkey_set(protectionKey, isAllowed ? 0 : PKEY_DISABLE_ACCESS);
}

DeviceMemoryAccess::DeviceMemoryAccess()
    : wasAllowed_(protectionKey >= 0 && pkey_get(protectionKey) == 0) {
  allowDeviceMemory(true);
}

}  // namespace bangcc
