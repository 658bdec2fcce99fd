// bang-memory-core: compute cores come to a copy that only a memory core carries out, and none
// does.
#include <fmt/core.h>

#include <map>
#include <mutex>

#include "exec/core.h"
#include "report/suppressions.h"

namespace bangcc {
namespace {

// Those of a launch.
struct MemoryCoreCalls {
  struct Reached {
    bool isCarriedOut = false;
    std::uint32_t firstTask = UINT32_MAX;
    OriginId caller = 0;  // in that task
  };

  std::mutex mutex;
  std::map<OriginId, Reached> byLine;
};

class MemoryCoreWork final : public Observer {
 public:
  bool beginTask() override {
    reached_.clear();
    return core->isSanitized() && !core->grid().isBlock;
  }

  void reachMemoryCoreWork(const Call& call) override {
    OriginCache& origins = core->executor().origins();
    const OriginId line = origins.find(call.name, call.site, 0);
    if (std::ranges::contains(reached_, line)) return;
    reached_.push_back(line);
    auto& calls = core->grid().attachments.get<MemoryCoreCalls>();
    const std::lock_guard lock(calls.mutex);
    MemoryCoreCalls::Reached& known = calls.byLine[line];
    if (core->isMemoryCore()) {
      known.isCarriedOut = true;
    } else if (core->task() < known.firstTask) {
      known.firstTask = core->task();
      known.caller = origins.chain();
    }
  }

 private:
  std::vector<OriginId> reached_;
};

void reportSkipped(const Grid& grid, bool hasFailed) {
  const Module& module = *grid.kernel.source.module;
  if (hasFailed || grid.isBlock || !module.isSanitized) return;
  for (const auto& [line, reached] : grid.attachments.get<MemoryCoreCalls>().byLine) {
    if (reached.isCarriedOut) continue;
    const Origin& origin = originOf(line);
    Report report{Check::MemoryCore,
                  origin.site(),
                  fmt::format("no core carries out this {}", origin.name),
                  {"only the memory core does such work in SRAM, and it never comes here; its "
                   "coreId is 0x80, and its taskId is core 0's"},
                  module.recovers,
                  module.directory};
    report.scopes.push_back(origin.kernel);
    addCalls(reached.caller, report.notes, report);
    report.notes.push_back(fmt::format("in {}, {}, {}", origin.kernel,
                                       grid.nameOfCore(reached.firstTask, false),
                                       grid.chip.name()));
    if (!isSuppressed(report)) emit(report);
  }
}

}  // namespace

extern const Tool memoryCoreTool = {make<MemoryCoreWork>, nullptr, reportSkipped};

}  // namespace bangcc
