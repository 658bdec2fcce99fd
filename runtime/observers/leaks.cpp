// bang-leak: device memory that the program has not freed when it ends.
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <map>

#include "memory/gdram.h"
#include "report/report.h"
#include "report/suppressions.h"
#include "support/immortal.h"
#include "support/process_state.h"
#include "support/settings.h"

namespace bangcc {
namespace {

pid_t firstProcess = 0;

void reportLeaks(int /*status*/, void* /*unused*/) {
  if (getpid() != firstProcess || isWorkLeftRunning || isExitingFromSignal) return;
  struct Leak {
    Site site;
    std::size_t count;
    std::size_t bytes;
  };
  std::map<std::string, Leak> byPlace;
  for (const Region& region : immortal<Gdram>().unfreed()) {
    Leak& leak = byPlace[describe(region.site)];
    leak = {region.site, leak.count + 1, leak.bytes + region.size};
  }
  for (const auto& [place, leak] : byPlace) {
    const Report report{
        .check = Check::Leak,
        .site = leak.site,
        .message = fmt::format("{} bytes of GDRAM, in {} allocation{}, are never freed", leak.bytes,
                               leak.count, leak.count == 1 ? "" : "s"),
        .isWarning = true};
    if (!isSuppressed(report)) emit(report);
  }
}

// As the library loads, so that it runs after the program's own handlers and destructors.
__attribute__((constructor)) void findLeaksAtExit() {
  firstProcess = getpid();
  if (settings().findsLeaks) on_exit(reportLeaks, nullptr);
}

}  // namespace
}  // namespace bangcc
