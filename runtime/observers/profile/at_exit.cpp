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
  std::shared_ptr<Profile> profile;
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
  const Profile& profile = *destination.profile;
  std::unique_lock lock(immortal<OpenProfiles>().mutex);
  std::fflush(stdout);
  std::fputs(asText(profile).c_str(), stderr);

  std::ofstream file(destination.path, std::ios::binary);
  file << (destination.path.extension() == ".html" ? asPage : asTrace)(profile);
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
  immortal<Destination>() = {std::filesystem::absolute(path), getpid(),
                             std::make_shared<Profile>()};
  immortal<OpenProfiles>().open(immortal<Destination>().profile);
  if (!std::ofstream(path, std::ios::app)) rejectSetting(cannotWrite());
  on_exit(writeProfile, nullptr);
}

}  // namespace
}  // namespace bangcc
