#include "report/exit_status.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "bangcc/site.h"
#include "support/settings.h"

namespace bangcc {
namespace {

std::atomic<pid_t> failedProcess = 0;
std::atomic<int> failureStatus = 0;

void failProcess(int status) {
  if (status == 0) return;
  failureStatus = status;
  failedProcess = getpid();
}

}  // namespace

void noteReport() { failProcess(settings().warningsFail ? EXIT_FAILURE : 0); }
void noteError() { failProcess(settings().exitCode); }

int statusAfterReports(int status) {
  return status == 0 && failedProcess == getpid() ? failureStatus.load() : status;
}

}  // namespace bangcc

// These run no handler, so they are replaced, as the compiler's sanitizers replace them.
extern "C" BANGCC_API void _exit(int status) {
  while (true) syscall(SYS_exit_group, bangcc::statusAfterReports(status));
}
extern "C" BANGCC_API void _Exit(int status) noexcept { _exit(status); }
