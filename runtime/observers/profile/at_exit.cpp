// Prints and writes the profile as the process ends.
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "observers/profile/tables.h"
#include "observers/profile/trace.h"
#include "support/float_mode.h"
#include "support/immortal.h"
#include "support/process_state.h"
#include "support/settings.h"

namespace bangcc {
namespace {

struct Destination {
  std::filesystem::path path;
  pid_t process;
};

std::string cannotWrite() {
  return fmt::format("BANGCC_PROFILE names '{}', which cannot be written: {}", settings().profile,
                     std::strerror(errno));
}

void writeProfile(int status, void* /*unused*/) {
  const auto& destination = immortal<Destination>();
  if (getpid() != destination.process) return;
  // The kernels that run on are still counting.
  if (isWorkLeftRunning) {
    std::fputs("bangcc: note: there is no profile, because queued work was not finished\n", stderr);
    return;
  }
  const DefaultFloatMode floatMode;
  auto& profile = immortal<Profile>();
  std::unique_lock lock(profile.mutex);
  std::vector<Summary> summaries;
  for (const KernelProfile& kernel : profile.kernels) {
    if (kernel.launches != 0) summaries.emplace_back(kernel);
  }
  std::fflush(stdout);
  for (const Summary& summary : summaries)
    std::fputs(asText(sectionOf(summary, false)).c_str(), stderr);
  if (profile.timeline.isShortened)
    std::fputs(
        "bangcc: note: the timeline is shortened; the counts and estimates are of the whole run\n",
        stderr);

  std::ofstream file(destination.path, std::ios::binary);
  (destination.path.extension() == ".html" ? writePage : writeTrace)(file, summaries,
                                                                     profile.timeline);
  file.close();
  if (file) return;
  fmt::print(stderr, "bangcc: error: {}\n", cannotWrite());
  lock.unlock();
  if (status == 0) std::exit(EXIT_FAILURE);
}

// As the library loads: a bad path shows before a long run, and the handler comes after those that
// finish pending work.
__attribute__((constructor)) void prepareProfile() {
  if (settings().profile.empty()) return;
  const std::string path = withProcessId(settings().profile);
  immortal<Destination>() = {std::filesystem::absolute(path), getpid()};
  if (!std::ofstream(path, std::ios::app)) rejectSetting(cannotWrite());
  on_exit(writeProfile, nullptr);
}

}  // namespace
}  // namespace bangcc
