// Which launches are profiled.
#include <fmt/format.h>

#include "observers/profile/launch_profile.h"
#include "observers/profile/task_profile.h"
#include "support/float_mode.h"
#include "support/immortal.h"
#include "support/settings.h"

namespace bangcc {
namespace {

// A notifier has no place for a caveat.
void requireCardClock(const Grid& grid) {
  const KernelSource& kernel = grid.kernel.source;
  if (!CardModel::covers(grid.chip)) {
    return emit(
        {Check::Unsupported,
         kernel.site,
         fmt::format("BANGCC_CLOCK is 'card', but no speeds of {} are published", grid.chip.name()),
         {"the kernel takes no time on that clock; build for mtp_372 to get an estimate"},
         false,
         kernel.module->directory});
  }
  if (kernel.module->isSanitized || kernel.scalarLoop.file == nullptr) return;
  emit({Check::Unsupported,
        kernel.scalarLoop,
        "BANGCC_CLOCK=card leaves out the time of this scalar loop",
        {"scalar code is counted unless it is built with -fno-sanitize=bang"},
        true,
        kernel.module->directory});
}

void beginProfile(const Grid& grid) {
  if (!settings().usesCardClock && immortal<OpenProfiles>().isEmpty) return;
  if (settings().usesCardClock) requireCardClock(grid);
  grid.attachments.get<LaunchProfile>(grid);
}

void endProfile(const Grid& grid, bool hasFailed) {
  auto* launch = grid.attachments.find<LaunchProfile>();
  if (launch == nullptr) return;
  const DefaultFloatMode floatMode;
  launch->finish(hasFailed);
}

}  // namespace

extern const Tool profileTool = {makeTaskProfile, beginProfile, endProfile};

}  // namespace bangcc
