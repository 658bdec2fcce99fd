// The files of a profile. The caller holds the lock of OpenProfiles.
#pragma once

#include <string>

#include "observers/profile/profile.h"

namespace bangcc {

// In Chrome's trace format, with the summaries beside the events.
std::string asTrace(const Profile& profile);
// Only that list of summaries.
std::string asKernelList(const Profile& profile);
std::string asPage(const Profile& profile);

}  // namespace bangcc
