// The profile of a part of the run, for Python.
#include <string_view>
#include <thread>

#include "bangcc/bindings.h"
#include "exec/scheduler.h"
#include "observers/profile/tables.h"
#include "observers/profile/trace.h"
#include "support/float_mode.h"
#include "support/immortal.h"

using namespace bangcc;

namespace {

// Queued launches share it.
std::shared_ptr<Profile>& profileAt(void* handle) {
  return *static_cast<std::shared_ptr<Profile>*>(handle);
}

}  // namespace

void* bangccBeginProfile() {
  void* handle = new std::shared_ptr<Profile>(std::make_shared<Profile>());
  immortal<OpenProfiles>().open(profileAt(handle));
  return handle;
}

void bangccEndProfile(void* profile) {
  immortal<OpenProfiles>().close(profileAt(profile));
  // A sync would order the queues, and so hide a race that the program has without the profile.
  for (const auto isOver = immortal<Scheduler>().watchAll(); !isOver();)
    std::this_thread::sleep_for(std::chrono::microseconds(20));
}

const char* bangccRenderProfile(void* profile, const char* format) {
  using Render = std::string (*)(const Profile&);
  const std::string_view name = format;
  const Render render = name == "text"      ? asText
                        : name == "kernels" ? asKernelList
                        : name == "page"    ? asPage
                                            : asTrace;
  const DefaultFloatMode floatMode;
  const std::lock_guard lock(immortal<OpenProfiles>().mutex);
  thread_local std::string text;
  text = render(*profileAt(profile));
  return text.c_str();
}

void bangccFreeProfile(void* profile) { delete &profileAt(profile); }
