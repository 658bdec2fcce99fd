// bang-range: the bytes of a core's NRAM where the card would hold garbage, because an input was
// out of range.
#include "observers/taint_tracker.h"

namespace bangcc {
namespace {

class OutOfRange final : public TaintTracker {
 public:
  bool beginTask() override {
    interests = 0;
    return TaintTracker::beginTask();
  }

  void markUnspecified(Bytes bytes, const Reason& why) override {
    mark(bytes, why);
    interests = interest::slowPath | interest::pieces;
  }

  void after(const Command& command) override {
    TaintTracker::after(command);
    if (tainted.empty()) interests = 0;
  }
};

}  // namespace

extern const Tool outOfRangeTool = {make<OutOfRange>};

}  // namespace bangcc
